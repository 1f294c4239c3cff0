// The compiler's own Vector intrinsics. They take pointers into UB, and run under whatever mask the core has.
#pragma once

#include "ascendc/cce_copy.h"
#include "ascendc/vector_cast.h"
#include "ascendc/vector_rearrange.h"
#include "ascendc/vector_reduce.h"
#include "ascendc/vector_select.h"
#include "ascendc/vector_sort.h"

enum Order_t : uint8_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };
/// Each of these registers holds the addresses of 8 blocks.
enum ub_addr8_t : uint8_t { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };

namespace davsim::ascendc {

DAVSIM_EXPORT_AS(Vector) void set_address_register(ub_addr8_t which, const uint64_t* addresses);
/// Each side is the register named and the next.
DAVSIM_EXPORT_AS(Vector)
void transpose_registers(DataType type, ub_addr8_t d, ub_addr8_t a, const AscendC::TransDataTo5HDParams& params);

DAVSIM_INLINE Address in_ub(__ubuf__ const volatile void* pointer) {
    return {static_cast<uint32_t>(reinterpret_cast<uint64_t>(pointer)), Memory::Ub, false, true};
}

/// The lanes that the core's mask gives.
DAVSIM_INLINE constexpr LaneRequest under_mask(int64_t repeats) {
    return masked(AscendC::MASK_PLACEHOLDER, repeats, false);
}

/// The scalar of a shift counts bits, whatever the elements' type.
template <VectorOp Op, typename T>
using ScalarFor =
    std::conditional_t<Op == VectorOp::ShiftLeft || Op == VectorOp::ShiftRight || Op == VectorOp::ShiftRightRound,
                       uint32_t, T>;

} // namespace davsim::ascendc

// Each macro below defines a family of intrinsics that differ only in their operation. These first ones are pieces of
// them, and of the C API's. They refer to the parameters of the function that they expand in, such as `dst`.
#define DAVSIM_RAW_OPERAND(name) davsim::Strided(davsim::ascendc::in_ub(name), {name##BlockStride, name##RepeatStride})
#define DAVSIM_RAW_OP(Op, To, From) {davsim::VectorOp::Op, DAVSIM_ACCEPTED_FROM(Op, To, From), davsim::type_of<From>}
#define DAVSIM_RAW_REPEATS davsim::ascendc::under_mask(repeat)
#define DAVSIM_UNARY_STEPS                                                                                             \
    int64_t repeat, uint16_t dstBlockStride, uint16_t srcBlockStride, uint16_t dstRepeatStride, uint16_t srcRepeatStride
#define DAVSIM_BINARY_STEPS                                                                                            \
    int64_t repeat, [[maybe_unused]] uint8_t dstBlockStride, uint8_t src0BlockStride,                                  \
        [[maybe_unused]] uint8_t src1BlockStride, [[maybe_unused]] uint8_t dstRepeatStride, uint8_t src0RepeatStride,  \
        uint8_t src1RepeatStride
#define DAVSIM_REDUCE_STEPS int64_t repeat, int64_t dstRepeatStride, int64_t srcBlockStride, int64_t srcRepeatStride
#define DAVSIM_RAW_REDUCE(op, span, order, lanes, ...)                                                                 \
    davsim::ascendc::reduce_call(AscendC::ReduceType::op, davsim::ReduceSpan::span, DAVSIM_ACCEPTED(Reduce##span, T),  \
                                 lanes, davsim::ascendc::in_ub(dst), davsim::ascendc::in_ub(src), {__VA_ARGS__},       \
                                 static_cast<AscendC::ReduceOrder>(order))

#define DAVSIM_REDUCE(op, span, order)                                                                                 \
    DAVSIM_RAW_REDUCE(op, span, order, DAVSIM_RAW_REPEATS, dstRepeatStride, srcBlockStride, srcRepeatStride)
#define DAVSIM_UNARY(Op, name, ...)                                                                                    \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void name(__ubuf__ T* dst, __ubuf__ const T* src, DAVSIM_UNARY_STEPS) {                              \
        davsim::ascendc::vector_call(DAVSIM_RAW_OP(Op, T, T), DAVSIM_RAW_REPEATS, DAVSIM_RAW_OPERAND(dst),             \
                                     DAVSIM_RAW_OPERAND(src));                                                         \
    }
