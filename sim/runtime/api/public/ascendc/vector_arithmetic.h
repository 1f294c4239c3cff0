// Element-wise arithmetic, logic and fills. Each call takes a count, or else a mask, repeats and strides. A macro
// defines the overloads of each family, such as the binary operations, and the rows of instruction_table.h name its
// members. All of them end in `vector_call`.
#pragma once

#include "ascendc/instruction_table.h"
#include "ascendc/vector_mask.h"

namespace davsim::ascendc {

/// The type that a call with a count computes on. On Atlas A2, And and Or take tensors of any type, but their count is
/// always of 16-bit elements.
template <VectorOp Op, typename T>
using CountedAs =
    std::conditional_t<DAVSIM_BEFORE_950(Op == VectorOp::And || Op == VectorOp::Or ||) false, uint16_t, T>;

} // namespace davsim::ascendc

// Pieces of the overloads below. They use the overloads' own parameter names.
#define DAVSIM_COUNTED(Op, T) decltype(davsim::ascendc::CountedAs<davsim::VectorOp::Op, T>())
#define DAVSIM_OP(Op, To, From) {davsim::VectorOp::Op, DAVSIM_ACCEPTED_FROM(Op, To, From), davsim::type_of<From>}
#define DAVSIM_MASK_PARAMETERS(Params) davsim::ascendc::Mask mask, int64_t repeatTime, const Params &params
#define DAVSIM_MASKED davsim::ascendc::masked(mask, repeatTime, isSetMask)
#define DAVSIM_STRIDED(tensor)                                                                                         \
    davsim::Strided(tensor.davsim_address(), {params.tensor##BlkStride, params.tensor##RepStride})

// The usual overload takes a wide repeat count, so that an overflow of its 8 bits is reported. But kernels also pass
// these functions as template arguments, which needs the vendor's exact signature. This marks a further overload that
// has that signature, and is chosen only where the mask and the repeat count have exactly its types.
#define DAVSIM_IF_EXACT                                                                                                \
    typename M, typename R, std::enable_if_t<std::is_same_v<void(M, R), void(uint64_t, uint8_t)>, int> = 0

// In each family, the last arguments are the template parameters for the types, and U is the type of the sources.
#define DAVSIM_UNARY(Op, ...)                                                                                          \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void Op(const LocalTensor<T>& dst, const LocalTensor<T>& src, const int32_t& count) {                \
        davsim::ascendc::vector_call(DAVSIM_OP(Op, T, T), davsim::ascendc::counted(count), dst.davsim_address(),       \
                                     src.davsim_address());                                                            \
    }                                                                                                                  \
    template <typename T, bool isSetMask = true>                                                                       \
    DAVSIM_INLINE void Op(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                        \
                          DAVSIM_MASK_PARAMETERS(UnaryRepeatParams)) {                                                 \
        davsim::ascendc::vector_call(DAVSIM_OP(Op, T, T), DAVSIM_MASKED, DAVSIM_STRIDED(dst), DAVSIM_STRIDED(src));    \
    }                                                                                                                  \
    template <typename T, bool isSetMask = true, DAVSIM_IF_EXACT>                                                      \
    DAVSIM_INLINE void Op(const LocalTensor<T>& dst, const LocalTensor<T>& src, M mask, R repeatTime,                  \
                          const UnaryRepeatParams& params) {                                                           \
        Op<T, isSetMask>(dst, src, mask, int64_t{repeatTime}, params);                                                 \
    }

#define DAVSIM_NAMED_BINARY(Name, Op, U, ...)                                                                          \
    template <__VA_ARGS__>                                                                                             \
    DAVSIM_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,         \
                            const int32_t& count) {                                                                    \
        davsim::ascendc::vector_call(DAVSIM_OP(Op, DAVSIM_COUNTED(Op, T), DAVSIM_COUNTED(Op, U)),                      \
                                     davsim::ascendc::counted(count), dst.davsim_address(), src0.davsim_address(),     \
                                     src1.davsim_address());                                                           \
    }                                                                                                                  \
    template <__VA_ARGS__, bool isSetMask = true>                                                                      \
    DAVSIM_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,         \
                            DAVSIM_MASK_PARAMETERS(BinaryRepeatParams)) {                                              \
        davsim::ascendc::vector_call(DAVSIM_OP(Op, T, U), DAVSIM_MASKED, DAVSIM_STRIDED(dst), DAVSIM_STRIDED(src0),    \
                                     DAVSIM_STRIDED(src1));                                                            \
    }
