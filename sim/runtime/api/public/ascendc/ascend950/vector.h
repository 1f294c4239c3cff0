// The basic calls on tensors that the Ascend 950 adds, and its new forms of the others.
#pragma once

#include "ascendc/ascend950/lane_call.h"
#include "ascendc/scatter.h"
#include "ascendc/vector_arithmetic.h"
#include "ascendc/vector_select.h"
#include "davsim/intrinsics/sync.h"

namespace davsim::ascendc {

namespace accepts {
// clang-format off
DAVSIM_TAKES(Subs, (DAVSIM_NUMBERS, DAVSIM_64_BITS, bfloat16_t)) DAVSIM_TAKES(Divs, (DAVSIM_FLOATS, DAVSIM_64_BITS))
DAVSIM_TAKES(Ands, (int16_t, uint16_t, DAVSIM_64_BITS)) DAVSIM_TAKES(Ors, (int16_t, uint16_t, DAVSIM_64_BITS))
DAVSIM_TAKES(Neg, (int8_t, DAVSIM_NUMBERS, int64_t)) DAVSIM_TAKES(Mull, (int32_t, uint32_t))
DAVSIM_TAKES_FLOATS(Prelu) DAVSIM_TAKES_FLOATS(AbsSub) DAVSIM_TAKES_FLOATS(ExpSub)
DAVSIM_TAKES(MulsCast, (float)) DAVSIM_GIVES(MulsCast, float, (half))
DAVSIM_TAKES(Truncate, (DAVSIM_FLOATS, bfloat16_t))
DAVSIM_TAKES(Interleave, (DAVSIM_ANY_NUMBER)) DAVSIM_TAKES(DeInterleave, (DAVSIM_ANY_NUMBER))
// clang-format on
} // namespace accepts

/// A call that Atlas A2 has too already takes a tensor and then a scalar, so only its forms that end in a tensor are
/// new. A call that only the 950 has takes the scalar in either place.
template <typename A, typename B>
using IfScalarMoves = std::enable_if_t<is_tensor<B>, int>;
template <typename A, typename B>
using IfAnyScalar = std::enable_if_t<is_tensor<A> || is_tensor<B>, int>;

/// LaneOp has its comparisons in the order of CMPMODE.
DAVSIM_INLINE LaneMap comparison(AscendC::CMPMODE mode) {
    return {"Compares", static_cast<LaneOp>(static_cast<int>(LaneOp::Less) + static_cast<int>(mode))};
}

DAVSIM_INLINE LaneSources chosen_by(Address bits, LaneSources sources) {
    sources.c = in_bits(bits);
    return sources;
}

} // namespace davsim::ascendc

#define DAVSIM_MASK_PARAMETERS(Params) davsim::ascendc::Mask mask, int64_t repeatTime, const Params &params
#define DAVSIM_MASKED davsim::ascendc::masked(mask, repeatTime, isSetMask)
#define DAVSIM_STRIDES(tensor)                                                                                         \
    davsim::Strides { params.tensor##BlkStride, params.tensor##RepStride }
#define DAVSIM_STRIDED(tensor) davsim::Strided(tensor.davsim_address(), DAVSIM_STRIDES(tensor))
#define DAVSIM_SCALAR_FIRST_OR_LAST(If)                                                                                \
    const BinaryConfig &config = DEFAULT_BINARY_CONFIG, typename D, typename A, typename B,                            \
                       davsim::ascendc::If<A, B> = 0
#define DAVSIM_PAIR(...) davsim::ascendc::with_scalar(src0, src1, config.scalarTensorIndex __VA_OPT__(, ) __VA_ARGS__)

#define DAVSIM_WITH_SCALAR(Name, op, If)                                                                               \
    template <typename T = BinaryDefaultType, bool isSetMask = true, DAVSIM_SCALAR_FIRST_OR_LAST(If)>                  \
    DAVSIM_INLINE void Name(const LocalTensor<D>& dst, const A& src0, const B& src1, const int32_t& count) {           \
        DAVSIM_REQUIRE(Name, D);                                                                                       \
        davsim::ascendc::lane_call(DAVSIM_MAP(Name, op), davsim::ascendc::counted(count, isSetMask),                   \
                                   davsim::ascendc::lanes_of(dst), DAVSIM_PAIR());                                     \
    }                                                                                                                  \
    template <typename T = BinaryDefaultType, bool isSetMask = true, DAVSIM_SCALAR_FIRST_OR_LAST(If)>                  \
    DAVSIM_INLINE void Name(const LocalTensor<D>& dst, const A& src0, const B& src1,                                   \
                            DAVSIM_MASK_PARAMETERS(UnaryRepeatParams)) {                                               \
        DAVSIM_REQUIRE(Name, D);                                                                                       \
        davsim::ascendc::lane_call(DAVSIM_MAP(Name, op), DAVSIM_MASKED,                                                \
                                   davsim::ascendc::lanes_of(dst, DAVSIM_STRIDES(dst)),                                \
                                   DAVSIM_PAIR(DAVSIM_STRIDES(src), DAVSIM_STRIDES(src)));                             \
    }

#define DAVSIM_OF_TWO(Name, U, V, ...)                                                                                 \
    template <__VA_ARGS__>                                                                                             \
    DAVSIM_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<V>& src1,         \
                            uint32_t count) {                                                                          \
        DAVSIM_REQUIRE(Name, U);                                                                                       \
        davsim::ascendc::lane_call(DAVSIM_MAP(Name, Name), davsim::ascendc::counted(count),                            \
                                   davsim::ascendc::lanes_of(dst),                                                     \
                                   {davsim::ascendc::lanes_of(src0), davsim::ascendc::lanes_of(src1)});                \
    }