#define DAVSIM_BINARY_WITH(Op, name, ...)                                                                              \
    template <typename T, typename U>                                                                                  \
    DAVSIM_INLINE void name(__ubuf__ T* dst, __ubuf__ const U* src0, __ubuf__ const U* src1, __VA_ARGS__) {            \
        davsim::ascendc::vector_call(DAVSIM_RAW_OP(Op, T, U), DAVSIM_RAW_REPEATS, DAVSIM_RAW_OPERAND(dst),             \
                                     DAVSIM_RAW_OPERAND(src0), DAVSIM_RAW_OPERAND(src1));                              \
    }
#define DAVSIM_BINARY(Op, name, ...) DAVSIM_BINARY_WITH(Op, name, DAVSIM_BINARY_STEPS)
// The last parameter is reserved on Atlas A2.
#define DAVSIM_NARROWING(Op, name) DAVSIM_BINARY_WITH(Op, name, DAVSIM_BINARY_STEPS, bool = false)
#define DAVSIM_WITH_SCALAR(Op, name, ...)                                                                              \
    template <typename T, typename U>                                                                                  \
    DAVSIM_INLINE void name(__ubuf__ T* dst, __ubuf__ const U* src,                                                    \
                            davsim::ascendc::ScalarOf<davsim::ascendc::ScalarFor<davsim::VectorOp::Op, U>> scalar,     \
                            DAVSIM_UNARY_STEPS) {                                                                      \
        davsim::ascendc::vector_call(DAVSIM_RAW_OP(Op, T, U), DAVSIM_RAW_REPEATS, DAVSIM_RAW_OPERAND(dst),             \
                                     DAVSIM_RAW_OPERAND(src), {}, davsim::bits_of_value(scalar));                      \
    }
#define DAVSIM_REDUCTION(op, span, name, ...)                                                                          \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void name(__ubuf__ T* dst, __ubuf__ const T* src, DAVSIM_REDUCE_STEPS) {                             \
        DAVSIM_REDUCE(op, span, ONLY_VALUE);                                                                           \
    }
#define DAVSIM_EXTREMUM(op, name)                                                                                      \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void name(__ubuf__ T* dst, __ubuf__ const T* src, DAVSIM_REDUCE_STEPS, Order_t order) {              \
        DAVSIM_REDUCE(op, Repeat, order);                                                                              \
    }
// Templates, so that a program pays only for those that it calls.
#define DAVSIM_CONVERT(From, To, MODE, name, ...)                                                                      \
    template <typename T, typename U>                                                                                  \
    DAVSIM_INLINE void name(__ubuf__ T* dst, __ubuf__ U* src, DAVSIM_UNARY_STEPS) {                                    \
        davsim::ascendc::cast_call(davsim::DataType::To, davsim::DataType::From, AscendC::RoundMode::CAST_##MODE,      \
                                   DAVSIM_RAW_REPEATS, DAVSIM_RAW_OPERAND(dst), DAVSIM_RAW_OPERAND(src));              \
    }
#define DAVSIM_DEQUANTIZE(by_lane, upper_half, name, ...)                                                              \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void name(__ubuf__ T* dst, __ubuf__ const int16_t* src, DAVSIM_UNARY_STEPS) {                        \
        davsim::ascendc::vector_call(davsim::ascendc::dequantization<T, int16_t>(by_lane, upper_half),                 \
                                     DAVSIM_RAW_REPEATS, DAVSIM_RAW_OPERAND(dst), DAVSIM_RAW_OPERAND(src));            \
    }
