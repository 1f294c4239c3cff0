// What the Cube cores of the Ascend 950 add: MX products, loads that place Nz, and copies to UB.
#pragma once

#include "ascendc/ascend950/fixpipe.h"
#include "ascendc/cce_copy.h"
#include "ascendc/data_copy_layout.h"
#include "ascendc/load_data.h"
#include "ascendc/mmad.h"

#ifdef DAVSIM_COMPILING
// The name tells the rewriter where a variable that is declared in one of the Cube's memories goes.
#undef DAVSIM_LOCAL_SPACE
#define DAVSIM_LOCAL_SPACE(memory) __davsim_space_##memory
#endif

using float4_e2m1x2_t = fp4x2_e2m1_t;
using float4_e1m2x2_t = fp4x2_e1m2_t;

namespace davsim {

/// FP8 in L0A or L0B that has MX scales beside it.
template <DataType Format>
struct MxElement : numbers::SmallFloat<Format> {};
template <DataType Format>
inline constexpr DataType numbers::small_format<MxElement<Format>> = Format;
template <DataType Format>
inline constexpr bool cube::has_mx_scales<MxElement<Format>> = true;

} // namespace davsim

namespace AscendC {

using ::float4_e2m1x2_t, ::float4_e1m2x2_t;
using mx_fp8_e4m3_t = davsim::MxElement<davsim::DataType::F8E4M3>;
using mx_fp8_e5m2_t = davsim::MxElement<davsim::DataType::F8E5M2>;

/// All count blocks of scales, of 32 B: x goes along M or N, as the strides do, and y along K.
struct LoadData2DMxParams {
    uint16_t xStartPosition = 0;
    uint16_t yStartPosition = 0;
    uint16_t xStep = 0;
    uint16_t yStep = 0;
    uint16_t srcStride = 0;
    uint16_t dstStride = 0;
};

/// As LoadData2dTransposeParams, but all count fractals.
struct LoadData2dTransposeParamsV2 {
    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0;
    uint16_t dstGap = 0;
    uint16_t dstFracGap = 0;
    uint16_t srcFracGap = 0;
    uint8_t addrMode = 0;
};

struct LoadDataRepeatParamWithStride {
    uint16_t repeatStride = 0;
    uint8_t repeatTime = 1;
    uint8_t repeatMode = 0;
    uint16_t dstStride = 0; ///< Fractals from one strip of the result to the next
};

/// As Nd2NzParams, but the source has `dValue` runs of `nValue` elements.
struct Dn2NzParams {
    DAVSIM_INLINE constexpr Dn2NzParams() {}
    DAVSIM_INLINE constexpr Dn2NzParams(uint16_t matrices, uint16_t rows, uint32_t columns, uint64_t sourceMatrixStride,
                                        uint64_t sourceColumnStride, uint16_t stripStride, uint16_t rowStride,
                                        uint32_t matrixStride)
        : dnNum(matrices), nValue(rows), dValue(columns), srcDnMatrixStride(sourceMatrixStride),
          srcDValue(sourceColumnStride), dstNzC0Stride(stripStride), dstNzNStride(rowStride),
          dstNzMatrixStride(matrixStride) {}

    uint16_t dnNum = 0;
    uint16_t nValue = 0;
    uint32_t dValue = 0;
    uint64_t srcDnMatrixStride = 0;
    uint64_t srcDValue = 0;
    uint16_t dstNzC0Stride = 0;
    uint16_t dstNzNStride = 0;
    uint32_t dstNzMatrixStride = 0;
};

} // namespace AscendC

namespace davsim::cube {

DAVSIM_EXPORT_AS(Cube) void load_data(Address operand, Address scales, const AscendC::LoadData2DMxParams& params);
DAVSIM_EXPORT_AS(Cube)
void load_data(Address destination, Address source, const AscendC::LoadData2dTransposeParamsV2& params,
               uint32_t element_bits);

} // namespace davsim::cube

namespace davsim::ascendc {

DAVSIM_EXPORT_AS(Copy)
void data_copy_to_nz(Address destination, Address source, const WideToNzFields& params, uint32_t element_bytes);
DAVSIM_EXPORT_AS(Copy)
void data_copy_columns_to_nz(Address destination, Address source, const WideToNzFields& params, uint32_t element_bytes);
/// For the C API. 16 bits each: the matrices, and in blocks the strides of the destination's rows, strips and matrices.
DAVSIM_EXPORT void set_nz_placement(uint64_t config);
/// `layout` has the source's side, and `set_nz_placement` has given the other.
DAVSIM_EXPORT_AS(Copy)
void copy_placed_nz(Address to, Address from, NdToNz layout, uint32_t element_bytes, bool by_columns, bool small_c0);
DAVSIM_EXPORT_AS(Cube)
void data_copy_to_vector_core(Address destination, Address source, AscendC::DataCopyParams params, uint8_t sub_block);

} // namespace davsim::ascendc