// The algorithms whose names end in FTZ_FALSE keep subnormal numbers: FTZ is "flush to zero". They come last in each
// enum, from `first_that_keeps` on.
#define DAVSIM_ALGORITHMS(Name, default_config, first_that_keeps, ...)                                                 \
    enum class Name##Algo{INTRINSIC, __VA_ARGS__};                                                                     \
    struct Name##Config {                                                                                              \
        Name##Algo algo = Name##Algo::INTRINSIC;                                                                       \
        constexpr bool davsim_keeps_subnormals() const { return algo >= Name##Algo::first_that_keeps; }                \
    };                                                                                                                 \
    inline constexpr Name##Config default_config{};
#define DAVSIM_BY_ALGORITHM(Name, ...)                                                                                 \
    if constexpr (config.davsim_keeps_subnormals()) {                                                                  \
        davsim::ascendc::subnormal_call({davsim::VectorOp::Name, DAVSIM_ACCEPTED(Name, T)}, __VA_ARGS__);              \
    } else {                                                                                                           \
        davsim::ascendc::vector_call({davsim::VectorOp::Name, DAVSIM_ACCEPTED(Name, T)}, __VA_ARGS__);                 \
    }
#define DAVSIM_CONFIGURED(Name, ...)                                                                                   \
    DAVSIM_ALGORITHMS(Name, __VA_ARGS__)                                                                               \
    template <typename T, const Name##Config& config>                                                                  \
    DAVSIM_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const int32_t& count) {              \
        DAVSIM_BY_ALGORITHM(Name, davsim::ascendc::counted(count), dst.davsim_address(), src.davsim_address())         \
    }                                                                                                                  \
    template <typename T, bool isSetMask, const Name##Config& config>                                                  \
    DAVSIM_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                      \
                            DAVSIM_MASK_PARAMETERS(UnaryRepeatParams)) {                                               \
        DAVSIM_BY_ALGORITHM(Name, DAVSIM_MASKED, DAVSIM_STRIDED(dst), DAVSIM_STRIDED(src))                             \
    }