// Into the compare register, into UB, and into UB against a scalar.
#define DAVSIM_COMPARE(MODE, suffix)                                                                                   \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void vcmp_##suffix(__ubuf__ const T* src0, __ubuf__ const T* src1, DAVSIM_BINARY_STEPS) {            \
        davsim::ascendc::compare_to_register_call(AscendC::CMPMODE::MODE, DAVSIM_ACCEPTED(Compare, T),                 \
                                                  DAVSIM_RAW_REPEATS, DAVSIM_RAW_OPERAND(src0),                        \
                                                  DAVSIM_RAW_OPERAND(src1));                                           \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void vcmpv_##suffix(__ubuf__ void* dst, __ubuf__ const T* src0, __ubuf__ const T* src1,              \
                                      DAVSIM_BINARY_STEPS) {                                                           \
        davsim::ascendc::compare_call(AscendC::CMPMODE::MODE, DAVSIM_ACCEPTED(Compare, T), DAVSIM_RAW_REPEATS,         \
                                      davsim::ascendc::in_ub(dst), DAVSIM_RAW_OPERAND(src0),                           \
                                      {DAVSIM_RAW_OPERAND(src1)});                                                     \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void vcmpvs_##suffix(__ubuf__ void* dst, __ubuf__ const T* src, davsim::ascendc::ScalarOf<T> scalar, \
                                       int64_t repeat, uint16_t /*dstBlockStride*/, uint16_t srcBlockStride,           \
                                       uint16_t /*dstRepeatStride*/, uint16_t srcRepeatStride) {                       \
        davsim::ascendc::compare_call(AscendC::CMPMODE::MODE, DAVSIM_ACCEPTED(Compare, T), DAVSIM_RAW_REPEATS,         \
                                      davsim::ascendc::in_ub(dst), DAVSIM_RAW_OPERAND(src),                            \
                                      davsim::ascendc::scalar_source(scalar));                                         \
    }
#define DAVSIM_SCATTER(bits)                                                                                           \
    DAVSIM_INLINE void scatter_vnchwconv_b##bits(ub_addr8_t dst, ub_addr8_t src, int64_t repeat, uint16_t dstStride,   \
                                                 uint16_t srcStride, bool dstHighHalf = false,                         \
                                                 bool srcHighHalf = false) {                                           \
        davsim::ascendc::transpose_registers(davsim::DataType::U##bits, dst, src,                                      \
                                             {dstHighHalf, srcHighHalf, repeat, dstStride, srcStride});                \
    }

// clang-format off
DAVSIM_UNARY_ROWS(DAVSIM_UNARY) DAVSIM_UNARY(Copy, vcopy, )
DAVSIM_BINARY_ROWS(DAVSIM_BINARY) DAVSIM_BINARY(MulAddDst, vmla, ) DAVSIM_BINARY(AddDeqRelu, vadddeqrelu, )
DAVSIM_WITH_SCALAR_ROWS(DAVSIM_WITH_SCALAR) DAVSIM_WITH_SCALAR(Axpy, vaxpy, )
DAVSIM_REDUCTION_ROWS(DAVSIM_REDUCTION) DAVSIM_EXTREMUM(MAX, vcmax) DAVSIM_EXTREMUM(MIN, vcmin)
DAVSIM_CONVERSION_ROWS(DAVSIM_CONVERT) DAVSIM_DEQUANTIZATION_ROWS(DAVSIM_DEQUANTIZE)
DAVSIM_COMPARISON_ROWS(DAVSIM_COMPARE)
DAVSIM_SCATTER(8) DAVSIM_SCATTER(16) DAVSIM_SCATTER(32)

DAVSIM_NARROWING(AddReluCast, vaddreluconv_f322f16) DAVSIM_NARROWING(SubReluCast, vsubreluconv_f322f16)
DAVSIM_NARROWING(AddReluCast, vaddreluconv_f162s8) DAVSIM_NARROWING(SubReluCast, vsubreluconv_f162s8)
DAVSIM_NARROWING(AddReluCast, vaddreluconv_s162s8) DAVSIM_NARROWING(SubReluCast, vsubreluconv_s162s8)
DAVSIM_NARROWING(MulCast, vmulconv_f162s8) DAVSIM_NARROWING(MulCast, vmulconv_f162u8)

template <typename T>
DAVSIM_INLINE void vcadd(__ubuf__ T* dst, __ubuf__ const T* src, DAVSIM_REDUCE_STEPS, bool toAccumulator) {
    if (toAccumulator) {
        davsim::unsupported("vcadd into the accumulator", "call ReduceSum and GetAccVal");
    }
    DAVSIM_REDUCE(SUM, Repeat, ONLY_VALUE);
}
// clang-format on

template <typename T>
DAVSIM_INLINE void vshr(__ubuf__ T* dst, __ubuf__ const T* src, uint32_t bits, DAVSIM_UNARY_STEPS, bool rounds) {
    const auto op = rounds ? davsim::VectorOp::ShiftRightRound : davsim::VectorOp::ShiftRight;
    davsim::ascendc::vector_call({op, DAVSIM_ACCEPTED(ShiftRight, T)}, DAVSIM_RAW_REPEATS, DAVSIM_RAW_OPERAND(dst),
                                 DAVSIM_RAW_OPERAND(src), {}, bits);
}

