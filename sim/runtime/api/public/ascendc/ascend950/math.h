// The high-level functions that the Ascend 950 adds. They work in registers, and leave their temporary tensors alone.
#pragma once

#include "ascendc/ascend950/lane_call.h"
#include "ascendc/later_configs.h"
#include "ascendc/math.h"

namespace davsim::ascendc {

namespace accepts {
// clang-format off
DAVSIM_TAKES_AS(Bitwise, "A bitwise function", (DAVSIM_INTEGERS))
DAVSIM_TAKES_AS(Logical, "A logical function", (DAVSIM_ANY_NUMBER))
DAVSIM_TAKES(Clamp, (DAVSIM_ANY_NUMBER)) DAVSIM_TAKES(Where, (DAVSIM_ANY_NUMBER))
DAVSIM_TAKES(IsFinite, (DAVSIM_FLOATS, bfloat16_t)) DAVSIM_TAKES(Hypot, (DAVSIM_FLOATS, bfloat16_t))
DAVSIM_TAKES_FLOATS(IsInf) DAVSIM_TAKES_FLOATS(IsNan) DAVSIM_TAKES_FLOATS(Rint) DAVSIM_TAKES_FLOATS(Fma)
DAVSIM_TAKES(PhiloxRandom, (DAVSIM_32_BITS))
DAVSIM_TAKES_AS(Quantize, "The result of Quantize", (int8_t, DAVSIM_8_BIT_FLOATS, DAVSIM_4_BIT_FLOATS))
DAVSIM_TAKES(AntiQuantize, (int8_t, DAVSIM_8_BIT_FLOATS, DAVSIM_4_BIT_FLOATS))
DAVSIM_TAKES(Dequantize, (int32_t, float))
// clang-format on
} // namespace accepts

/// As `lane_call`, in order with the Vector work before it.
DAVSIM_EXPORT_AS(Vector)
void function_call(const LaneMap& map, uint32_t count, const LaneOperand& d, const LaneSources& sources);

DAVSIM_EXPORT_AS(Vector)
void broadcast_call(DataType type, Address d, Address a, uint32_t rank, const uint32_t* d_shape,
                    const uint32_t* a_shape);

/// A scale or an offset, as an operand for a matrix of m by n elements. The policy says which rows and columns share
/// one of its values.
template <typename Given, typename Config, typename Params>
DAVSIM_INLINE LaneOperand factor_of(const Given& given, const Config& config, const Params& params) {
    LaneOperand factor = source_of<float>(given);
    if constexpr (is_tensor<Given>) {
        using Policy = decltype(config.policy);
        factor.form = LaneOperand::Form::Table;
        if (config.policy == Policy::PER_GROUP) {
            if (params.groupSize == 0) {
                unsupported("PER_GROUP with a groupSize of 0");
            }
            factor.group_rows = config.kDim == 0 ? params.groupSize : 1;
            factor.group_columns = config.kDim == 0 ? 1 : params.groupSize;
        } else if (config.policy == Policy::PER_TOKEN) {
            factor.group_rows = 1;
        } else if (config.policy == Policy::PER_CHANNEL) {
            factor.group_columns = 1;
        }
    }
    return factor;
}

template <typename D, typename S, typename Scale, typename Offset, typename Config, typename Params>
DAVSIM_INLINE void quantization_call(LaneMap map, const AscendC::LocalTensor<D>& dst,
                                     const AscendC::LocalTensor<S>& src, const Scale& scale, const Offset& offset,
                                     const Config& config, const Params& params) {
    map.row_lanes = params.n;
    LaneSources sources{lanes_of(src), factor_of(scale, config, params)};
    if (config.hasOffset) {
        sources.c = factor_of(offset, config, params);
    }
    function_call(map, params.m * params.n, lanes_of(dst), sources);
}

} // namespace davsim::ascendc

#define DAVSIM_TMP const LocalTensor<uint8_t>& /*sharedTmpBuffer*/
#define DAVSIM_RUN(Name, op, ...)                                                                                      \
    davsim::ascendc::function_call(DAVSIM_MAP(Name, op), count, davsim::ascendc::lanes_of(dst), {__VA_ARGS__})