#define DAVSIM_BINARY(Op, ...)                                                                                         \
    DAVSIM_NAMED_BINARY(Op, Op, T, typename T)                                                                         \
    template <typename T, bool isSetMask = true, DAVSIM_IF_EXACT>                                                      \
    DAVSIM_INLINE void Op(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, M mask,   \
                          R repeatTime, const BinaryRepeatParams& params) {                                            \
        Op<T, isSetMask>(dst, src0, src1, mask, int64_t{repeatTime}, params);                                          \
    }
#define DAVSIM_MIXED_BINARY(Op) DAVSIM_NAMED_BINARY(Op, Op, U, typename T, typename U)

#define DAVSIM_WITH_SCALAR_FROM(Op, U, ...)                                                                            \
    template <__VA_ARGS__, bool isSetMask = true>                                                                      \
    DAVSIM_INLINE void Op(const LocalTensor<T>& dst, const LocalTensor<U>& src,                                        \
                          const davsim::ascendc::ScalarOf<U>& scalar, const int32_t& count) {                          \
        davsim::ascendc::vector_call(DAVSIM_OP(Op, T, U), davsim::ascendc::counted(count, isSetMask),                  \
                                     dst.davsim_address(), src.davsim_address(), {}, davsim::bits_of_value(scalar));   \
    }                                                                                                                  \
    template <__VA_ARGS__, bool isSetMask = true>                                                                      \
    DAVSIM_INLINE void Op(const LocalTensor<T>& dst, const LocalTensor<U>& src,                                        \
                          const davsim::ascendc::ScalarOf<U>& scalar, DAVSIM_MASK_PARAMETERS(UnaryRepeatParams)) {     \
        davsim::ascendc::vector_call(DAVSIM_OP(Op, T, U), DAVSIM_MASKED, DAVSIM_STRIDED(dst), DAVSIM_STRIDED(src), {}, \
                                     davsim::bits_of_value(scalar));                                                   \
    }
// The second pair is for a caller who also names the scalar's type: Adds<half, half>.
#define DAVSIM_WITH_SCALAR(Op, ...)                                                                                    \
    DAVSIM_WITH_SCALAR_FROM(Op, T, typename T)                                                                         \
    DAVSIM_WITH_SCALAR_FROM(Op, T, typename T, typename Scalar)

namespace AscendC {

// clang-format off
DAVSIM_UNARY_ROWS(DAVSIM_UNARY) DAVSIM_BINARY_ROWS(DAVSIM_BINARY) DAVSIM_WITH_SCALAR_ROWS(DAVSIM_WITH_SCALAR)

DAVSIM_MIXED_BINARY(MulAddDst) DAVSIM_MIXED_BINARY(AddReluCast) DAVSIM_MIXED_BINARY(SubReluCast)
DAVSIM_MIXED_BINARY(MulCast) DAVSIM_MIXED_BINARY(AddDeqRelu)

DAVSIM_WITH_SCALAR_FROM(Axpy, U, typename T, typename U)

/// The older name of MulAddRelu.
DAVSIM_NAMED_BINARY(FusedMulAddRelu, MulAddRelu, T, typename T)

template <bool isSetMask>
DAVSIM_INLINE void AddDeqRelu(const LocalTensor<half>& dst, const LocalTensor<int32_t>& src0,
                              const LocalTensor<int32_t>& src1, DAVSIM_MASK_PARAMETERS(BinaryRepeatParams)) {
    davsim::ascendc::vector_call(DAVSIM_OP(AddDeqRelu, half, int32_t), DAVSIM_MASKED, DAVSIM_STRIDED(dst),
                                 DAVSIM_STRIDED(src0), DAVSIM_STRIDED(src1));
}
// clang-format on

template <typename T, bool isSetMask = true>
DAVSIM_INLINE void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                              const davsim::ascendc::ScalarOf<T>& scalar, DAVSIM_MASK_PARAMETERS(UnaryRepeatParams),
                              bool roundEn) {
    const auto op = roundEn ? davsim::VectorOp::ShiftRightRound : davsim::VectorOp::ShiftRight;
    davsim::ascendc::vector_call({op, DAVSIM_ACCEPTED(ShiftRight, T)}, DAVSIM_MASKED, DAVSIM_STRIDED(dst),
                                 DAVSIM_STRIDED(src), {}, davsim::bits_of_value(scalar));
}
template <typename T, typename Scalar, bool isSetMask = true>
DAVSIM_INLINE void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                              const davsim::ascendc::ScalarOf<T>& scalar, DAVSIM_MASK_PARAMETERS(UnaryRepeatParams),
                              bool roundEn) {
    ShiftRight<T, isSetMask>(dst, src, scalar, mask, repeatTime, params, roundEn);
}

