// The C API of register vectors: the calls of AscendC::Reg under other names.
#pragma once

#include "ascendc/reg/intrinsics.h"

#define DAVSIM_VECTOR_TYPE(T) using vector_##T = DAVSIM_REG::RegTensor<T>;
// clang-format off
DAVSIM_VECTOR_TYPE(int8_t) DAVSIM_VECTOR_TYPE(uint8_t) DAVSIM_VECTOR_TYPE(int16_t) DAVSIM_VECTOR_TYPE(uint16_t)
DAVSIM_VECTOR_TYPE(int32_t) DAVSIM_VECTOR_TYPE(uint32_t) DAVSIM_VECTOR_TYPE(int64_t) DAVSIM_VECTOR_TYPE(uint64_t)
DAVSIM_VECTOR_TYPE(half) DAVSIM_VECTOR_TYPE(bfloat16_t) DAVSIM_VECTOR_TYPE(float) DAVSIM_VECTOR_TYPE(hifloat8_t)
DAVSIM_VECTOR_TYPE(fp8_e4m3fn_t) DAVSIM_VECTOR_TYPE(fp8_e5m2_t) DAVSIM_VECTOR_TYPE(fp8_e8m0_t)
DAVSIM_VECTOR_TYPE(fp4x2_e2m1_t) DAVSIM_VECTOR_TYPE(fp4x2_e1m2_t) DAVSIM_VECTOR_TYPE(int4x2_t)
using vector_load_unalign = vector_align;
using vector_store_unalign = vector_align;
using addr_reg = vector_address;
using iter_reg = addr_reg;

DAVSIM_INLINE void asc_mem_bar(MEM_TYPE type) { mem_bar(type); }
// clang-format on
DAVSIM_INLINE constexpr int64_t asc_get_vf_len() { return AscendC::GetVecLen(); }
DAVSIM_INLINE void asc_clear_ar_spr() { davsim::reg::clear_count(); }
DAVSIM_INLINE int64_t asc_get_ar_spr() { return davsim::reg::read_count(); }

DAVSIM_INLINE int64_t asc_get_squeeze_status() { return asc_get_ar_spr(); }

namespace davsim::ascendc {

/// On the chip, an address register multiplies its strides by the counters of the loops around it, which the call does
/// not name. So the rewriter passes those counters, as an argument before the strides.
template <size_t Loops>
struct LoopCounters {
    uint32_t rounds[Loops + 1];
};
template <typename... Counters>
DAVSIM_INLINE LoopCounters<sizeof...(Counters)> loop_counters(Counters... counters) {
    return {{static_cast<uint32_t>(counters)...}};
}

template <size_t Loops, typename... Strides>
DAVSIM_INLINE addr_reg address_in_loops(uint32_t element_bytes, LoopCounters<Loops> loops, Strides... strides) {
    static_assert(sizeof...(Strides) >= 1 && sizeof...(Strides) <= 4, "an addr_reg has 1 to 4 strides");
    static_assert(sizeof...(Strides) <= Loops, "each stride of an addr_reg needs a loop around it, in braces and in "
                                               "the same function, of the form for (uint16_t i = 0; i < n; ++i)");
    uint32_t elements = 0;
    const uint32_t* round = loops.rounds;
    ((elements += *round++ * strides), ...);
    return {static_cast<int32_t>(elements * element_bytes)};
}

} // namespace davsim::ascendc

#define DAVSIM_C_ADDRESS(name, bytes)                                                                                  \
    template <typename... Arguments>                                                                                   \
    DAVSIM_INLINE addr_reg name(Arguments... arguments) {                                                              \
        return davsim::ascendc::address_in_loops(bytes, arguments...);                                                 \
    }