#define DAVSIM_SOURCE(name) davsim::ascendc::source_of<T>(name)
#define DAVSIM_CONFIG(Name, default_config) const Name##Config& config = default_config

// U is the type of the sources. The last arguments are the template's parameters.
#define DAVSIM_UNARY_FORM(Name, op, Row, U, tmp, ...)                                                                  \
    template <__VA_ARGS__>                                                                                             \
    DAVSIM_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, DAVSIM_ITEMS tmp uint32_t count) {   \
        DAVSIM_REQUIRE(Row, U);                                                                                        \
        DAVSIM_RUN(Name, op, DAVSIM_SOURCE(src));                                                                      \
    }
#define DAVSIM_UNARY(Name, op, Row, U, ...)                                                                            \
    DAVSIM_UNARY_FORM(Name, op, Row, U, (), __VA_ARGS__)                                                               \
    DAVSIM_UNARY_FORM(Name, op, Row, U, (DAVSIM_TMP, ), __VA_ARGS__)
#define DAVSIM_BINARY_FORM(Name, op, Row, U, tmp, ...)                                                                 \
    template <__VA_ARGS__>                                                                                             \
    DAVSIM_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,         \
                            DAVSIM_ITEMS tmp uint32_t count) {                                                         \
        DAVSIM_REQUIRE(Row, U);                                                                                        \
        DAVSIM_RUN(Name, op, DAVSIM_SOURCE(src0), DAVSIM_SOURCE(src1));                                                \
    }
