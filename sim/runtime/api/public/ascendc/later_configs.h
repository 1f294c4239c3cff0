// The options of the high-level functions that Atlas A2 lacks. Host code names them for any chip.
#pragma once

#include "ascendc/vector_cast.h"

#define DAVSIM_CONFIG(Name, default_config)                                                                            \
    struct Name##Config {                                                                                              \
        bool isReuseSource = false;                                                                                    \
        int8_t scalarTensorIndex = 1;                                                                                  \
    };                                                                                                                 \
    inline constexpr Name##Config default_config{};
#define DAVSIM_QUANTIZATION(Name)                                                                                      \
    enum class Name##Policy{PER_TENSOR, PER_CHANNEL, PER_TOKEN, PER_GROUP};                                            \
    struct Name##Params {                                                                                              \
        uint32_t m;                                                                                                    \
        uint32_t n;                                                                                                    \
        uint32_t groupSize = 0;                                                                                        \
    };

namespace AscendC {

// clang-format off
DAVSIM_CONFIG(BitwiseAnd, DEFAULT_BITWISE_AND_CONFIG) DAVSIM_CONFIG(BitwiseOr, DEFAULT_BITWISE_OR_CONFIG)
DAVSIM_CONFIG(BitwiseXor, DEFAULT_BITWISE_XOR_CONFIG) DAVSIM_CONFIG(BitwiseNot, DEFAULT_BITWISE_NOT_CONFIG)
DAVSIM_CONFIG(LogicalAnd, DEFAULT_LOGICAL_AND_CONFIG) DAVSIM_CONFIG(LogicalAnds, DEFAULT_LOGICAL_ANDS_CONFIG)
DAVSIM_CONFIG(LogicalOr, DEFAULT_LOGICAL_OR_CONFIG) DAVSIM_CONFIG(LogicalOrs, DEFAULT_LOGICAL_ORS_CONFIG)
DAVSIM_CONFIG(LogicalXor, DEFAULT_LOGICAL_XOR_CONFIG) DAVSIM_CONFIG(LogicalNot, DEFAULT_LOGICAL_NOT_CONFIG)
DAVSIM_CONFIG(Clamp, DEFAULT_CLAMP_CONFIG) DAVSIM_CONFIG(Fma, DEFAULT_FMA_CONFIG)
DAVSIM_CONFIG(IsInf, DEFAULT_IS_INF_CONFIG) DAVSIM_CONFIG(IsNan, DEFAULT_IS_NAN_CONFIG)
DAVSIM_CONFIG(Rint, DEFAULT_RINT_CONFIG) DAVSIM_CONFIG(SinCos, DEFAULT_SINCOS_CONFIG)
DAVSIM_QUANTIZATION(Quantize) DAVSIM_QUANTIZATION(Dequantize) DAVSIM_QUANTIZATION(AntiQuantize)

struct QuantizeConfig { QuantizePolicy policy; bool hasOffset; RoundMode roundMode = RoundMode::CAST_RINT; int32_t kDim = 1; };
struct DequantizeConfig { DequantizePolicy policy; bool hasOffset = false; int32_t kDim = 1; };
struct AntiQuantizeConfig { AntiQuantizePolicy policy; bool hasOffset; int32_t kDim = 1; };
// clang-format on

} // namespace AscendC

#undef DAVSIM_CONFIG
#undef DAVSIM_QUANTIZATION
