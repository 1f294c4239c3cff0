// The C API of Atlas A2's Vector unit. A form with strides is the raw intrinsic. A form with a count is the Ascend C
// call with one, and likewise leaves the mask full and in normal mode.
#pragma once

#include "c_api/scalar.h"

constexpr uint32_t ASC_C_API_MRGSORT_ELEMENT_LEN = AscendC::MRG_SORT_ELEMENT_LEN;
constexpr uint32_t ASC_VDEQ_SIZE = AscendC::VdeqInfo::lanes;

// Pieces of the families below. They use the families' own parameter names.
#define DAVSIM_COUNT davsim::ascendc::counted(count)
#define DAVSIM_UB davsim::ascendc::in_ub
#define DAVSIM_OTHER_FORMS(name, raw) DAVSIM_ALIAS(name, raw) DAVSIM_SYNC_FORM(name)

#define DAVSIM_UNARY(Op, raw, name)                                                                                    \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void name(__ubuf__ T* dst, __ubuf__ const T* src, uint32_t count) {                                  \
        davsim::ascendc::vector_call(DAVSIM_RAW_OP(Op, T, T), DAVSIM_COUNT, DAVSIM_UB(dst), DAVSIM_UB(src));           \
    }                                                                                                                  \
    DAVSIM_OTHER_FORMS(name, raw)
#define DAVSIM_BINARY(Op, raw, name)                                                                                   \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void name(__ubuf__ T* dst, __ubuf__ const T* src0, __ubuf__ const T* src1, uint32_t count) {         \
        davsim::ascendc::vector_call(DAVSIM_RAW_OP(Op, T, T), DAVSIM_COUNT, DAVSIM_UB(dst), DAVSIM_UB(src0),           \
                                     DAVSIM_UB(src1));                                                                 \
    }                                                                                                                  \
    DAVSIM_OTHER_FORMS(name, raw)
// An overload whose result has another type than its sources.
#define DAVSIM_MIXED(Op, raw, name, To, From)                                                                          \
    DAVSIM_INLINE void name(__ubuf__ To* dst, __ubuf__ From* src0, __ubuf__ From* src1, uint32_t count) {              \
        davsim::ascendc::vector_call(DAVSIM_RAW_OP(Op, To, From), DAVSIM_COUNT, DAVSIM_UB(dst), DAVSIM_UB(src0),       \
                                     DAVSIM_UB(src1));                                                                 \
    }                                                                                                                  \
    template <typename... Steps>                                                                                       \
    DAVSIM_INLINE auto name(__ubuf__ To* dst, __ubuf__ From* src0, __ubuf__ From* src1, Steps... steps)                \
        -> decltype(raw(dst, src0, src1, steps...)) {                                                                  \
        raw(dst, src0, src1, steps...);                                                                                \
    }
#define DAVSIM_WITH_SCALAR(Op, raw, name)                                                                              \
    template <typename T, typename U>                                                                                  \
    DAVSIM_INLINE void name(__ubuf__ T* dst, __ubuf__ const U* src,                                                    \
                            davsim::ascendc::ScalarOf<davsim::ascendc::ScalarFor<davsim::VectorOp::Op, U>> scalar,     \
                            uint32_t count) {                                                                          \
        davsim::ascendc::vector_call(DAVSIM_RAW_OP(Op, T, U), DAVSIM_COUNT, DAVSIM_UB(dst), DAVSIM_UB(src), {},        \
                                     davsim::bits_of_value(scalar));                                                   \
    }                                                                                                                  \
    DAVSIM_OTHER_FORMS(name, raw)
#define DAVSIM_CONVERT(From, To, MODE, raw, name)                                                                      \
    template <typename T, typename U>                                                                                  \
    DAVSIM_INLINE void name(__ubuf__ T* dst, __ubuf__ U* src, uint32_t count) {                                        \
        davsim::ascendc::cast_call(davsim::DataType::To, davsim::DataType::From, AscendC::RoundMode::CAST_##MODE,      \
                                   DAVSIM_COUNT, DAVSIM_UB(dst), DAVSIM_UB(src));                                      \
    }                                                                                                                  \
    DAVSIM_OTHER_FORMS(name, raw)
