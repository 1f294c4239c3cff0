// The compiler's own Vector intrinsics, which some kernels call directly. They take pointers into UB, and run under
// whatever mask the core has.
#pragma once

#include "ascendc/cce_copy.h"
#include "ascendc/vector_cast.h"
#include "ascendc/vector_rearrange.h"
#include "ascendc/vector_reduce.h"

enum Order_t : uint8_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };
/// Each of these registers holds the addresses of 8 blocks.
enum ub_addr8_t : uint8_t { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };

namespace davsim::ascendc {

DAVSIM_EXPORT_AS(Vector) void set_address_register(ub_addr8_t which, const uint64_t* addresses);
/// Each side is the register named and the next.
DAVSIM_EXPORT_AS(Vector)
void transpose_registers(DataType type, ub_addr8_t d, ub_addr8_t a, uint8_t repeats, uint16_t d_stride,
                         uint16_t a_stride);

} // namespace davsim::ascendc

// Pieces of the families below. They use the families' own parameter names.
#define DAVSIM_UB(pointer) davsim::ascendc::address_in(davsim::Memory::Ub, pointer)
#define DAVSIM_OPERAND(name) davsim::Strided(DAVSIM_UB(name), {name##BlockStride, name##RepeatStride})
#define DAVSIM_REPEATS davsim::ascendc::masked(AscendC::MASK_PLACEHOLDER, repeat, false)
#define DAVSIM_OP(Op, To, From)                                                                                        \
    {davsim::VectorOp::Op, DAVSIM_ACCEPTED_FROM(Op, To, From), davsim::type_of<From>}, DAVSIM_REPEATS
#define DAVSIM_UNARY_STEPS                                                                                             \
    int64_t repeat, uint16_t dstBlockStride, uint16_t srcBlockStride, uint16_t dstRepeatStride, uint16_t srcRepeatStride
#define DAVSIM_REDUCE_STEPS int64_t repeat, int64_t dstRepeatStride, int64_t srcBlockStride, int64_t srcRepeatStride
#define DAVSIM_REDUCE(op, span, order)                                                                                 \
    davsim::ascendc::reduce_call(AscendC::ReduceType::op, davsim::ReduceSpan::span, DAVSIM_ACCEPTED(Reduce##span, T),  \
                                 DAVSIM_REPEATS, DAVSIM_UB(dst), DAVSIM_UB(src),                                       \
                                 {dstRepeatStride, srcBlockStride, srcRepeatStride},                                   \
                                 static_cast<AscendC::ReduceOrder>(order))

#define DAVSIM_UNARY(name, Op)                                                                                         \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void name(__ubuf__ T* dst, __ubuf__ const T* src, DAVSIM_UNARY_STEPS) {                              \
        davsim::ascendc::vector_call(DAVSIM_OP(Op, T, T), DAVSIM_OPERAND(dst), DAVSIM_OPERAND(src));                   \
    }
#define DAVSIM_BINARY(name, Op)                                                                                        \
    template <typename T, typename U>                                                                                  \
    DAVSIM_INLINE void name(__ubuf__ T* dst, __ubuf__ const U* src0, __ubuf__ const U* src1, int64_t repeat,           \
                            uint8_t dstBlockStride, uint8_t src0BlockStride, uint8_t src1BlockStride,                  \
                            uint8_t dstRepeatStride, uint8_t src0RepeatStride, uint8_t src1RepeatStride) {             \
        davsim::ascendc::vector_call(DAVSIM_OP(Op, T, U), DAVSIM_OPERAND(dst), DAVSIM_OPERAND(src0),                   \
                                     DAVSIM_OPERAND(src1));                                                            \
    }
#define DAVSIM_WITH_SCALAR(name, Op)                                                                                   \
    template <typename T, typename U>                                                                                  \
    DAVSIM_INLINE void name(__ubuf__ T* dst, __ubuf__ const U* src, davsim::ascendc::ScalarOf<U> scalar,               \
                            DAVSIM_UNARY_STEPS) {                                                                      \
        davsim::ascendc::vector_call(DAVSIM_OP(Op, T, U), DAVSIM_OPERAND(dst), DAVSIM_OPERAND(src), {},                \
                                     davsim::bits_of_value(scalar));                                                   \
    }
