// LoadData and its kin: operands on their way into L0A and L0B.
#pragma once

#include "ascendc/accepted_types.h"
#include "ascendc/load_data_params.h"
#include "davsim/intrinsics/fractal.h"

namespace davsim::cube {

DAVSIM_EXPORT_AS(Cube)
void load_data(Address destination, Address source, const AscendC::LoadData2DParamsV2& params, uint32_t element_bits);
DAVSIM_EXPORT_AS(Cube)
void load_data(Address destination, Address source, const AscendC::LoadData2DParams& params, uint32_t element_bits);
DAVSIM_EXPORT_AS(Cube)
void load_data(Address destination, Address source, const AscendC::LoadData2dTransposeParams& params,
               uint32_t element_bits);
DAVSIM_EXPORT_AS(Cube)
void load_data(Address destination, Address source, const ascendc::Load3dFields& params, uint32_t element_bits,
               AscendC::IsResetLoad3dConfig sets, uint32_t padding);
DAVSIM_EXPORT_AS(Cube)
void load_data(Address destination, Address source, const AscendC::LoadData3DParamsV2Pro& params,
               uint32_t element_bits);
DAVSIM_EXPORT_AS(Cube)
void load_data_with_sparse(Address destination, Address source, Address indices,
                           const AscendC::LoadData2DParams& params);
DAVSIM_EXPORT_AS(Cube)
void init_const_value(Address destination, const AscendC::InitConstValueParams<uint32_t>& params);

// The running core's registers for the 3D load.
DAVSIM_EXPORT_AS(Cube)
void set_image(uint16_t height, uint16_t width, const uint8_t pads[AscendC::PAD_SIZE], AscendC::FmatrixMode which);
DAVSIM_EXPORT_AS(Cube) void set_image_padding(uint32_t bits);
DAVSIM_EXPORT_AS(Cube) void set_image_boundary(uint32_t bytes);
DAVSIM_EXPORT_AS(Cube)
void set_image_repeat(uint16_t stride, uint8_t times, uint8_t mode, uint16_t to_strip_stride = 0);

} // namespace davsim::cube

namespace AscendC {

#define DAVSIM_LOAD(Name, Source, Params)                                                                              \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void Name(const LocalTensor<T>& dst, const Source<T>& src, const Params& params) {                   \
        davsim::cube::load_data(dst.davsim_address(), src.davsim_address(), params, davsim::ascendc::element_bits<T>); \
    }
DAVSIM_LOAD(LoadData, LocalTensor, LoadData2DParams)
DAVSIM_LOAD(LoadData, GlobalTensor, LoadData2DParams)
DAVSIM_LOAD(LoadData, LocalTensor, LoadData2DParamsV2)
DAVSIM_LOAD(LoadData, GlobalTensor, LoadData2DParamsV2)
DAVSIM_LOAD(LoadData, LocalTensor, LoadData3DParamsV2Pro)
DAVSIM_LOAD(LoadDataWithTranspose, LocalTensor, LoadData2dTransposeParams)
#undef DAVSIM_LOAD

template <typename T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = PrimT<T>>
DAVSIM_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<U>& params) {
    davsim::cube::load_data(dst.davsim_address(), src.davsim_address(), params, davsim::ascendc::element_bits<T>,
                            config, static_cast<uint32_t>(davsim::bits_of_value(params.padValue)));
}

template <typename T, typename U>
DAVSIM_INLINE void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& idx,
                                      const LoadData2DParams& params) {
    static_assert(std::is_same_v<PrimT<T>, int8_t> && std::is_same_v<PrimT<U>, uint8_t>,
                  "Sparse weights are int8_t, and their indices uint8_t");
    davsim::cube::load_data_with_sparse(dst.davsim_address(), src.davsim_address(), idx.davsim_address(), params);
}

template <typename T, typename U = PrimT<T>>
DAVSIM_INLINE void Fill(const LocalTensor<T>& dst, const InitConstValueParams<U>& params) {
    static_assert(sizeof(U) <= sizeof(uint32_t), "Fill takes elements of at most 32 bits");
    InitConstValueParams<uint32_t> pattern;
    pattern.repeatTimes = params.repeatTimes;
    pattern.blockNum = params.blockNum;
    pattern.dstGap = params.dstGap;
    pattern.initValue = davsim::cube::repeated(static_cast<uint32_t>(davsim::bits_of_value(params.initValue)),
                                               davsim::ascendc::element_bits<U>);
    davsim::cube::init_const_value(dst.davsim_address(), pattern);
}

template <typename T, typename U = PrimT<T>>
DAVSIM_INLINE void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<U>& params) {
    Fill(dst, params);
}

DAVSIM_INLINE void SetFmatrix(uint16_t l1H, uint16_t l1W, const uint8_t padList[PAD_SIZE], const FmatrixMode& mode) {
    davsim::cube::set_image(l1H, l1W, padList, mode);
}
DAVSIM_INLINE void Load3DSetFMatrixCal(uint16_t l1H, uint16_t l1W, const uint8_t padList[PAD_SIZE]) {
    SetFmatrix(l1H, l1W, padList, FmatrixMode::FMATRIX_LEFT);
}
template <typename T>
DAVSIM_INLINE void SetLoadDataPaddingValue(T padValue) {
    davsim::cube::set_image_padding(static_cast<uint32_t>(davsim::bits_of_value(padValue)));
}
DAVSIM_INLINE void SetLoadDataBoundary(uint32_t boundaryValue) { davsim::cube::set_image_boundary(boundaryValue); }
DAVSIM_INLINE void SetLoadDataRepeat(const LoadDataRepeatParam& params) {
    davsim::cube::set_image_repeat(params.repeatStride, params.repeatTime,
                                   params.repeatMode DAVSIM_ON_950(params.dstStride));
}

// What follows belongs to other chips.

template <typename T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U>
DAVSIM_INLINE void LoadData(const LocalTensor<T>& /*dst*/, const LocalTensor<T>& /*src*/,
                            const LoadData3DParamsV1<U>& /*params*/) {
    davsim::unsupported("LoadData with LoadData3DParamsV1", "Atlas A2 takes LoadData3DParamsV2");
}

} // namespace AscendC