namespace AscendC {

template <typename T, bool enableSmallC0 = false>
DAVSIM_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Dn2NzParams& params) {
    if constexpr (enableSmallC0) {
        davsim::unsupported("DataCopy with enableSmallC0", "pad each row to a block of 32 B");
    }
    davsim::ascendc::data_copy_columns_to_nz(
        dst.davsim_address(), src.davsim_address(),
        {params.dnNum, params.nValue, params.dValue, static_cast<int64_t>(params.srcDnMatrixStride),
         static_cast<int64_t>(params.srcDValue), params.dstNzC0Stride, params.dstNzNStride, params.dstNzMatrixStride},
        sizeof(PrimT<T>));
}

template <typename T, uint8_t subBlockId = 0>
DAVSIM_INLINE void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params) {
    davsim::ascendc::data_copy_to_vector_core(dst.davsim_address(), src.davsim_address(), params, subBlockId);
}

template <typename T, uint8_t subBlockId = 0>
DAVSIM_INLINE void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    const int64_t blocks = davsim::ascendc::bytes_in<PrimT<T>>(count) / davsim::block_bytes;
    DataCopyL1ToUB<T, subBlockId>(dst, src, DataCopyParams(1, blocks, 0, 0));
}

template <typename T, typename U>
DAVSIM_INLINE void LoadData(const LocalTensor<U>& dst, const LocalTensor<T>& src, const LocalTensor<fp8_e8m0_t>& srcMx,
                            const LoadData2DParamsV2& params, const LoadData2DMxParams& scaleParams) {
    davsim::cube::load_data(dst.davsim_address(), src.davsim_address(), params, davsim::ascendc::element_bits<T>);
    davsim::cube::load_data(dst.davsim_address(), srcMx.davsim_address(), scaleParams);
}

template <typename T>
DAVSIM_INLINE void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                         const LoadData2dTransposeParamsV2& params) {
    davsim::cube::load_data(dst.davsim_address(), src.davsim_address(), params, davsim::ascendc::element_bits<T>);
}

DAVSIM_INLINE void SetLoadDataRepeatWithStride(const LoadDataRepeatParamWithStride& params) {
    davsim::cube::set_image_repeat(params.repeatStride, params.repeatTime, params.repeatMode, params.dstStride);
}

template <typename T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = PrimT<T>>
DAVSIM_INLINE void LoadDataWithStride(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                      const LoadData3DParamsV2<U>& params) {
    LoadData<T, config, U>(dst, src, params);
}

#if DAVSIM_ARCH == 3510
template <typename T, typename U, typename S>
DAVSIM_INLINE void MmadMx(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                          const MmadParams& params) {
    davsim::cube::ascendc_mmad(dst.davsim_address(), fm.davsim_address(), filter.davsim_address(), nullptr,
                               {davsim::type_of<T>, davsim::type_of<U>, davsim::type_of<S>}, params,
                               params.davsim_form(true));
}

template <typename T, typename U, typename S, typename V>
DAVSIM_INLINE void MmadMx(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                          const LocalTensor<V>& bias, const MmadParams& params) {
    static_assert(std::is_same_v<V, float>, "MmadMx takes a bias of float");
    const davsim::Address bias_address = bias.davsim_address();
    davsim::cube::ascendc_mmad(dst.davsim_address(), fm.davsim_address(), filter.davsim_address(), &bias_address,
                               {davsim::type_of<T>, davsim::type_of<U>, davsim::type_of<S>}, params,
                               params.davsim_form(true));
}
#endif

} // namespace AscendC

// `dst` is a sixteenth of the operand's address.
#define DAVSIM_SCALE_LOAD(name, To)                                                                                    \
    DAVSIM_INLINE void name(uint64_t dst, __cbuf__ const void* src, uint16_t x_start, uint16_t y_start,                \
                            uint8_t x_step, uint8_t y_step, uint16_t src_stride, uint16_t dst_stride) {                \
        davsim::cube::load_data(DAVSIM_ADDRESS(To, dst * 16), DAVSIM_ADDRESS(L1, src),                                 \
                                {x_start, y_start, x_step, y_step, src_stride, dst_stride});                           \
    }
DAVSIM_SCALE_LOAD(load_cbuf_to_ca_mx, L0A)
DAVSIM_SCALE_LOAD(load_cbuf_to_cb_mx, L0B)
#undef DAVSIM_SCALE_LOAD

#define DAVSIM_BLOCK_LOAD(name, To, bits)                                                                              \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void name(DAVSIM_IN_##To T* dst, __cbuf__ const void* src, uint16_t m_start, uint16_t k_start,       \
                            uint8_t m_step, uint8_t k_step, int16_t src_stride, uint16_t dst_stride, int transposes) { \
        davsim::cube::load_data(                                                                                       \
            DAVSIM_ENDS(To, L1),                                                                                       \
            AscendC::LoadData2DParamsV2(m_start, k_start, m_step, k_step, src_stride, dst_stride, transposes != 0, 0), \
            bits);                                                                                                     \
    }
DAVSIM_BLOCK_LOAD(load_cbuf_to_ca, L0A, davsim::ascendc::element_bits<T>)
DAVSIM_BLOCK_LOAD(load_cbuf_to_cb, L0B, davsim::ascendc::element_bits<T>)
DAVSIM_BLOCK_LOAD(load_cbuf_to_ca_s4, L0A, 4)
DAVSIM_BLOCK_LOAD(load_cbuf_to_cb_s4, L0B, 4)
#undef DAVSIM_BLOCK_LOAD