#define DAVSIM_DEQUANTIZE(by_lane, upper_half, raw, name)                                                              \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void name(__ubuf__ T* dst, __ubuf__ const int16_t* src, uint32_t count) {                            \
        davsim::ascendc::vector_call(davsim::ascendc::dequantization<T, int16_t>(by_lane, upper_half), DAVSIM_COUNT,   \
                                     DAVSIM_UB(dst), DAVSIM_UB(src));                                                  \
    }                                                                                                                  \
    DAVSIM_OTHER_FORMS(name, raw)
#define DAVSIM_REDUCE(op, span, order, name)                                                                           \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void name(__ubuf__ T* dst, __ubuf__ const T* src, uint32_t count) {                                  \
        DAVSIM_RAW_REDUCE(op, span, order, DAVSIM_COUNT, 1, 1, davsim::blocks_per_repeat);                             \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void name(__ubuf__ T* dst, __ubuf__ const T* src, DAVSIM_REDUCE_STEPS) {                             \
        DAVSIM_RAW_REDUCE(op, span, order, DAVSIM_RAW_REPEATS, dstRepeatStride, srcBlockStride, srcRepeatStride);      \
    }                                                                                                                  \
    DAVSIM_SYNC_FORM(name)
#define DAVSIM_REDUCTION(op, span, raw, name) DAVSIM_REDUCE(op, span, ONLY_VALUE, name)
#define DAVSIM_EXTREMA(op, which)                                                                                      \
    DAVSIM_REDUCE(op, Repeat, VALUE_INDEX, asc_repeat_reduce_##which##_value_index)                                    \
    DAVSIM_REDUCE(op, Repeat, INDEX_VALUE, asc_repeat_reduce_##which##_index_value)                                    \
    DAVSIM_REDUCE(op, Repeat, ONLY_VALUE, asc_repeat_reduce_##which##_only_value)                                      \
    DAVSIM_REDUCE(op, Repeat, ONLY_INDEX, asc_repeat_reduce_##which##_only_index)                                      \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void asc_get_reduce_##which##_cnt(T& value, uint32_t& index) {                                       \
        const davsim::Extremum winner = davsim::read_extremum_register();                                              \
        value = davsim::value_of_bits<T>(winner.bits);                                                                 \
        index = winner.index;                                                                                          \
    }
#define DAVSIM_COMPARE(MODE, suffix)                                                                                   \
    DAVSIM_ALIAS(asc_##suffix, vcmp_##suffix)                                                                          \
    DAVSIM_OTHER_FORMS(asc_##suffix, vcmpv_##suffix)                                                                   \
    DAVSIM_OTHER_FORMS(asc_##suffix##_scalar, vcmpvs_##suffix)

template <typename T>
DAVSIM_INLINE void asc_duplicate(__ubuf__ T* dst, davsim::ascendc::ScalarOf<T> scalar, uint32_t count) {
    davsim::ascendc::vector_call(DAVSIM_RAW_OP(Duplicate, T, T), DAVSIM_COUNT, DAVSIM_UB(dst), {}, {},
                                 davsim::bits_of_value(scalar));
}
template <typename T>
DAVSIM_INLINE void asc_duplicate(__ubuf__ T* dst, davsim::ascendc::ScalarOf<T> scalar, int64_t repeat,
                                 uint16_t block_stride, uint16_t repeat_stride) {
    vector_dup(dst, scalar, repeat, block_stride, 1, repeat_stride, 0);
}

template <typename T>
DAVSIM_INLINE void asc_shiftright_round(__ubuf__ T* dst, __ubuf__ const T* src, uint32_t bits, uint32_t count) {
    davsim::ascendc::vector_call({davsim::VectorOp::ShiftRightRound, DAVSIM_ACCEPTED(ShiftRight, T)}, DAVSIM_COUNT,
                                 DAVSIM_UB(dst), DAVSIM_UB(src), {}, bits);
}
template <typename T>
DAVSIM_INLINE void asc_shiftright_round(__ubuf__ T* dst, __ubuf__ const T* src, uint32_t bits, DAVSIM_UNARY_STEPS) {
    vshr(dst, src, bits, repeat, dstBlockStride, srcBlockStride, dstRepeatStride, srcRepeatStride, true);
}

/// Every repeat chooses by the compare register.
template <typename T>
DAVSIM_INLINE void asc_select(__ubuf__ T* dst, __ubuf__ const T* src0, __ubuf__ const T* src1, uint32_t count) {
    davsim::ascendc::select_by_register_call(AscendC::SELMODE::VSEL_CMPMASK_SPR, DAVSIM_ACCEPTED(Select, T),
                                             DAVSIM_COUNT, DAVSIM_UB(dst), DAVSIM_UB(src0), DAVSIM_UB(src1));
}

template <typename T>
DAVSIM_INLINE void asc_reduce(__ubuf__ T* dst, __ubuf__ const T* src, __ubuf__ const T* bits, uint32_t count) {
    set_mask_count();
    set_vector_mask(0, count);
    vreducev2(dst, src, bits, 1, 1, 0, davsim::blocks_per_repeat, 0);
    davsim::ascendc::reset_vector_state();
}

template <typename T>
DAVSIM_INLINE void asc_gather(__ubuf__ T* dst, __ubuf__ const T* src, __ubuf__ const uint32_t* offsets,
                              uint32_t count) {
    davsim::ascendc::gather_call(davsim::ascendc::element_type<T>(), DAVSIM_COUNT, DAVSIM_UB(dst), DAVSIM_UB(src),
                                 DAVSIM_UB(offsets));
}
template <typename T>
DAVSIM_INLINE void asc_gather(__ubuf__ T* dst, __ubuf__ const T* src, __ubuf__ const uint32_t* offsets,
                              uint16_t repeat_stride, int64_t repeat) {
    vgather(dst, offsets, DAVSIM_UB(src).value, repeat_stride, repeat);
}
template <typename T>
DAVSIM_INLINE void asc_gather_datablock(__ubuf__ T* dst, __ubuf__ const T* src, __ubuf__ const uint32_t* offsets,
                                        uint16_t repeat_stride, uint8_t block_stride, int64_t repeat) {
    vgatherb(dst, offsets, DAVSIM_UB(src).value, repeat_stride, block_stride, repeat);
}

// clang-format off
DAVSIM_MIXED(AddReluCast, vaddreluconv_f322f16, asc_add_relu, half, float)
DAVSIM_MIXED(AddReluCast, vaddreluconv_f162s8, asc_add_relu, int8_t, half)
DAVSIM_MIXED(AddReluCast, vaddreluconv_s162s8, asc_add_relu, int8_t, int16_t)
DAVSIM_MIXED(SubReluCast, vsubreluconv_f322f16, asc_sub_relu, half, float)
DAVSIM_MIXED(SubReluCast, vsubreluconv_f162s8, asc_sub_relu, int8_t, half)
DAVSIM_MIXED(SubReluCast, vsubreluconv_s162s8, asc_sub_relu, int8_t, int16_t)
DAVSIM_MIXED(MulCast, vmulconv_f162s8, asc_mul_cast_half2int8, int8_t, half) DAVSIM_SYNC_FORM(asc_mul_cast_half2int8)
DAVSIM_MIXED(MulCast, vmulconv_f162u8, asc_mul_cast_half2uint8, uint8_t, half) DAVSIM_SYNC_FORM(asc_mul_cast_half2uint8)
DAVSIM_MIXED(MulAddDst, vmla, asc_fma, float, half) DAVSIM_BINARY(MulAddDst, vmla, asc_fma)

DAVSIM_UNARY_ROWS(DAVSIM_UNARY) DAVSIM_UNARY(Copy, vcopy, asc_copy) DAVSIM_BINARY_ROWS(DAVSIM_BINARY)
DAVSIM_WITH_SCALAR_ROWS(DAVSIM_WITH_SCALAR) DAVSIM_WITH_SCALAR(Axpy, vaxpy, asc_axpy)
DAVSIM_CONVERSION_ROWS(DAVSIM_CONVERT) DAVSIM_DEQUANTIZATION_ROWS(DAVSIM_DEQUANTIZE)
DAVSIM_REDUCTION_ROWS(DAVSIM_REDUCTION) DAVSIM_REDUCE(SUM, Repeat, ONLY_VALUE, asc_repeat_reduce_sum)
DAVSIM_EXTREMA(MAX, max) DAVSIM_EXTREMA(MIN, min) DAVSIM_COMPARISON_ROWS(DAVSIM_COMPARE)

DAVSIM_SYNC_FORM(asc_duplicate) DAVSIM_SYNC_FORM(asc_shiftright_round) DAVSIM_SYNC_FORM(asc_gather)
DAVSIM_SYNC_FORM(asc_gather_datablock)
DAVSIM_OTHER_FORMS(asc_select, vsel) DAVSIM_OTHER_FORMS(asc_reduce, vreducev2) DAVSIM_ALIAS(asc_squeeze, vreduce)
DAVSIM_OTHER_FORMS(asc_brcb, vbrcb) DAVSIM_OTHER_FORMS(asc_transpose, vtranspose)
DAVSIM_OTHER_FORMS(asc_bitsort, vbitsort) DAVSIM_OTHER_FORMS(asc_mrgsort4, vmrgsort4)
DAVSIM_ALIAS(asc_transto5hd_b8, scatter_vnchwconv_b8) DAVSIM_SYNC_FORM(asc_transto5hd_b8)
DAVSIM_OTHER_FORMS(asc_transto5hd_b16, scatter_vnchwconv_b16) DAVSIM_OTHER_FORMS(asc_transto5hd_b32, scatter_vnchwconv_b32)

DAVSIM_ALIAS(asc_set_mask_count, set_mask_count) DAVSIM_ALIAS(asc_set_mask_norm, set_mask_norm)
DAVSIM_ALIAS(asc_set_vector_mask, set_vector_mask) DAVSIM_ALIAS(asc_get_rsvd_count, get_rsvd_cnt)
DAVSIM_ALIAS(asc_set_cmp_mask, set_cmpmask) DAVSIM_ALIAS(asc_get_cmp_mask, get_cmpmask)

DAVSIM_INLINE void asc_set_deq_scale(half scale) { set_deqscale(scale); }
// clang-format on
DAVSIM_INLINE void asc_set_deq_scale(float scale, int16_t offset, bool is_signed) {
    AscendC::SetDeqScale(scale, offset, is_signed);
}
DAVSIM_INLINE void asc_set_deq_scale(__ubuf__ uint64_t* table, const float scales[], const int16_t offsets[],
                                     const bool are_signed[]) {
    davsim::ascendc::set_deq_table(DAVSIM_UB(table), {scales, offsets, are_signed});
}

template <typename T, typename... Extent>
DAVSIM_INLINE void asc_sub_scalar(__ubuf__ T* dst, __ubuf__ const T* src, davsim::ascendc::ScalarOf<T> scalar,
                                  Extent... extent) {
    asc_add_scalar(dst, src, static_cast<T>(-scalar), extent...);
}
DAVSIM_SYNC_FORM(asc_sub_scalar)

template <typename T>
DAVSIM_INLINE void asc_set_va_reg(ub_addr8_t which, __ubuf__ T* const blocks[]) {
    uint64_t addresses[davsim::blocks_per_repeat];
    for (unsigned i = 0; i < davsim::blocks_per_repeat; ++i) {
        addresses[i] = DAVSIM_UB(blocks[i]).value;
    }
    set_va_reg_sb(which, addresses);
}

DAVSIM_INLINE void asc_get_vms4_sr(uint16_t taken[]) {
    AscendC::GetMrgSortResult(taken[0], taken[1], taken[2], taken[3]);
}

#undef DAVSIM_COUNT
#undef DAVSIM_UB
#undef DAVSIM_OTHER_FORMS
#undef DAVSIM_UNARY
#undef DAVSIM_BINARY
#undef DAVSIM_MIXED
#undef DAVSIM_WITH_SCALAR
#undef DAVSIM_CONVERT
#undef DAVSIM_DEQUANTIZE
#undef DAVSIM_REDUCE
#undef DAVSIM_REDUCTION
#undef DAVSIM_EXTREMA
#undef DAVSIM_COMPARE