/// In counter mode the mask counts the elements of each repeat, and the repeats still apply.
template <typename T, bool isSetMask = true>
DAVSIM_INLINE void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                        DAVSIM_MASK_PARAMETERS(CopyRepeatParams)) {
    davsim::ascendc::vector_call(DAVSIM_OP(Copy, T, T), DAVSIM_MASKED,
                                 {dst.davsim_address(), {params.dstStride, params.dstRepeatSize}},
                                 {src.davsim_address(), {params.srcStride, params.srcRepeatSize}});
}

} // namespace AscendC

namespace davsim::ascendc {

template <typename T>
DAVSIM_INLINE Strided fill_target(const AscendC::LocalTensor<T>& dst, int64_t block_stride, int64_t repeat_stride) {
    return {dst.davsim_address(),
            {narrow<uint16_t>(block_stride, "dstBlockStride"), narrow<uint8_t>(repeat_stride, "dstRepeatStride")}};
}

/// The scalar of VectorOp::Arange: the first value in the low word, and the step in the high one.
template <typename T>
DAVSIM_INLINE constexpr uint64_t progression(T first, T step) {
    if constexpr (std::is_integral_v<T> && sizeof(T) == sizeof(int64_t)) {
        if (first != static_cast<int32_t>(first) || step != static_cast<int32_t>(step)) {
            unsupported("A progression whose first value or step needs more than 32 bits", "add the rest with Adds");
        }
    }
    return (bits_of_value(first) & UINT32_MAX) | bits_of_value(step) << 32;
}

/// `a + b`, which computes nothing until it is assigned to a tensor, and then all of that tensor.
template <VectorOp Op, typename T>
struct TensorExpression {
    Address a;
    Address b;

    DAVSIM_INLINE void davsim_assign_to(const AscendC::LocalTensor<T>& dst) const {
        using Lane = CountedAs<Op, T>;
        vector_call({Op, type_of<Lane>}, counted(dst.GetLength() / sizeof(Lane)), dst.davsim_address(), a, b);
    }
};

} // namespace davsim::ascendc

