// The compiler's own intrinsics for the Cube, for the loads that feed it and for the FixPipe. They take pointers, and
// the registers as packed words. Each field means what it does in the Ascend C call of the same instruction.
#pragma once

#include "ascendc/cce_copy.h"
#include "ascendc/data_copy_layout.h"
#include "ascendc/fixpipe.h"
#include "ascendc/load_data.h"
#include "ascendc/mmad.h"

namespace __cce_scalar {
/// Whether a load's repeats go forwards or backwards through its source.
enum addr_cal_mode_t : uint8_t { inc, dec };
} // namespace __cce_scalar
using __cce_scalar::addr_cal_mode_t;

namespace davsim::ascendc {

/// The high 32 bits of the result's pointer `c` are the bias's offset in its table. A pointer from GetPhyAddr has
/// davsim's own window onto L0C in those bits, which stands for the offset 0.
DAVSIM_INLINE void raw_mmad(uint64_t c, Address a, Address b, cube::OperandTypes types, AscendC::MmadParams params,
                            bool k_in_pairs, cube::Form form) {
    const uint64_t window = reinterpret_cast<uint64_t>(pointer_to({0, Memory::L0C})) >> 32U;
    const Address bias{c >> 32U == window ? 0 : c >> 32U, Memory::Bias};
#if DAVSIM_ARCH == 3510
    form.row_in_fractals |= k_in_pairs; // The same bit is disableGemv here
#else
    params.kDirectionAlign = k_in_pairs;
#endif
    cube::ascendc_mmad({static_cast<uint32_t>(c), Memory::L0C}, a, b, params.cmatrixSource ? &bias : nullptr, types,
                       params, form);
}

/// `config` has the repeats, the blocks of each and the gap between them, 16 bits apart.
template <typename T, typename Value>
DAVSIM_INLINE void raw_fill(Address destination, uint64_t config, Value value) {
    constexpr unsigned bits = 8 * (sizeof(Value) < sizeof(T) ? sizeof(Value) : sizeof(T));
    cube::init_const_value(destination, {bit_field(config, 0, 15), bit_field(config, 16, 15), bit_field(config, 32, 15),
                                         cube::repeated(static_cast<uint32_t>(bits_of_value(value)), bits)});
}

DAVSIM_INLINE void set_packed_image(uint64_t config, AscendC::FmatrixMode which) {
    const auto pad = [&](unsigned side) { return static_cast<uint8_t>(config >> (32 + 8 * side)); };
    const uint8_t pads[] = {pad(0), pad(1), pad(2), pad(3)};
    cube::set_image(bit_field(config, 16, 16), bit_field(config, 0, 16), pads, which);
}

} // namespace davsim::ascendc

#define DAVSIM_ND_TO_NZ(name, element_bytes)                                                                           \
    DAVSIM_INLINE void name(__cbuf__ void* dst, __gm__ const void* src, uint8_t /*sid*/, int64_t ndNum,                \
                            int64_t nValue, int64_t dValue, int64_t srcNdMatrixStride, int64_t srcDValue,              \
                            int64_t dstNzC0Stride, int64_t dstNzNStride, int64_t dstNzMatrixStride) {                  \
        davsim::ascendc::data_copy_to_nz(                                                                              \
            DAVSIM_ENDS(L1, Global),                                                                                   \
            {ndNum, nValue, dValue, srcNdMatrixStride, srcDValue, dstNzC0Stride, dstNzNStride, dstNzMatrixStride},     \
            element_bytes);                                                                                            \
    }
#define DAVSIM_LOAD_FROM_GLOBAL(name, To)                                                                              \
    DAVSIM_INLINE void name(DAVSIM_IN_##To void* dst, __gm__ const void* src, int64_t baseIdx, int64_t repeat,         \
                            int64_t srcStride, int64_t dstGap, uint8_t sid, addr_cal_mode_t direction = {}) {          \
        davsim::cube::load_data(DAVSIM_ENDS(To, Global),                                                               \
                                AscendC::LoadData2DParams(baseIdx, repeat, srcStride, sid, dstGap, false, direction),  \
                                8);                                                                                    \
    }