#define DAVSIM_C_WIDTH(bits)                                                                                           \
    DAVSIM_INLINE vector_bool asc_create_mask_b##bits(DAVSIM_REG::MaskPattern pattern) {                               \
        return davsim::ascendc::patterned_mask(pattern, (bits) / 8);                                                   \
    }                                                                                                                  \
    DAVSIM_C_ADDRESS(asc_update_addr_reg_b##bits, (bits) / 8)                                                          \
    DAVSIM_C_ADDRESS(asc_create_iter_reg_b##bits, (bits) / 8)                                                          \
    DAVSIM_REG_ALIAS(asc_update_mask_b##bits, UpdateMask<uint##bits##_t>)                                              \
    DAVSIM_REG_ALIAS(asc_intlv_b##bits, MaskInterleave<uint##bits##_t>)                                                \
    DAVSIM_REG_ALIAS(asc_deintlv_b##bits, MaskDeInterleave<uint##bits##_t>)
#define DAVSIM_C_COMPARE(name, mode)                                                                                   \
    DAVSIM_REG_ALIAS(asc_##name, Compare<DAVSIM_ANY, AscendC::CMPMODE::mode>)                                          \
    DAVSIM_REG_ALIAS(asc_##name##_scalar, Compares<DAVSIM_ANY, AscendC::CMPMODE::mode>)
#define DAVSIM_C_REPACK(name, call, part)                                                                              \
    DAVSIM_REG_ALIAS(name, call<DAVSIM_ANY, DAVSIM_ANY, DAVSIM_REG::HighLowPart::part>)                                \
    DAVSIM_REG_ALIAS(name, Mask##call<DAVSIM_REG::HighLowPart::part>)
#define DAVSIM_C_HISTOGRAM(name, type)                                                                                 \
    DAVSIM_REG_ALIAS(                                                                                                  \
        name##_bin0,                                                                                                   \
        Histograms<DAVSIM_ANY, DAVSIM_ANY, DAVSIM_REG::HistogramsBinType::BIN0, DAVSIM_REG::HistogramsType::type>)     \
    DAVSIM_REG_ALIAS(                                                                                                  \
        name##_bin1,                                                                                                   \
        Histograms<DAVSIM_ANY, DAVSIM_ANY, DAVSIM_REG::HistogramsBinType::BIN1, DAVSIM_REG::HistogramsType::type>)
#define DAVSIM_C_WHOLE(name, mode) DAVSIM_REG_ALIAS(name, Truncate<DAVSIM_ANY, AscendC::RoundMode::mode>)

// clang-format off
DAVSIM_C_WIDTH(8) DAVSIM_C_WIDTH(16) DAVSIM_C_WIDTH(32)
DAVSIM_REG_ALIAS(asc_get_mask_spr_b16, MoveMask<uint16_t>) DAVSIM_REG_ALIAS(asc_get_mask_spr_b32, MoveMask<uint32_t>)
DAVSIM_REG_ALIAS(asc_abs, Abs) DAVSIM_REG_ALIAS(asc_neg, Neg) DAVSIM_REG_ALIAS(asc_relu, Relu) DAVSIM_REG_ALIAS(asc_not, Not)
DAVSIM_REG_ALIAS(asc_exp, Exp) DAVSIM_REG_ALIAS(asc_ln, Ln) DAVSIM_REG_ALIAS(asc_sqrt, Sqrt) DAVSIM_REG_ALIAS(asc_add, Add)
DAVSIM_REG_ALIAS(asc_sub, Sub) DAVSIM_REG_ALIAS(asc_mul, Mul) DAVSIM_REG_ALIAS(asc_div, Div) DAVSIM_REG_ALIAS(asc_max, Max)
DAVSIM_REG_ALIAS(asc_min, Min) DAVSIM_REG_ALIAS(asc_addc, AddC) DAVSIM_REG_ALIAS(asc_subc, SubC) DAVSIM_REG_ALIAS(asc_mull, Mull)
DAVSIM_REG_ALIAS(asc_add_scalar, Adds) DAVSIM_REG_ALIAS(asc_mul_scalar, Muls) DAVSIM_REG_ALIAS(asc_max_scalar, Maxs)
DAVSIM_REG_ALIAS(asc_min_scalar, Mins) DAVSIM_REG_ALIAS(asc_leakyrelu, LeakyRelu) DAVSIM_REG_ALIAS(asc_prelu, Prelu)
DAVSIM_REG_ALIAS(asc_abs_sub, AbsSub) DAVSIM_REG_ALIAS(asc_axpy, Axpy) DAVSIM_REG_ALIAS(asc_madd, MulDstAdd)
DAVSIM_REG_ALIAS(asc_and, And) DAVSIM_REG_ALIAS(asc_or, Or) DAVSIM_REG_ALIAS(asc_xor, Xor) DAVSIM_REG_ALIAS(asc_select, Select)
DAVSIM_REG_ALIAS(asc_shiftleft, ShiftLeft) DAVSIM_REG_ALIAS(asc_shiftleft_scalar, ShiftLefts)
DAVSIM_REG_ALIAS(asc_shiftright, ShiftRight) DAVSIM_REG_ALIAS(asc_shiftright_scalar, ShiftRights)
DAVSIM_REG_ALIAS(asc_duplicate, Duplicate) DAVSIM_REG_ALIAS(asc_duplicate_scalar, Duplicate) DAVSIM_REG_ALIAS(asc_copy, Move)
DAVSIM_REG_ALIAS(asc_arange, Arange) DAVSIM_REG_ALIAS(asc_arange_descend, Arange<DAVSIM_ANY, DAVSIM_REG::IndexOrder::DECREASE_ORDER>)
DAVSIM_REG_ALIAS(asc_squeeze, Squeeze) DAVSIM_REG_ALIAS(asc_unsqueeze, Unsqueeze)
DAVSIM_REG_ALIAS(asc_squeeze_with_status, Squeeze<DAVSIM_ANY, DAVSIM_REG::GatherMaskMode::STORE_REG>)
DAVSIM_REG_ALIAS(asc_intlv, Interleave) DAVSIM_REG_ALIAS(asc_deintlv, DeInterleave)
DAVSIM_REG_ALIAS(asc_reduce_sum, ReduceSum) DAVSIM_REG_ALIAS(asc_reduce_max, ReduceMax) DAVSIM_REG_ALIAS(asc_reduce_min, ReduceMin)
DAVSIM_REG_ALIAS(asc_reduce_sum_datablock, ReduceSumWithDataBlock) DAVSIM_REG_ALIAS(asc_pair_reduce_sum, PairReduceSum)
DAVSIM_REG_ALIAS(asc_reduce_max_datablock, ReduceMaxWithDataBlock) DAVSIM_REG_ALIAS(asc_reduce_min_datablock, ReduceMinWithDataBlock)
DAVSIM_REG_ALIAS(asc_gather, Gather) DAVSIM_REG_ALIAS(asc_gather_datablock, GatherB) DAVSIM_REG_ALIAS(asc_scatter, Scatter)
DAVSIM_REG_ALIAS(asc_load, Load) DAVSIM_REG_ALIAS(asc_store, Store)
DAVSIM_REG_ALIAS(asc_loadunalign_pre, LoadUnAlignPre) DAVSIM_REG_ALIAS(asc_loadunalign, LoadUnAlign)
DAVSIM_REG_ALIAS(asc_loadunalign_postupdate, LoadUnAlign)
DAVSIM_REG_ALIAS(asc_storeunalign_post_postupdate, StoreUnAlignPost)
DAVSIM_C_COMPARE(eq, EQ) DAVSIM_C_COMPARE(ne, NE) DAVSIM_C_COMPARE(lt, LT) DAVSIM_C_COMPARE(le, LE)
DAVSIM_C_COMPARE(gt, GT) DAVSIM_C_COMPARE(ge, GE)
DAVSIM_C_REPACK(asc_pack_to_low, Pack, LOWEST) DAVSIM_C_REPACK(asc_pack_to_high, Pack, HIGHEST)
DAVSIM_C_REPACK(asc_unpack_lower, UnPack, LOWEST) DAVSIM_C_REPACK(asc_unpack_upper, UnPack, HIGHEST)
DAVSIM_C_HISTOGRAM(asc_frequency_histogram, FREQUENCY) DAVSIM_C_HISTOGRAM(asc_cumulative_histogram, ACCUMULATE)
DAVSIM_C_WHOLE(asc_floor, CAST_FLOOR) DAVSIM_C_WHOLE(asc_ceil, CAST_CEIL) DAVSIM_C_WHOLE(asc_rint, CAST_RINT)
DAVSIM_C_WHOLE(asc_round, CAST_ROUND) DAVSIM_C_WHOLE(asc_trunc, CAST_TRUNC)
// Older names.
DAVSIM_C_REPACK(asc_pack, Pack, LOWEST) DAVSIM_C_REPACK(asc_pack_v2, Pack, HIGHEST)
DAVSIM_REG_ALIAS(asc_squeeze_v2, Squeeze<DAVSIM_ANY, DAVSIM_REG::GatherMaskMode::STORE_REG>)
DAVSIM_REG_ALIAS(asc_exp_sub, ExpSub) DAVSIM_REG_ALIAS(asc_exp_sub_v2, ExpSub<DAVSIM_ANY, DAVSIM_ANY, DAVSIM_REG::RegLayout::ONE>)
DAVSIM_REG_ALIAS(asc_muls, MulsCast) DAVSIM_REG_ALIAS(asc_muls_v2, MulsCast<half, float, float, DAVSIM_REG::RegLayout::ONE>)

template <typename T>
DAVSIM_INLINE void asc_copy(vector_bool& dst, const DAVSIM_REG::RegTensor<T>& src, int16_t part) {
    davsim::reg::extract_mask(&dst, sizeof(T), src.reg, part % (8 * sizeof(T)));
}
template <typename T>
DAVSIM_INLINE void asc_gather_datablock(DAVSIM_REG::RegTensor<T>& dst, __ubuf__ T* src, const vector_uint32_t& index) {
    DAVSIM_REG::GatherB(dst, src, index, DAVSIM_REG::CreateMask<uint8_t>());
}
template <typename T>
DAVSIM_INLINE void asc_storeunalign(__ubuf__ T* dst, vector_store_unalign& remainder, const DAVSIM_REG::RegTensor<T>& src, uint32_t count) {
    // clang-format on
    DAVSIM_REG::StoreUnAlign(dst, src, remainder, count);
}
template <typename T, typename Source, typename... Count>
DAVSIM_INLINE void asc_storeunalign_postupdate(__ubuf__ T*& dst, vector_store_unalign& remainder, const Source& src,
                                               Count... count) {
    DAVSIM_REG::StoreUnAlign(dst, src, remainder, count...);
}
template <typename T>
DAVSIM_INLINE void asc_storeunalign_post(__ubuf__ T* dst, vector_store_unalign& remainder,
                                         davsim::ascendc::Offset /*offset*/ = {}) {
    DAVSIM_REG::StoreUnAlignPost(dst, remainder);
}

// A load or store, with an offset in elements that comes before it or after it.
#define DAVSIM_C_LAYOUT(layout, bytes) {davsim::reg::Layout::layout, static_cast<uint8_t>(bytes)}
#define DAVSIM_C_LOAD(name, layout, bytes)                                                                             \
    template <typename V, typename T>                                                                                  \
    DAVSIM_INLINE void name(DAVSIM_REG::RegTensor<V>& dst, __ubuf__ T* src, davsim::ascendc::Offset offset = {}) {     \
        davsim::reg::load(DAVSIM_C_LAYOUT(layout, bytes), dst.reg, nullptr, src + offset);                             \
    }                                                                                                                  \
    template <typename V, typename T>                                                                                  \
    DAVSIM_INLINE void name##_postupdate(DAVSIM_REG::RegTensor<V>& dst, __ubuf__ T*& src, int32_t offset) {            \
        name(dst, src);                                                                                                \
        src += offset;                                                                                                 \
    }
#define DAVSIM_C_STORE(name, layout, bytes)                                                                            \
    template <typename V, typename T>                                                                                  \
    DAVSIM_INLINE void name(__ubuf__ T* dst, const DAVSIM_REG::RegTensor<V>& src, const vector_bool& mask) {           \
        davsim::reg::store(DAVSIM_C_LAYOUT(layout, bytes), dst, src.reg, nullptr, &mask);                              \
    }                                                                                                                  \
    template <typename V, typename T>                                                                                  \
    DAVSIM_INLINE void name(__ubuf__ T* dst, const DAVSIM_REG::RegTensor<V>& src, davsim::ascendc::Offset offset,      \
                            const vector_bool& mask) {                                                                 \
        name(dst + offset, src, mask);                                                                                 \
    }                                                                                                                  \
    template <typename V, typename T>                                                                                  \
    DAVSIM_INLINE void name##_postupdate(__ubuf__ T*& dst, const DAVSIM_REG::RegTensor<V>& src, int32_t offset,        \
                                         const vector_bool& mask) {                                                    \
        name(dst, src, mask);                                                                                          \
        dst += offset;                                                                                                 \
    }
// A mask's offset is in bytes.
#define DAVSIM_C_MASK_LOAD(name, layout)                                                                               \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void name(vector_bool& dst, __ubuf__ T* src, addr_reg offset = {}) {                                 \
        davsim::reg::load_mask(davsim::reg::Layout::layout, &dst, src + davsim::ascendc::Offset(offset));              \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void name##_postupdate(vector_bool& dst, __ubuf__ T*& src, int32_t offset) {                         \
        name(dst, src);                                                                                                \
        src = davsim::ascendc::bytes_on(src, offset);                                                                  \
    }
#define DAVSIM_C_MASK_STORE(name, layout)                                                                              \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void name(__ubuf__ T* dst, const vector_bool& src, addr_reg offset = {}) {                           \
        davsim::reg::store_mask(davsim::reg::Layout::layout, dst + davsim::ascendc::Offset(offset), &src);             \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void name##_postupdate(__ubuf__ T*& dst, const vector_bool& src, int32_t offset) {                   \
        name(dst, src);                                                                                                \
        dst = davsim::ascendc::bytes_on(dst, offset);                                                                  \
    }

// clang-format off
DAVSIM_C_LOAD(asc_loadalign, Plain, 1) DAVSIM_C_LOAD(asc_loadalign_brc, Single, sizeof(V))
DAVSIM_C_LOAD(asc_loadalign_brc_elem, Single, sizeof(V)) DAVSIM_C_LOAD(asc_loadalign_brc_datablock, Single, 32)
DAVSIM_C_LOAD(asc_loadalign_brc_elem2datablock, Blocks, sizeof(V)) DAVSIM_C_LOAD(asc_loadalign_upsample, Doubled, sizeof(V))
DAVSIM_C_LOAD(asc_loadalign_downsample, EveryOther, sizeof(V)) DAVSIM_C_LOAD(asc_loadalign_unpack, Halves, sizeof(V))
DAVSIM_C_LOAD(asc_loadalign_unpack4, Quarters, 1)
DAVSIM_C_STORE(asc_storealign, Plain, sizeof(V)) DAVSIM_C_STORE(asc_storealign_pack, Halves, sizeof(V) / 2)
DAVSIM_C_STORE(asc_storealign_pack_quarter, Quarters, 1)
DAVSIM_C_MASK_LOAD(asc_loadalign, Plain) DAVSIM_C_MASK_LOAD(asc_loadalign_upsample, Doubled)
DAVSIM_C_MASK_LOAD(asc_loadalign_downsample, EveryOther)
DAVSIM_C_MASK_STORE(asc_storealign, Plain) DAVSIM_C_MASK_STORE(asc_storealign_pack, EveryOther)

template <typename V, typename T>
DAVSIM_INLINE void asc_storealign_1st(__ubuf__ T* dst, const DAVSIM_REG::RegTensor<V>& src, davsim::ascendc::Offset offset = {}) {
    // clang-format on
    davsim::reg::store(DAVSIM_C_LAYOUT(Single, sizeof(V)), dst + offset, src.reg, nullptr, nullptr);
}
template <typename V, typename T>
DAVSIM_INLINE void asc_storealign_1st_postupdate(__ubuf__ T*& dst, const DAVSIM_REG::RegTensor<V>& src,
                                                 int32_t offset) {
    asc_storealign_1st(dst, src);
    dst += offset;
}
template <typename V, typename T>
DAVSIM_INLINE void asc_loadalign_deintlv(DAVSIM_REG::RegTensor<V>& dst0, DAVSIM_REG::RegTensor<V>& dst1,
                                         __ubuf__ T* src, davsim::ascendc::Offset offset = {}) {
    davsim::reg::load(DAVSIM_C_LAYOUT(Interleaved, sizeof(V)), dst0.reg, dst1.reg, src + offset);
}
template <typename V, typename T>
DAVSIM_INLINE void asc_loadalign_deintlv_postupdate(DAVSIM_REG::RegTensor<V>& dst0, DAVSIM_REG::RegTensor<V>& dst1,
                                                    __ubuf__ T*& src, int32_t offset) {
    asc_loadalign_deintlv(dst0, dst1, src);
    src += offset;
}
template <typename V, typename T>
DAVSIM_INLINE void asc_storealign_intlv(__ubuf__ T* dst, const DAVSIM_REG::RegTensor<V>& src0,
                                        const DAVSIM_REG::RegTensor<V>& src1, davsim::ascendc::Offset offset = {}) {
    davsim::reg::store(DAVSIM_C_LAYOUT(Interleaved, sizeof(V)), dst + offset, src0.reg, src1.reg, nullptr);
}
template <typename V, typename T>
DAVSIM_INLINE void asc_loadalign_postupdate(DAVSIM_REG::RegTensor<V>& dst, __ubuf__ T*& src, uint16_t block_stride,
                                            uint16_t repeat_stride, const vector_bool& mask) {
    DAVSIM_REG::LoadAlign<T, DAVSIM_REG::DataCopyMode::DATA_BLOCK_COPY, DAVSIM_REG::PostLiteral::POST_MODE_UPDATE>(
        dst, src, block_stride, repeat_stride, mask);
}
template <typename V, typename T>
DAVSIM_INLINE void asc_storealign_postupdate(__ubuf__ T*& dst, const DAVSIM_REG::RegTensor<V>& src,
                                             uint16_t block_stride, uint16_t repeat_stride, const vector_bool& mask) {
    DAVSIM_REG::StoreAlign<T, DAVSIM_REG::DataCopyMode::DATA_BLOCK_COPY, DAVSIM_REG::PostLiteral::POST_MODE_UPDATE>(
        dst, src, block_stride, repeat_stride, mask);
}