template <typename T>
DAVSIM_INLINE void vector_dup(__ubuf__ T* dst, davsim::ascendc::ScalarOf<T> scalar, int64_t repeat,
                              uint16_t dstBlockStride, uint16_t /*srcBlockStride*/, uint16_t dstRepeatStride,
                              uint16_t /*srcRepeatStride*/) {
    davsim::ascendc::vector_call(DAVSIM_RAW_OP(Duplicate, T, T), DAVSIM_RAW_REPEATS, DAVSIM_RAW_OPERAND(dst), {}, {},
                                 davsim::bits_of_value(scalar));
}

/// `mode` is a SELMODE, or another library's type with the same values. In the mode with a scalar, `src1` is the bits.
template <typename T, typename Mode = uint8_t>
DAVSIM_INLINE void vsel(__ubuf__ T* dst, __ubuf__ const T* src0, __ubuf__ const void* src1, DAVSIM_BINARY_STEPS,
                        Mode mode = {}) {
    davsim::ascendc::select_by_register_call(static_cast<AscendC::SELMODE>(mode), DAVSIM_ACCEPTED(Select, T),
                                             DAVSIM_RAW_REPEATS, DAVSIM_RAW_OPERAND(dst), DAVSIM_RAW_OPERAND(src0),
                                             DAVSIM_RAW_OPERAND(src1));
}
DAVSIM_INLINE void set_cmpmask(__ubuf__ const void* src) { davsim::load_compare_register(davsim::ascendc::in_ub(src)); }
DAVSIM_INLINE void get_cmpmask(__ubuf__ void* dst) { davsim::store_compare_register(davsim::ascendc::in_ub(dst)); }

/// GatherMask. Pattern 0 takes the bits from `src1`.
template <typename T, typename Pattern>
DAVSIM_INLINE void vreducev2(__ubuf__ T* dst, __ubuf__ const T* src0, __ubuf__ const void* src1, int64_t repeat,
                             uint8_t src0BlockStride, Pattern pattern, uint16_t src0RepeatStride,
                             uint8_t src1RepeatStride) {
    davsim::ascendc::pack_under_mask(davsim::ascendc::element_type<T>(), static_cast<uint8_t>(pattern),
                                     davsim::ascendc::in_ub(dst), davsim::ascendc::in_ub(src0),
                                     davsim::ascendc::in_ub(src1),
                                     {src0BlockStride, repeat, src0RepeatStride, src1RepeatStride});
}
template <typename T>
DAVSIM_INLINE void vreduce(__ubuf__ T* dst, __ubuf__ const T* src0, __ubuf__ const void* src1, DAVSIM_BINARY_STEPS) {
    vreducev2(dst, src0, src1, repeat, src0BlockStride, 0, src0RepeatStride, src1RepeatStride);
}
DAVSIM_INLINE int64_t get_rsvd_cnt() { return static_cast<int64_t>(davsim::read_kept_register()); }

template <typename T>
DAVSIM_INLINE void vgather(__ubuf__ T* dst, __ubuf__ const uint32_t* offsets, uint32_t base, uint16_t dstRepeatStride,
                           int64_t repeat) {
    davsim::ascendc::gather_call(davsim::ascendc::element_type<T>(), DAVSIM_RAW_REPEATS,
                                 {davsim::ascendc::in_ub(dst), {1, dstRepeatStride}}, davsim::ub(base),
                                 davsim::ascendc::in_ub(offsets));
}
/// A block stride of 0 counts as 1.
DAVSIM_INLINE void vgatherb(__ubuf__ void* dst, __ubuf__ const uint32_t* offsets, uint32_t base,
                            uint16_t dstRepeatStride, uint8_t blockStride, int64_t repeat) {
    const uint16_t dstBlockStride = blockStride == 0 ? 1 : blockStride;
    davsim::gather_blocks(davsim::narrow<uint8_t>(repeat, "repeat"), DAVSIM_RAW_OPERAND(dst), davsim::ub(base),
                          davsim::ascendc::in_ub(offsets));
}

template <typename T>
DAVSIM_INLINE void vbrcb(__ubuf__ T* dst, __ubuf__ const T* src, uint16_t dstBlockStride, uint16_t dstRepeatStride,
                         int64_t repeat) {
    davsim::ascendc::brcb_call(DAVSIM_ACCEPTED(Brcb, T), davsim::narrow<uint8_t>(repeat, "repeat"),
                               DAVSIM_RAW_OPERAND(dst), davsim::ascendc::in_ub(src));
}