// The 2D load, the load with transposition, and the 3D load. Those for 4-bit elements take any pointer.
#define DAVSIM_LOADS_OF(side, suffix, To, bits)                                                                        \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void load_cbuf_to_##side##suffix(DAVSIM_IN_##To T* dst, __cbuf__ const void* src, int64_t baseIdx,   \
                                                   int64_t repeat, int64_t srcStride, int64_t dstGap, uint8_t sid,     \
                                                   bool transpose, addr_cal_mode_t direction = {}) {                   \
        davsim::cube::load_data(                                                                                       \
            DAVSIM_ENDS(To, L1),                                                                                       \
            AscendC::LoadData2DParams(baseIdx, repeat, srcStride, sid, dstGap, transpose, direction), bits);           \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void load_cbuf_to_##side##_transpose##suffix(DAVSIM_IN_##To T* dst, __cbuf__ const void* src,        \
                                                               int64_t index, int64_t repeat, int64_t srcStride,       \
                                                               int64_t dstGap, bool backwards, int64_t dstFracGap) {   \
        davsim::cube::load_data(                                                                                       \
            DAVSIM_ENDS(To, L1),                                                                                       \
            AscendC::LoadData2dTransposeParams(index, repeat, srcStride, dstGap, dstFracGap, backwards), bits);        \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void img2colv2_cbuf_to_##side##suffix(                                                               \
        DAVSIM_IN_##To T* dst, __cbuf__ const void* src, int64_t columns, int64_t rows, int64_t firstColumn,           \
        int64_t firstRow, int64_t strideW, int64_t strideH, int64_t filterW, int64_t filterH, int64_t dilationW,       \
        int64_t dilationH, bool wide, bool tall, bool transpose, bool rightRegister, int64_t channels) {               \
        const uint8_t pads[AscendC::PAD_SIZE] = {};                                                                    \
        davsim::cube::load_data(DAVSIM_ENDS(To, L1),                                                                   \
                                AscendC::LoadData3DParamsV2<uint8_t>(pads, 0, 0, channels, columns, rows, firstColumn, \
                                                                     firstRow, strideW, strideH, filterW, filterH,     \
                                                                     dilationW, dilationH, transpose, false, 0, wide,  \
                                                                     tall, rightRegister),                             \
                                bits, {false, false}, 0);                                                              \
    }
#define DAVSIM_LOADS(side, To)                                                                                         \
    DAVSIM_LOADS_OF(side, , To, davsim::ascendc::element_bits<T>) DAVSIM_LOADS_OF(side, _s4, To, 4)
#define DAVSIM_FILL(name, To)                                                                                          \
    template <typename T, typename Value>                                                                              \
    DAVSIM_INLINE void name(DAVSIM_IN_##To T* dst, uint64_t config, Value value) {                                     \
        davsim::ascendc::raw_fill<T>(DAVSIM_ADDRESS(To, dst), config, value);                                          \
    }
// The second form has two fields for compressed weights, which Atlas A2 ignores.
#define DAVSIM_MAD(name, operand_type)                                                                                 \
    template <typename C, typename T>                                                                                  \
    DAVSIM_INLINE void name(__cc__ C* c, __ca__ const T* a, __cb__ const T* b, int64_t m, int64_t k, int64_t n,        \
                            uint8_t unitFlag, bool kDirectionAlign, bool fromBiasTable, bool fromZero) {               \
        davsim::ascendc::raw_mmad(reinterpret_cast<uint64_t>(c), DAVSIM_ADDRESS(L0A, a), DAVSIM_ADDRESS(L0B, b),       \
                                  {davsim::type_of<C>, operand_type, operand_type},                                    \
                                  {m, n, k, unitFlag, fromBiasTable, fromZero}, kDirectionAlign, {});                  \
    }                                                                                                                  \
    template <typename C, typename T>                                                                                  \
    DAVSIM_INLINE void name(__cc__ C* c, __ca__ const T* a, __cb__ const T* b, int64_t m, int64_t k, int64_t n,        \
                            uint8_t /*featOffset*/, uint8_t /*smaskOffset*/, uint8_t unitFlag, bool kDirectionAlign,   \
                            bool /*isWeightOffset*/, bool fromBiasTable, bool fromZero) {                              \
        name(c, a, b, m, k, n, unitFlag, kDirectionAlign, fromBiasTable, fromZero);                                    \
    }
