// High-level functions of later chips. A call compiles, so that a kernel may hold one that it never runs on Atlas A2.
#pragma once

#include "ascendc/math.h"
#include "ascendc/vector_cast.h"

namespace davsim::ascendc {

/// Takes any argument, and worse than any other overload does, so that a kernel's own function of the name wins.
struct Anything {
    Anything() = default;
    template <typename T>
    DAVSIM_INLINE Anything(const T& /*argument*/) {}
};

} // namespace davsim::ascendc

#define DAVSIM_LATER_FORM(Name, ...)                                                                                   \
    template <__VA_ARGS__, typename T>                                                                                 \
    DAVSIM_INLINE void DAVSIM_GIVES_WAY Name(const LocalTensor<T>&, davsim::ascendc::Anything,                         \
                                             davsim::ascendc::Anything, davsim::ascendc::Anything = {},                \
                                             davsim::ascendc::Anything = {}, davsim::ascendc::Anything = {}) {         \
        davsim::ascendc::not_on_a2(#Name);                                                                             \
    }
#define DAVSIM_LATER(Name)                                                                                             \
    DAVSIM_LATER_FORM(Name, typename... Named)                                                                         \
    DAVSIM_LATER_FORM(Name, const auto& config, typename... Named)
#define DAVSIM_LATER_WITH_CONFIG(Name)                                                                                 \
    struct Name##Config {                                                                                              \
        bool isReuseSource = false;                                                                                    \
        int8_t scalarTensorIndex = 1;                                                                                  \
    };                                                                                                                 \
    DAVSIM_LATER(Name)
#define DAVSIM_LATER_QUANTIZATION(Name)                                                                                \
    enum class Name##Policy{PER_TENSOR, PER_CHANNEL, PER_TOKEN, PER_GROUP};                                            \
    struct Name##Params {                                                                                              \
        uint32_t m;                                                                                                    \
        uint32_t n;                                                                                                    \
        uint32_t groupSize = 0;                                                                                        \
    };                                                                                                                 \
    DAVSIM_LATER(Name)

namespace AscendC {

// clang-format off
DAVSIM_LATER(IsFinite) DAVSIM_LATER(Where) DAVSIM_LATER(Hypot) DAVSIM_LATER_FORM(Hypot, typename Named, bool isReuseSource)
DAVSIM_LATER_WITH_CONFIG(BitwiseAnd) DAVSIM_LATER_WITH_CONFIG(BitwiseOr) DAVSIM_LATER_WITH_CONFIG(BitwiseXor)
DAVSIM_LATER_WITH_CONFIG(BitwiseNot) DAVSIM_LATER_WITH_CONFIG(LogicalAnd) DAVSIM_LATER_WITH_CONFIG(LogicalAnds)
DAVSIM_LATER_WITH_CONFIG(LogicalOr) DAVSIM_LATER_WITH_CONFIG(LogicalOrs) DAVSIM_LATER_WITH_CONFIG(LogicalXor)
DAVSIM_LATER_WITH_CONFIG(LogicalNot) DAVSIM_LATER_WITH_CONFIG(Clamp) DAVSIM_LATER_WITH_CONFIG(Fma)
DAVSIM_LATER_WITH_CONFIG(IsInf) DAVSIM_LATER_WITH_CONFIG(IsNan) DAVSIM_LATER_WITH_CONFIG(Rint)
DAVSIM_LATER_WITH_CONFIG(SinCos)
DAVSIM_LATER_QUANTIZATION(Quantize) DAVSIM_LATER_QUANTIZATION(Dequantize) DAVSIM_LATER_QUANTIZATION(AntiQuantize)

struct QuantizeConfig { QuantizePolicy policy; bool hasOffset; RoundMode roundMode = RoundMode::CAST_RINT; int32_t kDim = 1; };
struct DequantizeConfig { DequantizePolicy policy; bool hasOffset = false; int32_t kDim = 1; };
struct AntiQuantizeConfig { AntiQuantizePolicy policy; bool hasOffset; int32_t kDim = 1; };
// clang-format on

} // namespace AscendC

#undef DAVSIM_LATER_FORM
#undef DAVSIM_LATER
#undef DAVSIM_LATER_WITH_CONFIG
#undef DAVSIM_LATER_QUANTIZATION