namespace AscendC {

using BinaryDefaultType = void;
struct BinaryConfig {
    int8_t scalarTensorIndex = 1;
};
inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG{};

// clang-format off
DAVSIM_WITH_SCALAR(Adds, Add, IfScalarMoves) DAVSIM_WITH_SCALAR(Muls, Mul, IfScalarMoves)
DAVSIM_WITH_SCALAR(Maxs, Max, IfScalarMoves) DAVSIM_WITH_SCALAR(Mins, Min, IfScalarMoves)
DAVSIM_WITH_SCALAR(Subs, Sub, IfAnyScalar) DAVSIM_WITH_SCALAR(Divs, Div, IfAnyScalar)
DAVSIM_WITH_SCALAR(Ands, And, IfAnyScalar) DAVSIM_WITH_SCALAR(Ors, Or, IfAnyScalar)

DAVSIM_OF_TWO(Prelu, T, T, typename T) DAVSIM_OF_TWO(AbsSub, T, T, typename T)
DAVSIM_OF_TWO(ExpSub, U, U, typename T, typename U)
DAVSIM_OF_TWO(ShiftLeft, T, U, typename T, typename U) DAVSIM_OF_TWO(ShiftRight, T, U, typename T, typename U)

DAVSIM_CONFIGURED(Exp, DEFAULT_EXP_CONFIG, PRECISION_1ULP_FTZ_FALSE, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE)
DAVSIM_CONFIGURED(Ln, DEFAULT_LN_CONFIG, PRECISION_1ULP_FTZ_FALSE, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE)
DAVSIM_CONFIGURED(Reciprocal, DEFAULT_RECIPROCAL_CONFIG, PRECISION_1ULP_FTZ_FALSE,
                  PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE)
DAVSIM_CONFIGURED(Sqrt, DEFAULT_SQRT_CONFIG, PRECISION_0ULP_FTZ_FALSE,
                  FAST_INVERSE, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE, PRECISION_1ULP_FTZ_FALSE)
DAVSIM_CONFIGURED(Rsqrt, DEFAULT_RSQRT_CONFIG, PRECISION_0ULP_FTZ_FALSE,
                  FAST_INVERSE, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE, PRECISION_1ULP_FTZ_FALSE)
DAVSIM_ALGORITHMS(Div, DEFAULT_DIV_CONFIG, PRECISION_0ULP_FTZ_FALSE, DIFF_COMPENSATION, PRECISION_1ULP_FTZ_TRUE,
                  PRECISION_0ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE, PRECISION_1ULP_FTZ_FALSE)

template <typename T, const DivConfig& config>
DAVSIM_INLINE void Div(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                       const int32_t& count) {
    if constexpr (davsim::is_complex<T>) {
        Div<T>(dst, src0, src1, count);
    } else {
        DAVSIM_BY_ALGORITHM(Div, davsim::ascendc::counted(count), dst.davsim_address(), src0.davsim_address(),
                            src1.davsim_address())
    }
}
// clang-format on
template <typename T, bool isSetMask, const DivConfig& config>
DAVSIM_INLINE void Div(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                       DAVSIM_MASK_PARAMETERS(BinaryRepeatParams)) {
    DAVSIM_BY_ALGORITHM(Div, DAVSIM_MASKED, DAVSIM_STRIDED(dst), DAVSIM_STRIDED(src0), DAVSIM_STRIDED(src1))
}

template <typename T = BinaryDefaultType, typename U = BinaryDefaultType, DAVSIM_SCALAR_FIRST_OR_LAST(IfAnyScalar)>
DAVSIM_INLINE void MulsCast(const LocalTensor<D>& dst, const A& src0, const B& src1, uint32_t count) {
    using Source = davsim::ascendc::ElementOf<A, B>;
    static_cast<void>(DAVSIM_ACCEPTED_FROM(MulsCast, D, Source));
    davsim::ascendc::lane_call({"MulsCast", davsim::LaneOp::Quantize, davsim::Rounding::NearestAway},
                               davsim::ascendc::counted(count), davsim::ascendc::lanes_of(dst), DAVSIM_PAIR());
}

template <typename T = BinaryDefaultType, typename U = BinaryDefaultType, bool isSetMask = true,
          DAVSIM_SCALAR_FIRST_OR_LAST(IfScalarMoves)>
DAVSIM_INLINE void Compares(const LocalTensor<D>& dst, const A& src0, const B& src1, CMPMODE cmpMode, uint32_t count) {
    davsim::ascendc::lane_call(davsim::ascendc::comparison(cmpMode), davsim::ascendc::counted(count),
                               davsim::in_bits(dst.davsim_address()), DAVSIM_PAIR());
}
template <typename T = BinaryDefaultType, typename U = BinaryDefaultType, bool isSetMask = true,
          DAVSIM_SCALAR_FIRST_OR_LAST(IfScalarMoves)>
DAVSIM_INLINE void Compares(const LocalTensor<D>& dst, const A& src0, const B& src1, CMPMODE cmpMode,
                            DAVSIM_MASK_PARAMETERS(UnaryRepeatParams)) {
    davsim::ascendc::lane_call(davsim::ascendc::comparison(cmpMode), DAVSIM_MASKED,
                               davsim::in_bits(dst.davsim_address()),
                               DAVSIM_PAIR(DAVSIM_STRIDES(src), DAVSIM_STRIDES(src)));
}

/// For VSEL_TENSOR_SCALAR_MODE.
template <typename T = BinaryDefaultType, typename U, DAVSIM_SCALAR_FIRST_OR_LAST(IfScalarMoves)>
DAVSIM_INLINE void Select(const LocalTensor<D>& dst, const LocalTensor<U>& selMask, const A& src0, const B& src1,
                          SELMODE /*selMode*/, uint32_t count) {
    davsim::ascendc::lane_call(DAVSIM_MAP(Select, Choose), davsim::ascendc::counted(count),
                               davsim::ascendc::lanes_of(dst),
                               davsim::ascendc::chosen_by(selMask.davsim_address(), DAVSIM_PAIR()));
}
template <typename T = BinaryDefaultType, typename U, bool isSetMask = true, DAVSIM_SCALAR_FIRST_OR_LAST(IfScalarMoves)>
DAVSIM_INLINE void Select(const LocalTensor<D>& dst, const LocalTensor<U>& selMask, const A& src0, const B& src1,
                          SELMODE /*selMode*/, DAVSIM_MASK_PARAMETERS(BinaryRepeatParams)) {
    davsim::ascendc::lane_call(
        DAVSIM_MAP(Select, Choose), DAVSIM_MASKED, davsim::ascendc::lanes_of(dst, DAVSIM_STRIDES(dst)),
        davsim::ascendc::chosen_by(selMask.davsim_address(), DAVSIM_PAIR(DAVSIM_STRIDES(src0), DAVSIM_STRIDES(src1))));
}

template <typename T>
DAVSIM_INLINE void Neg(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    DAVSIM_REQUIRE(Neg, T);
    davsim::ascendc::lane_call(DAVSIM_MAP(Neg, Neg), davsim::ascendc::counted(count), davsim::ascendc::lanes_of(dst),
                               {davsim::ascendc::lanes_of(src)});
}

template <typename T, RoundMode roundMode>
DAVSIM_INLINE void Truncate(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    DAVSIM_REQUIRE(Truncate, T);
    davsim::ascendc::lane_call({"Truncate", davsim::LaneOp::Whole, davsim::ascendc::rounding_of(roundMode)},
                               davsim::ascendc::counted(count), davsim::ascendc::lanes_of(dst),
                               {davsim::ascendc::lanes_of(src)});
}

template <typename T>
DAVSIM_INLINE void Mull(const LocalTensor<T>& low, const LocalTensor<T>& high, const LocalTensor<T>& src0,
                        const LocalTensor<T>& src1, uint32_t count) {
    using namespace davsim::ascendc;
    DAVSIM_REQUIRE(Mull, T);
    const auto is_source = [&](const LocalTensor<T>& tensor) {
        return tensor.davsim_address().value == src0.davsim_address().value ||
               tensor.davsim_address().value == src1.davsim_address().value;
    };
    if (is_source(high)) {
        davsim::unsupported("Mull whose high half overwrites a source", "give it a tensor of its own");
    }
    lane_call(DAVSIM_MAP(Mull, MulHigh), counted(count), lanes_of(high), {lanes_of(src0), lanes_of(src1)});
    davsim::barrier(davsim::Pipe::Vector);
    lane_call(DAVSIM_MAP(Mull, Mul), counted(count), lanes_of(low), {lanes_of(src0), lanes_of(src1)});
}

template <typename T, bool isSetMask = true>
DAVSIM_INLINE void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    davsim::ascendc::lane_call(DAVSIM_MAP(Copy, Copy), davsim::ascendc::counted(count), davsim::ascendc::lanes_of(dst),
                               {davsim::ascendc::lanes_of(src)});
}