#define DAVSIM_DRAIN(name, To)                                                                                         \
    template <typename T, typename U>                                                                                  \
    DAVSIM_INLINE void name(DAVSIM_IN_##To T* dst, __cc__ const U* src, uint8_t /*sid*/, int64_t nSize, int64_t mSize, \
                            int64_t dstStride, int64_t srcStride, uint8_t unitFlag, uint64_t quantPre,                 \
                            uint8_t reluPre, bool channelSplit, bool nz2ndEn) {                                        \
        AscendC::DataCopyCO12DstParams params(nSize, mSize, dstStride, srcStride, static_cast<QuantMode_t>(quantPre),  \
                                              reluPre, channelSplit, nz2ndEn);                                         \
        params.unitFlag = unitFlag;                                                                                    \
        davsim::cube::ascendc_copy_out({DAVSIM_ENDS(To, L0C), davsim::type_of<T>, davsim::type_of<U>}, params);        \
    }                                                                                                                  \
    template <typename T, typename U>                                                                                  \
    DAVSIM_INLINE void name(DAVSIM_IN_##To T* dst, __cc__ const U* src, uint64_t sizes, uint64_t modes) {              \
        using davsim::ascendc::bit_field;                                                                              \
        name(dst, src, 0, bit_field(sizes, 4, 12), bit_field(sizes, 16, 16), bit_field(sizes, 32, 32),                 \
             bit_field(modes, 0, 16), bit_field(modes, 32, 2), bit_field(modes, 34, 5), bit_field(modes, 39, 3),       \
             bit_field(modes, 42, 1) != 0, bit_field(modes, 43, 1) != 0);                                              \
    }

// clang-format off
DAVSIM_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_b8, 1) DAVSIM_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_b16, 2)
DAVSIM_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_b32s, 4)
DAVSIM_LOAD_FROM_GLOBAL(load_gm_to_ca, L0A) DAVSIM_LOAD_FROM_GLOBAL(load_gm_to_cb, L0B)
DAVSIM_LOAD_FROM_GLOBAL(load_gm_to_cbuf, L1)
DAVSIM_LOADS(ca, L0A) DAVSIM_LOADS(cb, L0B)
DAVSIM_FILL(create_ca_matrix, L0A) DAVSIM_FILL(create_cb_matrix, L0B) DAVSIM_FILL(create_cbuf_matrix, L1)
DAVSIM_FILL(create_ca_matrix_bf16, L0A) DAVSIM_FILL(create_cb_matrix_bf16, L0B) DAVSIM_FILL(create_cbuf_matrix_bf16, L1)
DAVSIM_MAD(mad, davsim::type_of<T>) DAVSIM_MAD(mad_s4, davsim::DataType::I4)
DAVSIM_DRAIN(copy_matrix_cc_to_gm, Global) DAVSIM_DRAIN(copy_matrix_cc_to_cbuf, L1)

/// The high half of `src` is where the indices are in L1.
DAVSIM_INLINE void load_cbuf_to_cb_sp(__cb__ void* dst, __cbuf__ const void* src, int64_t index, int64_t repeat) {
    const davsim::Address indices{reinterpret_cast<uint64_t>(src) >> 32U, davsim::Memory::L1};
    davsim::cube::load_data_with_sparse(DAVSIM_ENDS(L0B, L1), indices, {index, repeat, 0, 0, 0, false, 0});
}
// clang-format on