template <typename T>
DAVSIM_INLINE void vtranspose(__ubuf__ T* dst, __ubuf__ const T* src) {
    davsim::transpose(DAVSIM_ACCEPTED(TransposeSquare, T), davsim::ascendc::in_ub(dst), davsim::ascendc::in_ub(src));
}

DAVSIM_INLINE void set_va_reg_sb(ub_addr8_t which, const uint64_t addresses[]) {
    davsim::ascendc::set_address_register(which, addresses);
}

template <typename T>
DAVSIM_INLINE void vbitsort(__ubuf__ T* dst, __ubuf__ const T* scores, __ubuf__ const uint32_t* indices,
                            int64_t repeat) {
    davsim::sort32(DAVSIM_ACCEPTED(Sort32, T), davsim::narrow<uint8_t>(repeat, "repeat"), davsim::ascendc::in_ub(dst),
                   davsim::ascendc::in_ub(scores), davsim::ascendc::in_ub(indices));
}

/// `lists` need hold only those that `validBit` names.
template <typename T>
DAVSIM_INLINE void vmrgsort4(__ubuf__ T* dst, __ubuf__ T* const lists[], int64_t repeat, uint16_t length0,
                             uint16_t length1, uint16_t length2, uint16_t length3, bool stopsAtEmpty,
                             uint8_t validBit) {
    const uint16_t lengths[] = {length0, length1, length2, length3};
    davsim::Address starts[AscendC::MRG_SORT_ELEMENT_LEN];
    for (unsigned i = 0; i < AscendC::MRG_SORT_ELEMENT_LEN; ++i) {
        starts[i] = davsim::ascendc::in_ub(lists[(validBit >> i & 1) != 0 ? i : 0]);
    }
    davsim::ascendc::merge_call(DAVSIM_ACCEPTED(MrgSort, T), davsim::ascendc::in_ub(dst), starts,
                                {lengths, stopsAtEmpty, validBit, repeat});
}
template <typename T>
DAVSIM_INLINE void vmrgsort4(__ubuf__ T* dst, __ubuf__ T* const lists[], uint64_t lengths, uint64_t config) {
    using davsim::ascendc::bit_field;
    vmrgsort4(dst, lists, bit_field(config, 0, 8), bit_field(lengths, 0, 16), bit_field(lengths, 16, 16),
              bit_field(lengths, 32, 16), bit_field(lengths, 48, 16), bit_field(config, 12, 1) != 0,
              bit_field(config, 8, 4));
}
DAVSIM_INLINE int64_t get_vms4_sr() { return static_cast<int64_t>(davsim::read_merged_register()); }

DAVSIM_INLINE void set_mask_count() { AscendC::SetMaskCount(); }
DAVSIM_INLINE void set_mask_norm() { AscendC::SetMaskNorm(); }
DAVSIM_INLINE void set_vector_mask(uint64_t high, uint64_t low) { davsim::ascendc::set_mask_words(high, low); }

/// An integer is the register's bits.
template <typename T>
DAVSIM_INLINE void set_deqscale(T scale) {
    if constexpr (std::is_integral_v<T>) {
        davsim::ascendc::set_deq_scale(scale);
    } else {
        AscendC::SetDeqScale(static_cast<half>(scale));
    }
}

DAVSIM_INLINE int64_t get_acc_val() { return AscendC::GetAccVal(); }
/// The value is in the low word, and its index in the high one.
DAVSIM_INLINE int64_t get_max_min_cnt() {
    const davsim::Extremum winner = davsim::read_extremum_register();
    return static_cast<int64_t>(uint64_t{winner.index} << 32U | winner.bits);
}

#undef DAVSIM_REDUCE
#undef DAVSIM_UNARY
#undef DAVSIM_BINARY_WITH
#undef DAVSIM_BINARY
#undef DAVSIM_NARROWING
#undef DAVSIM_WITH_SCALAR
#undef DAVSIM_REDUCTION
#undef DAVSIM_EXTREMUM
#undef DAVSIM_CONVERT
#undef DAVSIM_DEQUANTIZE
#undef DAVSIM_COMPARE
#undef DAVSIM_SCATTER
