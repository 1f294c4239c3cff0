// What the kernel's and the host's side of the high-level element-wise functions share.
#pragma once

#include "davsim/intrinsics/core.h"

namespace davsim::ascendc {

// clang-format off
enum class MathFunction : uint8_t {
    Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh, Erf, Erfc, Lgamma, Digamma,
    Exp, Log, Log2, Log10, Floor, Ceil, Round, Trunc, Frac, Sign, ClampMax, ClampMin, Power, Fmod, Xor, Axpy,
    Sigmoid, Silu, Swish, Gelu, FasterGelu, FasterGeluV2, GeGLU, SwiGLU, ReGlu,
};
// clang-format on

/// The scratch that a function needs for each element that it works on at a time.
DAVSIM_EXPORT uint32_t math_scratch_bytes(MathFunction function, DataType type, bool reuses_source, bool has_scalar);
/// The scratch that Power needs on top of that.
constexpr uint32_t power_extra_bytes = repeat_bytes;

/// CumSum along rows transposes 16 rows at a time: this much for `columns` of them.
constexpr uint64_t cumsum_scratch_bytes(uint64_t columns, uint64_t element_bytes) {
    return 16 * ((columns + 1) * sizeof(float) + (element_bytes == sizeof(float) ? 0 : columns * element_bytes));
}

} // namespace davsim::ascendc

namespace AscendC {

// The choice of algorithm is for Ascend 950. Atlas A2 has only the first of each.
#define DAVSIM_ALGORITHMS(Name, default_config, first, second)                                                         \
    enum class Name##Algo{first, second};                                                                              \
    struct Name##Config {                                                                                              \
        Name##Algo algo = Name##Algo::first;                                                                           \
    };                                                                                                                 \
    inline constexpr Name##Config default_config{};

DAVSIM_ALGORITHMS(Sin, defaultSinConfig, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
DAVSIM_ALGORITHMS(Cos, defaultCosConfig, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
DAVSIM_ALGORITHMS(Atan, defaultAtanConfig, TAYLOR_EXPANSION, POLYNOMIAL_APPROXIMATION)
DAVSIM_ALGORITHMS(Erf, defaultErfConfig, PADE_APPROXIMATION, SUBSECTION_POLYNOMIAL_APPROXIMATION)
DAVSIM_ALGORITHMS(Tanh, DEFAULT_TANH_CONFIG, INTRINSIC, SUBSECTION_COMPENSATION)
DAVSIM_ALGORITHMS(Power, defaultPowerConfig, INTRINSIC, DOUBLE_FLOAT_TECH)
#undef DAVSIM_ALGORITHMS

constexpr uint32_t FMOD_ITERATION_NUM_MAX = 11;
enum class FmodAlgo { NORMAL, ITERATION_COMPENSATION };
struct FmodConfig {
    FmodAlgo algo = FmodAlgo::NORMAL;
    uint32_t iterationNum = FMOD_ITERATION_NUM_MAX;
};
inline constexpr FmodConfig DEFAULT_FMOD_CONFIG{};

} // namespace AscendC
