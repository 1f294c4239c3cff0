// The element types that each call takes, from the vendor's manual. Any other is a compile error, as it is for the
// chip, even in a branch that never runs. So is a scalar whose type is not the tensor's. Calls with no row here, such
// as Gather and SetAtomicAdd, compile for any type: published kernels hold them in branches that they never take.
//
// Each row of the table at the end defines a struct template, which asserts that a type is in a set of one bit for each
// DataType. A call takes its DataType from that struct, through DAVSIM_ACCEPTED, and so instantiates the assertion.
#pragma once

#include "ascendc/later_types.h"
#include "ascendc/tensor.h"

namespace davsim::ascendc {

template <typename T>
constexpr unsigned type_number = static_cast<unsigned>(type_of<T>);
template <typename... Types>
constexpr unsigned type_set = (0U | ... | (1U << type_number<Types>));

/// When an assertion of this fails, the compile stage reads the type's number from the compiler's message, and puts the
/// type's name in place of the words "this type".
template <unsigned Type, unsigned Set>
constexpr bool is_accepted = (Set >> Type & 1) != 0;

template <typename T>
constexpr DataType scalar_type = type_of<T>;
template <typename T>
constexpr DataType scalar_type<Element<T>> = type_of<T>;

template <typename T, typename Scalar>
using IfOtherScalar = std::enable_if_t<(numbers::is_builtin_number<Scalar> || scalar_type<Scalar> != DataType::None) &&
                                           scalar_type<Scalar> != type_of<T>,
                                       int>;

/// The default type of a parameter whose argument is in braces or left out, so that no type can be deduced from it.
struct Braced {
    template <typename... Items>
    Braced(const Items&... /*items*/);
};

} // namespace davsim::ascendc

#define DAVSIM_TEXT_OF(...) #__VA_ARGS__
#define DAVSIM_TEXT(...) DAVSIM_TEXT_OF(__VA_ARGS__)
/// Takes the parentheses off a list: `DAVSIM_ITEMS (a, b)` is `a, b`.
#define DAVSIM_ITEMS(...) __VA_ARGS__
#if DAVSIM_ARCH == 3510
#define DAVSIM_ON_950(...) __VA_OPT__(, ) __VA_ARGS__
#define DAVSIM_BEFORE_950(...)
#else
#define DAVSIM_ON_950(...)
#define DAVSIM_BEFORE_950(...) __VA_ARGS__
#endif

/// The DataType of T, which the call must take.
#define DAVSIM_ACCEPTED(Call, T) ::davsim::ascendc::accepts::Call<::davsim::ascendc::type_number<T>>::type
/// The same, as a statement.
#define DAVSIM_REQUIRE(Call, T) static_cast<void>(DAVSIM_ACCEPTED(Call, T))
/// The DataType of To, which the call must give for sources of From.
#define DAVSIM_ACCEPTED_FROM(Call, To, From)                                                                           \
    ::davsim::ascendc::accepts::Call<::davsim::ascendc::type_number<From>, ::davsim::ascendc::type_number<To>>::type