namespace AscendC {

template <typename T>
DAVSIM_INLINE void Duplicate(const LocalTensor<T>& dst, const davsim::ascendc::ScalarOf<T>& scalar,
                             const int32_t& count) {
    davsim::ascendc::vector_call(DAVSIM_OP(Duplicate, T, T), davsim::ascendc::counted(count), dst.davsim_address(), {},
                                 {}, davsim::bits_of_value(scalar));
}
template <typename T, bool isSetMask = true>
DAVSIM_INLINE void Duplicate(const LocalTensor<T>& dst, const davsim::ascendc::ScalarOf<T>& scalar,
                             davsim::ascendc::Mask mask, int64_t repeatTime, int64_t dstBlockStride,
                             int64_t dstRepeatStride) {
    davsim::ascendc::vector_call(DAVSIM_OP(Duplicate, T, T), DAVSIM_MASKED,
                                 davsim::ascendc::fill_target(dst, dstBlockStride, dstRepeatStride), {}, {},
                                 davsim::bits_of_value(scalar));
}

template <typename T>
DAVSIM_INLINE void Arange(const LocalTensor<T>& dst, davsim::ascendc::ScalarOf<T> firstValue,
                          davsim::ascendc::ScalarOf<T> diffValue, const int32_t& count) {
    davsim::ascendc::vector_call(DAVSIM_OP(Arange, T, T), davsim::ascendc::counted(count), dst.davsim_address(), {}, {},
                                 davsim::ascendc::progression(firstValue, diffValue));
}
template <typename T>
DAVSIM_INLINE void ArithProgression(const LocalTensor<T>& dst, davsim::ascendc::ScalarOf<T> firstValue,
                                    davsim::ascendc::ScalarOf<T> diffValue, const int32_t& count) {
    Arange(dst, firstValue, diffValue, count);
}

template <typename T>
DAVSIM_INLINE void CreateVecIndex(const LocalTensor<T>& dst, davsim::ascendc::ScalarOf<T> firstValue, uint32_t count) {
    davsim::ascendc::vector_call({davsim::VectorOp::Arange, DAVSIM_ACCEPTED(CreateVecIndex, T)},
                                 davsim::ascendc::counted(count), dst.davsim_address(), {}, {},
                                 davsim::ascendc::progression(firstValue, static_cast<T>(1)));
}
template <typename T>
DAVSIM_INLINE void CreateVecIndex(const LocalTensor<T>& dst, davsim::ascendc::ScalarOf<T> firstValue,
                                  davsim::ascendc::Mask mask, int64_t repeatTime, int64_t dstBlkStride,
                                  int64_t dstRepStride) {
    davsim::ascendc::vector_call({davsim::VectorOp::Arange, DAVSIM_ACCEPTED(CreateVecIndex, T)},
                                 davsim::ascendc::masked(mask, repeatTime),
                                 davsim::ascendc::fill_target(dst, dstBlkStride, dstRepStride), {}, {},
                                 davsim::ascendc::progression(firstValue, static_cast<T>(1)));
}

#define DAVSIM_OPERATOR(symbol, Op)                                                                                    \
    template <typename T>                                                                                              \
    DAVSIM_INLINE davsim::ascendc::TensorExpression<davsim::VectorOp::Op, T> operator symbol(                          \
        const LocalTensor<T>& src0, const LocalTensor<T>& src1) {                                                      \
        DAVSIM_REQUIRE(Op, DAVSIM_COUNTED(Op, T));                                                                     \
        return {src0.davsim_address(), src1.davsim_address()};                                                         \
    }

// clang-format off
DAVSIM_OPERATOR(+, Add) DAVSIM_OPERATOR(-, Sub) DAVSIM_OPERATOR(*, Mul) DAVSIM_OPERATOR(/, Div)
DAVSIM_OPERATOR(&, And) DAVSIM_OPERATOR(|, Or)

// The 950 has forms of these that take any scalar.
DAVSIM_BEFORE_950(DAVSIM_REFUSE_OTHER_SCALAR(Adds, const LocalTensor<T>&, const LocalTensor<T>&, S))
DAVSIM_BEFORE_950(DAVSIM_REFUSE_OTHER_SCALAR(Muls, const LocalTensor<T>&, const LocalTensor<T>&, S))
DAVSIM_BEFORE_950(DAVSIM_REFUSE_OTHER_SCALAR(Maxs, const LocalTensor<T>&, const LocalTensor<T>&, S))
DAVSIM_BEFORE_950(DAVSIM_REFUSE_OTHER_SCALAR(Mins, const LocalTensor<T>&, const LocalTensor<T>&, S))

DAVSIM_REFUSE_OTHER_SCALAR(LeakyRelu, const LocalTensor<T>&, const LocalTensor<T>&, S)
DAVSIM_REFUSE_OTHER_SCALAR(ShiftLeft, const LocalTensor<T>&, const LocalTensor<T>&, S)
DAVSIM_REFUSE_OTHER_SCALAR(ShiftRight, const LocalTensor<T>&, const LocalTensor<T>&, S)
DAVSIM_REFUSE_OTHER_SCALAR(Axpy, const LocalTensor<U>&, const LocalTensor<T>&, S)
DAVSIM_REFUSE_OTHER_SCALAR(Duplicate, const LocalTensor<T>&, S)
DAVSIM_REFUSE_OTHER_SCALAR(CreateVecIndex, const LocalTensor<T>&, S)
DAVSIM_REFUSE_OTHER_SCALAR(Arange, const LocalTensor<T>&, S)
DAVSIM_REFUSE_OTHER_SCALAR(ArithProgression, const LocalTensor<T>&, S)
DAVSIM_REFUSE_OTHER_SCALAR(Arange, const LocalTensor<T>&, T, S)
DAVSIM_REFUSE_OTHER_SCALAR(ArithProgression, const LocalTensor<T>&, T, S)
// clang-format on

} // namespace AscendC

#undef DAVSIM_COUNTED
#undef DAVSIM_OP
#undef DAVSIM_IF_EXACT
#undef DAVSIM_MASK_PARAMETERS
#undef DAVSIM_MASKED
#undef DAVSIM_STRIDED
#undef DAVSIM_UNARY
#undef DAVSIM_NAMED_BINARY
#undef DAVSIM_BINARY
#undef DAVSIM_MIXED_BINARY
#undef DAVSIM_WITH_SCALAR_FROM
#undef DAVSIM_WITH_SCALAR
#undef DAVSIM_OPERATOR