#define DAVSIM_BITWISE(op, default_config)                                                                             \
    DAVSIM_BINARY_FORM(Bitwise##op, op, Bitwise, T, (), DAVSIM_CONFIG(Bitwise##op, default_config), typename T)
#define DAVSIM_LOGICAL(Name, default_config)                                                                           \
    DAVSIM_BINARY_FORM(Name, Name, Logical, U, (), DAVSIM_CONFIG(Name, default_config), typename T, typename U)
#define DAVSIM_LOGICAL_WITH_SCALAR(op, default_config)                                                                 \
    template <DAVSIM_CONFIG(op##s, default_config), typename T, typename A, typename B>                                \
    DAVSIM_INLINE void op##s(const LocalTensor<T>& dst, const A& src0, const B& src1, uint32_t count) {                \
        davsim::ascendc::function_call(DAVSIM_MAP(op##s, op), count, davsim::ascendc::lanes_of(dst),                   \
                                       davsim::ascendc::with_scalar(src0, src1, config.scalarTensorIndex));            \
    }
#define DAVSIM_FMA(...)                                                                                                \
    template <DAVSIM_CONFIG(Fma, DEFAULT_FMA_CONFIG), typename T>                                                      \
    DAVSIM_INLINE void Fma(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,          \
                           const LocalTensor<T>& src2, __VA_ARGS__ uint32_t count) {                                   \
        DAVSIM_REQUIRE(Fma, T);                                                                                        \
        DAVSIM_RUN(Fma, MulAdd, DAVSIM_SOURCE(src0), DAVSIM_SOURCE(src1), DAVSIM_SOURCE(src2));                        \
    }
#define DAVSIM_SIN_COS(...)                                                                                            \
    template <DAVSIM_CONFIG(SinCos, DEFAULT_SINCOS_CONFIG), typename T>                                                \
    DAVSIM_INLINE void SinCos(const LocalTensor<T>& sines, const LocalTensor<T>& cosines, const LocalTensor<T>& src,   \
                              __VA_ARGS__ uint32_t count) {                                                            \
        static constexpr SinConfig exact_sine{SinAlgo::RADIAN_REDUCTION};                                              \
        static constexpr CosConfig exact_cosine{CosAlgo::RADIAN_REDUCTION};                                            \
        Sin<T, false, exact_sine>(sines, src, count);                                                                  \
        Cos<T, false, exact_cosine>(cosines, src, count);                                                              \
    }
// `before` and `after` are the parameters on either side of the scale and the offset.
#define DAVSIM_QUANTIZATION(Name, Checked, map, before, after)                                                         \
    template <const Name##Config& config, typename D, typename S, typename Scale, typename Offset>                     \
    DAVSIM_INLINE void Name(const LocalTensor<D>& dst, const LocalTensor<S>& src,                                      \
                            DAVSIM_ITEMS before const Scale& scale, const Offset& offset,                              \
                            DAVSIM_ITEMS after const Name##Params& params) {                                           \
        DAVSIM_REQUIRE(Name, Checked);                                                                                 \
        davsim::ascendc::quantization_call({#Name, DAVSIM_ITEMS map}, dst, src, scale, offset, config, params);        \
    }
#define DAVSIM_QUANTIZE_MAP                                                                                            \
    (davsim::LaneOp::Quantize, davsim::ascendc::rounding_of(davsim::type_of<D> == davsim::DataType::HiF8 &&            \
                                                                    config.roundMode != RoundMode::CAST_HYBRID         \
                                                                ? RoundMode::CAST_ROUND                                \
                                                                : config.roundMode))

namespace AscendC {

struct BroadcastTiling {
    uint32_t davsim_rank = 0;
};

template <class T, int constRank = -1, uint32_t* constDstShape = nullptr, uint32_t* constSrcShape = nullptr>
DAVSIM_INLINE void GetBroadcastTilingInfo(uint32_t rank, const uint32_t* /*dstShape*/, const uint32_t* /*srcShape*/,
                                          bool srcInnerPad, BroadcastTiling& tiling) {
    if (srcInnerPad) {
        davsim::unsupported("GetBroadcastTilingInfo with srcInnerPad");
    }
    tiling.davsim_rank = rank;
}

template <class T, int constRank = -1, uint32_t* constDstShape = nullptr, uint32_t* constSrcShape = nullptr,
          bool constSrcInnerPad = false>
DAVSIM_INLINE void Broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape,
                             const uint32_t* srcShape, BroadcastTiling* tiling) {
    davsim::ascendc::broadcast_call(davsim::ascendc::lane_type<T>(), dst.davsim_address(), src.davsim_address(),
                                    tiling->davsim_rank, dstShape, srcShape);
}

using PhiloxKey = uint32_t[2];
using PhiloxCounter = uint32_t[4];
struct PhiloxRandomParams {
    uint32_t stride;
    uint32_t row;
    uint32_t column;
};

template <uint16_t Rounds = 7, typename T>
DAVSIM_INLINE void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter,
                                const PhiloxRandomParams& params) {
    static_assert(Rounds == 7 || Rounds == 10, "PhiloxRandom has 7 or 10 rounds");
    davsim::fill_random(DAVSIM_ACCEPTED(PhiloxRandom, T), dst.davsim_address(),
                        {{key[0], key[1]},
                         {counter[0], counter[1], counter[2], counter[3]},
                         Rounds,
                         params.row,
                         params.column,
                         params.stride});
}
template <uint16_t Rounds = 7, typename T>
DAVSIM_INLINE void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter,
                                uint16_t count) {
    PhiloxRandom<Rounds>(dst, key, counter, {count, 1, count});
}

template <typename T, typename A, typename B, typename V>
DAVSIM_INLINE void Where(const LocalTensor<T>& dst, const A& src0, const B& src1, const LocalTensor<V>& condition,
                         uint32_t count) {
    DAVSIM_REQUIRE(Where, T);
    DAVSIM_RUN(Where, Choose, DAVSIM_SOURCE(src0), DAVSIM_SOURCE(src1), DAVSIM_SOURCE(condition));
}

template <DAVSIM_CONFIG(Clamp, DEFAULT_CLAMP_CONFIG), typename T, typename A, typename B>
DAVSIM_INLINE void Clamp(const LocalTensor<T>& dst, const LocalTensor<T>& src, const A& least, const B& most,
                         uint32_t count) {
    DAVSIM_REQUIRE(Clamp, T);
    DAVSIM_RUN(Clamp, Clamp, DAVSIM_SOURCE(src), DAVSIM_SOURCE(least), DAVSIM_SOURCE(most));
}

template <typename U, typename T>
DAVSIM_INLINE void IsFinite(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count) {
    DAVSIM_REQUIRE(IsFinite, U);
    DAVSIM_RUN(IsFinite, IsFinite, DAVSIM_SOURCE(src));
}

// clang-format off
DAVSIM_BITWISE(And, DEFAULT_BITWISE_AND_CONFIG) DAVSIM_BITWISE(Or, DEFAULT_BITWISE_OR_CONFIG)
DAVSIM_BITWISE(Xor, DEFAULT_BITWISE_XOR_CONFIG)
DAVSIM_UNARY_FORM(BitwiseNot, Not, Bitwise, T, (), DAVSIM_CONFIG(BitwiseNot, DEFAULT_BITWISE_NOT_CONFIG), typename T)
DAVSIM_LOGICAL(LogicalAnd, DEFAULT_LOGICAL_AND_CONFIG) DAVSIM_LOGICAL(LogicalOr, DEFAULT_LOGICAL_OR_CONFIG)
DAVSIM_LOGICAL(LogicalXor, DEFAULT_LOGICAL_XOR_CONFIG)
DAVSIM_LOGICAL_WITH_SCALAR(LogicalAnd, DEFAULT_LOGICAL_ANDS_CONFIG)
DAVSIM_LOGICAL_WITH_SCALAR(LogicalOr, DEFAULT_LOGICAL_ORS_CONFIG)
DAVSIM_UNARY_FORM(LogicalNot, LogicalNot, Logical, U, (), DAVSIM_CONFIG(LogicalNot, DEFAULT_LOGICAL_NOT_CONFIG), typename T, typename U)
DAVSIM_UNARY(IsInf, IsInf, IsInf, U, DAVSIM_CONFIG(IsInf, DEFAULT_IS_INF_CONFIG), typename T, typename U)
DAVSIM_UNARY(IsNan, IsNan, IsNan, U, DAVSIM_CONFIG(IsNan, DEFAULT_IS_NAN_CONFIG), typename T, typename U)
DAVSIM_UNARY(Rint, Whole, Rint, T, DAVSIM_CONFIG(Rint, DEFAULT_RINT_CONFIG), typename T)
DAVSIM_FMA() DAVSIM_FMA(DAVSIM_TMP, ) DAVSIM_SIN_COS() DAVSIM_SIN_COS(DAVSIM_TMP, )
DAVSIM_BINARY_FORM(Hypot, Hypot, Hypot, T, (), typename T, bool isReuseSource = false)
DAVSIM_BINARY_FORM(Hypot, Hypot, Hypot, T, (DAVSIM_TMP, ), typename T, bool isReuseSource = false)

DAVSIM_QUANTIZATION(Quantize, D, DAVSIM_QUANTIZE_MAP, (), ())
DAVSIM_QUANTIZATION(Quantize, D, DAVSIM_QUANTIZE_MAP, (DAVSIM_TMP, ), ())
DAVSIM_QUANTIZATION(Dequantize, S, (davsim::LaneOp::AntiQuantize), (), ())
DAVSIM_QUANTIZATION(Dequantize, S, (davsim::LaneOp::AntiQuantize), (), (DAVSIM_TMP, ))
DAVSIM_QUANTIZATION(AntiQuantize, S, (davsim::LaneOp::AntiQuantize), (), ())
DAVSIM_QUANTIZATION(AntiQuantize, S, (davsim::LaneOp::AntiQuantize), (), (DAVSIM_TMP, ))

template <typename T, bool isReuseSource = false>
DAVSIM_INLINE void Hypot(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1) {
    Hypot(dst, src0, src1, src0.GetSize());
}
template <typename T, bool isReuseSource = false>
DAVSIM_INLINE void Hypot(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, DAVSIM_TMP) {
    Hypot(dst, src0, src1, src0.GetSize());
}
// clang-format on

} // namespace AscendC

#undef DAVSIM_TMP
#undef DAVSIM_RUN
#undef DAVSIM_SOURCE
#undef DAVSIM_CONFIG
#undef DAVSIM_UNARY_FORM
#undef DAVSIM_UNARY
#undef DAVSIM_BINARY_FORM
#undef DAVSIM_BITWISE
#undef DAVSIM_LOGICAL
#undef DAVSIM_LOGICAL_WITH_SCALAR
#undef DAVSIM_FMA
#undef DAVSIM_SIN_COS
#undef DAVSIM_QUANTIZATION
#undef DAVSIM_QUANTIZE_MAP