/// Declares an overload that refuses a scalar whose type is not the tensor's. The vendor deduces T from the scalar too,
/// so such a call compiles for the chip only if the caller names T. Naming T rules this overload out, because no type
/// fits `int&...`. Otherwise it wins over the real overloads, which would have to convert the scalar.
/// The macro's arguments are the call's first parameters, with the scalar as an S. U and V stand for any type.
#define DAVSIM_REFUSE_OTHER_SCALAR(Call, ...)                                                                          \
    template <int&..., typename T, typename S, typename U = T, typename V = T, typename A = davsim::ascendc::Braced,   \
              typename B = davsim::ascendc::Braced, typename C = davsim::ascendc::Braced,                              \
              typename D = davsim::ascendc::Braced, davsim::ascendc::IfOtherScalar<T, S> = 0>                          \
    DAVSIM_INLINE void Call(__VA_ARGS__, const A& = {}, const B& = {}, const C& = {}, const D& = {}) {                 \
        static_assert(davsim::ascendc::is_accepted<davsim::ascendc::type_number<T>, 0>,                                \
                      #Call " on this type needs a scalar of this type too: convert it with static_cast");             \
    }

#define DAVSIM_ROW_BODY(Checked, Result, complaint, fix, ...)                                                          \
    {                                                                                                                  \
        static_assert(is_accepted<Checked, type_set<__VA_ARGS__>>, complaint DAVSIM_TEXT(__VA_ARGS__) fix);            \
        static constexpr DataType type = static_cast<DataType>(Result);                                                \
    };
// DAVSIM_TAKES lists the types of a call's sources, and DAVSIM_GIVES those of its result for one type of source. A row
// has the types of Atlas A2 in parentheses, and then those that the 950 adds.
#define DAVSIM_TAKES_AS(Row, name, a2, ...)                                                                            \
    template <unsigned From, unsigned To = From>                                                                       \
    struct Row DAVSIM_ROW_BODY(From, To, name " does not take this type on this chip, only ",                          \
                               ". Cast the tensor first, or put the call under 'if constexpr'",                        \
                               DAVSIM_ITEMS a2 DAVSIM_ON_950(__VA_ARGS__))
#define DAVSIM_TAKES(Call, ...) DAVSIM_TAKES_AS(Call, #Call, __VA_ARGS__)
#define DAVSIM_GIVES(Call, From, a2, ...)                                                                              \
    template <unsigned To>                                                                                             \
    struct Call<type_number<From>, To> DAVSIM_ROW_BODY(                                                                \
        To, To, #Call " from " #From " does not give this type on this chip, only ",                                   \
        ". Go through one of those, or put the call under 'if constexpr'", DAVSIM_ITEMS a2 DAVSIM_ON_950(__VA_ARGS__))

#define DAVSIM_FLOATS half, float
#define DAVSIM_NUMBERS int16_t, int32_t, half, float
#define DAVSIM_8_BITS int8_t, uint8_t
#define DAVSIM_16_BITS int16_t, uint16_t, half, bfloat16_t
#define DAVSIM_32_BITS int32_t, uint32_t, float
#define DAVSIM_64_BITS int64_t, uint64_t
#define DAVSIM_8_BIT_FLOATS fp8_e4m3fn_t, fp8_e5m2_t, hifloat8_t
#define DAVSIM_4_BIT_FLOATS fp4x2_e2m1_t, fp4x2_e1m2_t
#define DAVSIM_UNSIGNED uint16_t, uint32_t
#define DAVSIM_NOT_FLOATS DAVSIM_8_BITS, int16_t, int32_t, DAVSIM_UNSIGNED, DAVSIM_64_BITS, bfloat16_t
#define DAVSIM_TAKES_FLOATS(Call) DAVSIM_TAKES(Call, (DAVSIM_FLOATS))

namespace davsim::ascendc::accepts {

// clang-format off
DAVSIM_TAKES(Add, (DAVSIM_NUMBERS), DAVSIM_8_BITS, DAVSIM_UNSIGNED, DAVSIM_64_BITS, bfloat16_t)
DAVSIM_TAKES(Sub, (DAVSIM_NUMBERS), DAVSIM_8_BITS, DAVSIM_UNSIGNED, DAVSIM_64_BITS, bfloat16_t)
DAVSIM_TAKES(Max, (DAVSIM_NUMBERS), DAVSIM_8_BITS, DAVSIM_UNSIGNED, DAVSIM_64_BITS, bfloat16_t)
DAVSIM_TAKES(Min, (DAVSIM_NUMBERS), DAVSIM_8_BITS, DAVSIM_UNSIGNED, DAVSIM_64_BITS, bfloat16_t)
DAVSIM_TAKES(Mul, (DAVSIM_NUMBERS), DAVSIM_UNSIGNED, DAVSIM_64_BITS, bfloat16_t)
DAVSIM_TAKES(Div, (DAVSIM_FLOATS), int16_t, int32_t, DAVSIM_UNSIGNED, DAVSIM_64_BITS)
DAVSIM_TAKES(Adds, (DAVSIM_NUMBERS), DAVSIM_8_BITS, DAVSIM_64_BITS, bfloat16_t)
DAVSIM_TAKES(Maxs, (DAVSIM_NUMBERS), DAVSIM_8_BITS, DAVSIM_64_BITS, bfloat16_t)
DAVSIM_TAKES(Mins, (DAVSIM_NUMBERS), DAVSIM_8_BITS, DAVSIM_64_BITS, bfloat16_t)
DAVSIM_TAKES(Muls, (DAVSIM_NUMBERS), DAVSIM_64_BITS, bfloat16_t)
DAVSIM_TAKES(Abs, (DAVSIM_FLOATS), int8_t, int16_t, int32_t, int64_t)
DAVSIM_TAKES(Reciprocal, (DAVSIM_FLOATS), DAVSIM_64_BITS)
DAVSIM_TAKES(Relu, (int32_t, DAVSIM_FLOATS), int64_t)
DAVSIM_TAKES(AddRelu, (int16_t, DAVSIM_FLOATS), DAVSIM_64_BITS)
DAVSIM_TAKES(SubRelu, (int16_t, DAVSIM_FLOATS), DAVSIM_64_BITS)
DAVSIM_TAKES(FusedMulAdd, (DAVSIM_FLOATS), DAVSIM_64_BITS, bfloat16_t)
DAVSIM_TAKES(MulAddRelu, (DAVSIM_FLOATS), DAVSIM_64_BITS)
DAVSIM_TAKES_FLOATS(Exp) DAVSIM_TAKES_FLOATS(Ln) DAVSIM_TAKES_FLOATS(Sqrt) DAVSIM_TAKES_FLOATS(Rsqrt)
DAVSIM_TAKES_FLOATS(LeakyRelu)

DAVSIM_TAKES(And, (int16_t, uint16_t), DAVSIM_8_BITS, int32_t, uint32_t, DAVSIM_64_BITS)
DAVSIM_TAKES(Or, (int16_t, uint16_t), DAVSIM_8_BITS, int32_t, uint32_t, DAVSIM_64_BITS)
DAVSIM_TAKES(Not, (int16_t, uint16_t), DAVSIM_8_BITS, half, DAVSIM_32_BITS, DAVSIM_64_BITS)
DAVSIM_TAKES(ShiftLeft, (int16_t, int32_t, DAVSIM_UNSIGNED), DAVSIM_8_BITS, DAVSIM_64_BITS)
DAVSIM_TAKES(ShiftRight, (int16_t, int32_t, DAVSIM_UNSIGNED), DAVSIM_8_BITS, DAVSIM_64_BITS)

DAVSIM_TAKES(Axpy, (DAVSIM_FLOATS), DAVSIM_64_BITS, bfloat16_t)
DAVSIM_GIVES(Axpy, half, (DAVSIM_FLOATS)) DAVSIM_GIVES(Axpy, float, (float))
DAVSIM_TAKES(MulAddDst, (DAVSIM_FLOATS), DAVSIM_64_BITS)
DAVSIM_GIVES(MulAddDst, half, (DAVSIM_FLOATS)) DAVSIM_GIVES(MulAddDst, float, (float))
DAVSIM_TAKES(AddReluCast, (int16_t, DAVSIM_FLOATS), int64_t)
DAVSIM_GIVES(AddReluCast, int16_t, (int8_t)) DAVSIM_GIVES(AddReluCast, half, (int8_t))
DAVSIM_GIVES(AddReluCast, float, (half))
DAVSIM_TAKES(SubReluCast, (int16_t, DAVSIM_FLOATS), int64_t)
DAVSIM_GIVES(SubReluCast, int16_t, (int8_t)) DAVSIM_GIVES(SubReluCast, half, (int8_t))
DAVSIM_GIVES(SubReluCast, float, (half))
DAVSIM_TAKES(MulCast, (half), int64_t) DAVSIM_GIVES(MulCast, half, (DAVSIM_8_BITS))
DAVSIM_TAKES(AddDeqRelu, (int32_t)) DAVSIM_GIVES(AddDeqRelu, int32_t, (half))
DAVSIM_TAKES(CastDequant, (int16_t, int32_t))
DAVSIM_GIVES(CastDequant, int16_t, (DAVSIM_8_BITS)) DAVSIM_GIVES(CastDequant, int32_t, (half))

DAVSIM_TAKES(Cast, (int4b_t, DAVSIM_8_BITS, DAVSIM_NUMBERS, int64_t, bfloat16_t), DAVSIM_UNSIGNED,
             DAVSIM_8_BIT_FLOATS, DAVSIM_4_BIT_FLOATS)
DAVSIM_GIVES(Cast, int4b_t, (half), int16_t, bfloat16_t)
DAVSIM_GIVES(Cast, int8_t, (half), int16_t, int32_t)
DAVSIM_GIVES(Cast, uint8_t, (half), DAVSIM_UNSIGNED)
DAVSIM_GIVES(Cast, int16_t, (DAVSIM_FLOATS), int4b_t, uint8_t, int32_t, uint32_t)
DAVSIM_GIVES(Cast, int32_t, (int16_t, int64_t, DAVSIM_FLOATS), uint8_t, uint16_t)
DAVSIM_GIVES(Cast, int64_t, (int32_t, float))
DAVSIM_GIVES(Cast, half, (int4b_t, DAVSIM_8_BITS, int16_t, int32_t, float), bfloat16_t, hifloat8_t)
DAVSIM_GIVES(Cast, bfloat16_t, (int32_t, float), half, DAVSIM_4_BIT_FLOATS)
DAVSIM_GIVES(Cast, float, (DAVSIM_NUMBERS, int64_t, bfloat16_t), DAVSIM_8_BIT_FLOATS)
#if DAVSIM_ARCH == 3510
DAVSIM_GIVES(Cast, uint16_t, (uint8_t, uint32_t)) DAVSIM_GIVES(Cast, uint32_t, (uint8_t, int16_t, uint16_t))
DAVSIM_GIVES(Cast, fp8_e4m3fn_t, (float)) DAVSIM_GIVES(Cast, fp8_e5m2_t, (float)) DAVSIM_GIVES(Cast, hifloat8_t, (DAVSIM_FLOATS))
DAVSIM_GIVES(Cast, fp4x2_e2m1_t, (bfloat16_t)) DAVSIM_GIVES(Cast, fp4x2_e1m2_t, (bfloat16_t))
#endif

DAVSIM_TAKES(Duplicate, (DAVSIM_16_BITS, DAVSIM_32_BITS), DAVSIM_8_BITS, DAVSIM_64_BITS, DAVSIM_8_BIT_FLOATS, fp8_e8m0_t)
DAVSIM_TAKES(Copy, (DAVSIM_16_BITS, DAVSIM_32_BITS), DAVSIM_8_BITS, DAVSIM_64_BITS)
DAVSIM_TAKES(Brcb, (DAVSIM_16_BITS, DAVSIM_32_BITS), DAVSIM_8_BITS, DAVSIM_64_BITS)
DAVSIM_TAKES(Arange, (DAVSIM_NUMBERS), int64_t)
DAVSIM_TAKES(CreateVecIndex, (DAVSIM_NUMBERS), int8_t, int64_t)
DAVSIM_TAKES(BilinearInterpolation, (half))

DAVSIM_TAKES(Compare, (int32_t, DAVSIM_FLOATS), DAVSIM_8_BITS, int16_t, DAVSIM_UNSIGNED, DAVSIM_64_BITS, bfloat16_t)
DAVSIM_TAKES(Select, (DAVSIM_FLOATS), DAVSIM_NOT_FLOATS)

DAVSIM_TAKES(ReduceSum, (DAVSIM_FLOATS), int32_t, uint32_t, DAVSIM_64_BITS)
DAVSIM_TAKES(ReduceMax, (DAVSIM_FLOATS), int16_t, int32_t, DAVSIM_UNSIGNED, DAVSIM_64_BITS)
DAVSIM_TAKES(ReduceMin, (DAVSIM_FLOATS), int16_t, int32_t, DAVSIM_UNSIGNED, DAVSIM_64_BITS)
DAVSIM_TAKES_AS(ReduceRepeat, "A reduction of each repeat", (DAVSIM_FLOATS), int16_t, int32_t, DAVSIM_UNSIGNED)
DAVSIM_TAKES_AS(ReduceBlock, "A reduction of each block", (DAVSIM_FLOATS))
DAVSIM_TAKES_AS(ReducePair, "A reduction of each pair", (DAVSIM_FLOATS))
DAVSIM_TAKES_FLOATS(Sort32) DAVSIM_TAKES_FLOATS(MrgSort) DAVSIM_TAKES_FLOATS(Sort) DAVSIM_TAKES_FLOATS(Extract)
DAVSIM_TAKES_FLOATS(Concat)

DAVSIM_TAKES_FLOATS(Sin) DAVSIM_TAKES_FLOATS(Cos) DAVSIM_TAKES_FLOATS(Tan) DAVSIM_TAKES_FLOATS(Asin)
DAVSIM_TAKES_FLOATS(Acos) DAVSIM_TAKES_FLOATS(Atan) DAVSIM_TAKES_FLOATS(Sinh) DAVSIM_TAKES_FLOATS(Cosh)
DAVSIM_TAKES_FLOATS(Tanh) DAVSIM_TAKES_FLOATS(Asinh) DAVSIM_TAKES_FLOATS(Acosh) DAVSIM_TAKES_FLOATS(Atanh)
DAVSIM_TAKES_FLOATS(Erf) DAVSIM_TAKES_FLOATS(Erfc) DAVSIM_TAKES_FLOATS(Lgamma) DAVSIM_TAKES_FLOATS(Digamma)
DAVSIM_TAKES_FLOATS(Log) DAVSIM_TAKES_FLOATS(Log2) DAVSIM_TAKES_FLOATS(Log10) DAVSIM_TAKES_FLOATS(Floor)
DAVSIM_TAKES_FLOATS(Ceil) DAVSIM_TAKES_FLOATS(Round) DAVSIM_TAKES_FLOATS(Trunc) DAVSIM_TAKES_FLOATS(Frac)
DAVSIM_TAKES_FLOATS(ClampMax) DAVSIM_TAKES_FLOATS(ClampMin) DAVSIM_TAKES_FLOATS(Fmod) DAVSIM_TAKES_FLOATS(Sigmoid)
DAVSIM_TAKES_FLOATS(Silu) DAVSIM_TAKES_FLOATS(Swish) DAVSIM_TAKES_FLOATS(Gelu) DAVSIM_TAKES_FLOATS(FasterGelu)
DAVSIM_TAKES_FLOATS(FasterGeluV2) DAVSIM_TAKES_FLOATS(GeGLU) DAVSIM_TAKES_FLOATS(SwiGLU) DAVSIM_TAKES_FLOATS(CumSum)
DAVSIM_TAKES_FLOATS(SelectWithBytesMask) DAVSIM_TAKES_FLOATS(AscendQuant)
DAVSIM_TAKES(Sign, (DAVSIM_FLOATS), int64_t)
DAVSIM_TAKES(Power, (int32_t, DAVSIM_FLOATS), DAVSIM_8_BITS, int16_t, DAVSIM_UNSIGNED, bfloat16_t)
DAVSIM_TAKES(Xor, (int16_t, uint16_t))
DAVSIM_TAKES(ReGlu, (DAVSIM_FLOATS, bfloat16_t))
DAVSIM_TAKES(DropOut, (DAVSIM_FLOATS), bfloat16_t)
DAVSIM_TAKES_AS(BytesMask, "The mask of SelectWithBytesMask", (DAVSIM_8_BITS, int16_t, int32_t, DAVSIM_UNSIGNED, half))
DAVSIM_TAKES(AscendDequant, (DAVSIM_FLOATS, bfloat16_t))
DAVSIM_TAKES_AS(DequantScale, "The scale of AscendDequant", (float, bfloat16_t, uint64_t))
DAVSIM_TAKES(AscendAntiQuant, (int4b_t, int8_t))
DAVSIM_GIVES(AscendAntiQuant, int4b_t, (half, bfloat16_t)) DAVSIM_GIVES(AscendAntiQuant, int8_t, (half, bfloat16_t))

DAVSIM_TAKES_FLOATS(SoftMax) DAVSIM_TAKES_FLOATS(SimpleSoftMax) DAVSIM_TAKES_FLOATS(LogSoftMax)
DAVSIM_TAKES_FLOATS(SoftmaxFlash) DAVSIM_TAKES_FLOATS(SoftmaxFlashV2) DAVSIM_TAKES_FLOATS(SoftmaxGrad)
DAVSIM_TAKES_FLOATS(SoftmaxGradFront) DAVSIM_TAKES_FLOATS(AdjustSoftMaxRes) DAVSIM_TAKES_FLOATS(RmsNorm)
DAVSIM_TAKES_FLOATS(DeepNorm) DAVSIM_TAKES_FLOATS(BatchNorm) DAVSIM_TAKES_FLOATS(GroupNorm)
DAVSIM_TAKES_FLOATS(LayerNormGrad) DAVSIM_TAKES_FLOATS(LayerNormGradBeta) DAVSIM_TAKES_FLOATS(Sum)
DAVSIM_TAKES_FLOATS(Mean)
DAVSIM_TAKES(SoftmaxFlashV3, (half))
DAVSIM_TAKES(LayerNorm, (DAVSIM_FLOATS), bfloat16_t)
DAVSIM_TAKES(Normalize, (DAVSIM_FLOATS), bfloat16_t)
DAVSIM_TAKES(WelfordUpdate, (DAVSIM_FLOATS), bfloat16_t)
DAVSIM_TAKES(TopK, (DAVSIM_FLOATS))
DAVSIM_TAKES(ReduceXorSum, (int16_t))
DAVSIM_TAKES_AS(AxisReduceSum, "ReduceSum with a pattern", (float), int32_t, uint32_t, DAVSIM_64_BITS)
DAVSIM_TAKES_AS(AxisReduceMax, "ReduceMax with a pattern", (DAVSIM_FLOATS), DAVSIM_NOT_FLOATS)
DAVSIM_TAKES_AS(AxisReduceMin, "ReduceMin with a pattern", (DAVSIM_FLOATS), DAVSIM_NOT_FLOATS)
DAVSIM_TAKES_AS(AxisReduceMean, "ReduceMean", (float)) DAVSIM_TAKES_AS(AxisReduceProd, "ReduceProd", (float))
DAVSIM_TAKES_AS(AxisReduceAny, "ReduceAny", (uint8_t, float))
DAVSIM_TAKES_AS(AxisReduceAll, "ReduceAll", (uint8_t, float))

// These only move bits, so they go by width. The manual lists fewer types than published kernels use.
DAVSIM_TAKES_AS(TransposeSquare, "Transpose", (DAVSIM_16_BITS)) DAVSIM_TAKES(TransData, (DAVSIM_16_BITS))
DAVSIM_TAKES(Transpose, (DAVSIM_8_BITS, DAVSIM_16_BITS, DAVSIM_32_BITS))
DAVSIM_TAKES(TransDataTo5HD, (DAVSIM_8_BITS, DAVSIM_16_BITS, DAVSIM_32_BITS))
DAVSIM_TAKES(Pad, (DAVSIM_16_BITS, DAVSIM_32_BITS)) DAVSIM_TAKES(UnPad, (DAVSIM_16_BITS, DAVSIM_32_BITS))

DAVSIM_TAKES(Mmad, (int4b_t, int8_t, DAVSIM_FLOATS, bfloat16_t), fp8_e4m3fn_t, fp8_e5m2_t, hifloat8_t, fp4x2_e2m1_t, fp4x2_e1m2_t)
#if DAVSIM_ARCH == 3510
DAVSIM_GIVES(Mmad, fp8_e4m3fn_t, (float)) DAVSIM_GIVES(Mmad, fp8_e5m2_t, (float)) DAVSIM_GIVES(Mmad, hifloat8_t, (float))
DAVSIM_GIVES(Mmad, fp4x2_e2m1_t, (float)) DAVSIM_GIVES(Mmad, fp4x2_e1m2_t, (float))
#endif
DAVSIM_GIVES(Mmad, int4b_t, (int32_t)) DAVSIM_GIVES(Mmad, int8_t, (int32_t)) DAVSIM_GIVES(Mmad, half, (float))
DAVSIM_GIVES(Mmad, bfloat16_t, (float)) DAVSIM_GIVES(Mmad, float, (float))
DAVSIM_TAKES(MmadWithSparse, (int8_t)) DAVSIM_GIVES(MmadWithSparse, int8_t, (int32_t))
// clang-format on

} // namespace davsim::ascendc::accepts