#define DAVSIM_REDUCTION(name, op, span)                                                                               \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void name(__ubuf__ T* dst, __ubuf__ const T* src, DAVSIM_REDUCE_STEPS) {                             \
        DAVSIM_REDUCE(op, span, ONLY_VALUE);                                                                           \
    }
#define DAVSIM_EXTREMUM(name, op)                                                                                      \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void name(__ubuf__ T* dst, __ubuf__ const T* src, DAVSIM_REDUCE_STEPS, Order_t order) {              \
        DAVSIM_REDUCE(op, Repeat, order);                                                                              \
    }
#define DAVSIM_CONVERT(name, From, To, MODE)                                                                           \
    DAVSIM_INLINE void vconv_##name(__ubuf__ void* dst, __ubuf__ const void* src, DAVSIM_UNARY_STEPS) {                \
        davsim::ascendc::cast_call(davsim::DataType::To, davsim::DataType::From, AscendC::RoundMode::CAST_##MODE,      \
                                   DAVSIM_REPEATS, DAVSIM_OPERAND(dst), DAVSIM_OPERAND(src));                          \
    }
// A last letter names the rounding.
#define DAVSIM_ROUNDED(name, From, To)                                                                                 \
    DAVSIM_CONVERT(name##r, From, To, RINT)                                                                            \
    DAVSIM_CONVERT(name##f, From, To, FLOOR)                                                                           \
    DAVSIM_CONVERT(name##c, From, To, CEIL)                                                                            \
    DAVSIM_CONVERT(name##a, From, To, ROUND)                                                                           \
    DAVSIM_CONVERT(name##z, From, To, TRUNC)
#define DAVSIM_PLAIN(name, From, To) DAVSIM_CONVERT(name, From, To, NONE)
#define DAVSIM_SCATTER(name, Type)                                                                                     \
    DAVSIM_INLINE void name(ub_addr8_t dst, ub_addr8_t src, int64_t repeat, uint16_t dstStride, uint16_t srcStride) {  \
        davsim::ascendc::transpose_registers(davsim::DataType::Type, dst, src,                                         \
                                             davsim::narrow<uint8_t>(repeat, "repeat"), dstStride, srcStride);         \
    }

// clang-format off
DAVSIM_UNARY(vexp, Exp) DAVSIM_UNARY(vln, Ln) DAVSIM_UNARY(vabs, Abs) DAVSIM_UNARY(vsqrt, Sqrt)
DAVSIM_UNARY(vrsqrt, Rsqrt) DAVSIM_UNARY(vrec, Reciprocal) DAVSIM_UNARY(vrelu, Relu) DAVSIM_UNARY(vnot, Not)

DAVSIM_BINARY(vadd, Add) DAVSIM_BINARY(vsub, Sub) DAVSIM_BINARY(vmul, Mul) DAVSIM_BINARY(vdiv, Div)
DAVSIM_BINARY(vmax, Max) DAVSIM_BINARY(vmin, Min) DAVSIM_BINARY(vand, And) DAVSIM_BINARY(vor, Or)
DAVSIM_BINARY(vmla, MulAddDst) DAVSIM_BINARY(vmadd, FusedMulAdd)

DAVSIM_WITH_SCALAR(vadds, Adds) DAVSIM_WITH_SCALAR(vmuls, Muls) DAVSIM_WITH_SCALAR(vmaxs, Maxs)
DAVSIM_WITH_SCALAR(vmins, Mins) DAVSIM_WITH_SCALAR(vlrelu, LeakyRelu) DAVSIM_WITH_SCALAR(vaxpy, Axpy)

DAVSIM_REDUCTION(vcgadd, SUM, Block) DAVSIM_REDUCTION(vcgmax, MAX, Block) DAVSIM_REDUCTION(vcgmin, MIN, Block)
DAVSIM_REDUCTION(vcpadd, SUM, Pair) DAVSIM_EXTREMUM(vcmax, MAX) DAVSIM_EXTREMUM(vcmin, MIN)

DAVSIM_PLAIN(f162f32, F16, F32) DAVSIM_PLAIN(bf162f32, Bf16, F32) DAVSIM_PLAIN(s162f32, I16, F32)
DAVSIM_PLAIN(s82f16, I8, F16) DAVSIM_PLAIN(u82f16, U8, F16) DAVSIM_PLAIN(s42f16, I4, F16)
DAVSIM_PLAIN(f322f16, F32, F16) DAVSIM_ROUNDED(f322f16, F32, F16) DAVSIM_CONVERT(f322f16o, F32, F16, ODD)
DAVSIM_PLAIN(f162s8, F16, I8) DAVSIM_ROUNDED(f162s8, F16, I8) DAVSIM_PLAIN(f162u8, F16, U8) DAVSIM_ROUNDED(f162u8, F16, U8)
DAVSIM_PLAIN(s322f32, I32, F32) DAVSIM_ROUNDED(s322f32, I32, F32) DAVSIM_PLAIN(s162f16, I16, F16)
DAVSIM_ROUNDED(f322bf16, F32, Bf16) DAVSIM_ROUNDED(f322f32, F32, F32) DAVSIM_ROUNDED(f322s32, F32, I32)
DAVSIM_ROUNDED(f162s16, F16, I16) DAVSIM_ROUNDED(f162s32, F16, I32)

DAVSIM_SCATTER(scatter_vnchwconv_b16, U16) DAVSIM_SCATTER(scatter_vnchwconv_b32, U32)

template <typename T>
DAVSIM_INLINE void vcadd(__ubuf__ T* dst, __ubuf__ const T* src, DAVSIM_REDUCE_STEPS, bool toAccumulator) {
    if (toAccumulator) {
        davsim::unsupported("vcadd into the accumulator", "call ReduceSum and GetAccVal");
    }
    DAVSIM_REDUCE(SUM, Repeat, ONLY_VALUE);
}
// clang-format on

template <typename T>
DAVSIM_INLINE void vector_dup(__ubuf__ T* dst, davsim::ascendc::ScalarOf<T> scalar, int64_t repeat,
                              uint16_t dstBlockStride, uint16_t /*srcBlockStride*/, uint16_t dstRepeatStride,
                              uint16_t /*srcRepeatStride*/) {
    davsim::ascendc::vector_call(DAVSIM_OP(Duplicate, T, T), DAVSIM_OPERAND(dst), {}, {},
                                 davsim::bits_of_value(scalar));
}

template <typename T>
DAVSIM_INLINE void vbrcb(__ubuf__ T* dst, __ubuf__ const T* src, uint16_t dstBlockStride, uint16_t dstRepeatStride,
                         int64_t repeat) {
    davsim::ascendc::brcb_call(DAVSIM_ACCEPTED(Brcb, T), davsim::narrow<uint8_t>(repeat, "repeat"), DAVSIM_OPERAND(dst),
                               DAVSIM_UB(src));
}

template <typename T>
DAVSIM_INLINE void vtranspose(__ubuf__ T* dst, __ubuf__ const T* src) {
    davsim::transpose(DAVSIM_ACCEPTED(TransposeSquare, T), DAVSIM_UB(dst), DAVSIM_UB(src));
}

DAVSIM_INLINE void set_va_reg_sb(ub_addr8_t which, const uint64_t addresses[]) {
    davsim::ascendc::set_address_register(which, addresses);
}

DAVSIM_INLINE void set_mask_count() { AscendC::SetMaskCount(); }
DAVSIM_INLINE void set_mask_norm() { AscendC::SetMaskNorm(); }
DAVSIM_INLINE void set_vector_mask(uint64_t high, uint64_t low) { davsim::ascendc::set_mask_words(high, low); }
DAVSIM_INLINE void set_deqscale(half scale) { AscendC::SetDeqScale(scale); }

DAVSIM_INLINE int64_t get_acc_val() { return AscendC::GetAccVal(); }
/// The value is in the low word, and its index in the high one.
DAVSIM_INLINE int64_t get_max_min_cnt() {
    const davsim::Extremum winner = davsim::read_extremum_register();
    return static_cast<int64_t>(uint64_t{winner.index} << 32U | winner.bits);
}

#undef DAVSIM_UB
#undef DAVSIM_OPERAND
#undef DAVSIM_REPEATS
#undef DAVSIM_OP
#undef DAVSIM_UNARY_STEPS
#undef DAVSIM_REDUCE_STEPS
#undef DAVSIM_REDUCE
#undef DAVSIM_UNARY
#undef DAVSIM_BINARY
#undef DAVSIM_WITH_SCALAR
#undef DAVSIM_REDUCTION
#undef DAVSIM_EXTREMUM
#undef DAVSIM_CONVERT
#undef DAVSIM_ROUNDED
#undef DAVSIM_PLAIN
#undef DAVSIM_SCATTER