/// Fills with the first element of `src`.
template <typename T>
DAVSIM_INLINE void Duplicate(const LocalTensor<T>& dst, const LocalTensor<T>& src, const int32_t& count) {
    davsim::ascendc::lane_call(DAVSIM_MAP(Duplicate, Copy), davsim::ascendc::counted(count),
                               davsim::ascendc::lanes_of(dst),
                               {davsim::in_one_element(src.davsim_address(), DAVSIM_ACCEPTED(Duplicate, T))});
}

template <typename T>
DAVSIM_INLINE void Interleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                              const LocalTensor<T>& src1, int32_t count) {
    constexpr davsim::DataType type = DAVSIM_ACCEPTED(Interleave, T);
    davsim::interleave(type, count, dst0.davsim_address(), src0.davsim_address(), src1.davsim_address(), 0);
    davsim::interleave(type, count, dst1.davsim_address(), src0.davsim_address(), src1.davsim_address(), count / 2);
}
template <typename T>
DAVSIM_INLINE void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                                const LocalTensor<T>& src1, int32_t count) {
    constexpr davsim::DataType type = DAVSIM_ACCEPTED(DeInterleave, T);
    davsim::deinterleave(type, dst0.davsim_address(), src0.davsim_address(), count, src1.davsim_address(), count, 0);
    davsim::deinterleave(type, dst1.davsim_address(), src0.davsim_address(), count, src1.davsim_address(), count, 1);
}
template <typename T>
DAVSIM_INLINE void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src,
                                int32_t srcCount) {
    constexpr davsim::DataType type = DAVSIM_ACCEPTED(DeInterleave, T);
    davsim::deinterleave(type, dst0.davsim_address(), src.davsim_address(), srcCount, {}, 0, 0);
    davsim::deinterleave(type, dst1.davsim_address(), src.davsim_address(), srcCount, {}, 0, 1);
}

} // namespace AscendC

#undef DAVSIM_MASK_PARAMETERS
#undef DAVSIM_MASKED
#undef DAVSIM_STRIDES
#undef DAVSIM_STRIDED
#undef DAVSIM_SCALAR_FIRST_OR_LAST
#undef DAVSIM_PAIR
#undef DAVSIM_WITH_SCALAR
#undef DAVSIM_OF_TWO
#undef DAVSIM_ALGORITHMS
#undef DAVSIM_BY_ALGORITHM
#undef DAVSIM_CONFIGURED