DAVSIM_INLINE void mad_sp(__cc__ int32_t* c, __ca__ const int8_t* a, __cb__ const int8_t* b, int64_t m, int64_t k,
                          int64_t n, uint8_t unitFlag, bool fromBiasTable, bool fromZero) {
    davsim::ascendc::raw_mmad(reinterpret_cast<uint64_t>(c), DAVSIM_ADDRESS(L0A, a), DAVSIM_ADDRESS(L0B, b),
                              {davsim::DataType::I32, davsim::DataType::I8, davsim::DataType::I8},
                              {m, n, k, unitFlag, fromBiasTable, fromZero}, false, {true});
}

/// `dst` is a number or a pointer. With `widens`, halves become floats.
template <typename Place>
DAVSIM_INLINE void copy_cbuf_to_bt(Place dst, __cbuf__ const void* src, uint16_t widens, int64_t nBurst,
                                   int64_t lenBurst, int64_t srcGap, int64_t dstGap) {
    davsim::ascendc::data_copy_to_table(DAVSIM_ENDS(Bias, L1), {nBurst, lenBurst, srcGap, dstGap},
                                        widens != 0 ? davsim::DataType::F16 : davsim::DataType::None);
}
DAVSIM_INLINE void copy_cbuf_to_fbuf(__fbuf__ void* dst, __cbuf__ const void* src, int64_t nBurst, int64_t lenBurst,
                                     int64_t srcGap, int64_t dstGap) {
    davsim::ascendc::data_copy_to_table(DAVSIM_ENDS(FixBuffer, L1), {nBurst, lenBurst, srcGap, dstGap});
}

DAVSIM_INLINE void set_fmatrix(uint64_t config) {
    davsim::ascendc::set_packed_image(config, AscendC::FmatrixMode::FMATRIX_LEFT);
}
DAVSIM_INLINE void set_fmatrix_b(uint64_t config) {
    davsim::ascendc::set_packed_image(config, AscendC::FmatrixMode::FMATRIX_RIGHT);
}
DAVSIM_INLINE void set_l3d_rpt(uint64_t config) {
    using davsim::ascendc::bit_field;
    davsim::cube::set_image_repeat(bit_field(config, 0, 16), bit_field(config, 16, 8), bit_field(config, 24, 1));
}
template <typename T>
DAVSIM_INLINE void set_padding(T value) {
    AscendC::SetLoadDataPaddingValue(value);
}
DAVSIM_INLINE void set_l1_3d_size(uint64_t bytes) { davsim::cube::set_image_boundary(bytes); }

DAVSIM_INLINE void set_nd_para(uint64_t config) {
    using davsim::ascendc::bit_field;
    davsim::ascendc::set_drained_matrices(bit_field(config, 0, 16), bit_field(config, 16, 16),
                                          bit_field(config, 32, 16));
}
DAVSIM_INLINE void set_quant_pre(uint64_t word) { davsim::ascendc::set_uniform_scale(word); }
/// Bits 8 to 15 count entries of the FixPipe's buffer up to the scales, and the top bit clears the unit flags.
DAVSIM_INLINE void set_fpc(uint64_t config) {
    constexpr davsim::Memory table = davsim::Memory::FixBuffer;
    const uint64_t entry = davsim::ascendc::bit_field(config, 8, 8);
    davsim::ascendc::set_column_scales({entry * davsim::cube::table_entry_bytes(table), table}, config >> 63U != 0);
}

#undef DAVSIM_ND_TO_NZ
#undef DAVSIM_LOAD_FROM_GLOBAL
#undef DAVSIM_LOADS_OF
#undef DAVSIM_LOADS
#undef DAVSIM_FILL
#undef DAVSIM_MAD
#undef DAVSIM_DRAIN
