// High-level mathematical and activation functions. Without a temporary tensor they borrow the unallocated UB, and
// without a count they cover their source. Macros write out those overloads. Nearly all of them end in `math_call`, and
// the formulas are in sim/runtime/api/math.
#pragma once

#include "ascendc/math_function.h"
#include "ascendc/vector_mask.h"

namespace davsim::ascendc {

/// A tensor or a scalar of any element type, or nothing.
struct MathOperand {
    enum class Kind : uint8_t { Absent, Tensor, Scalar };

    LocalView view;
    uint64_t bits = 0;
    DataType type = DataType::None;
    Kind kind = Kind::Absent;

    MathOperand() = default;
    template <typename T>
    DAVSIM_INLINE MathOperand(const AscendC::LocalTensor<T>& tensor)
        : view(tensor.davsim_view()), type(element_type<T>()), kind(Kind::Tensor) {}
    template <typename T, std::enable_if_t<type_of<T> != DataType::None, int> = 0>
    DAVSIM_INLINE MathOperand(T scalar) : bits(bits_of_value(scalar)), type(type_of<T>), kind(Kind::Scalar) {}

    DAVSIM_INLINE constexpr const LocalView* tensor() const { return kind == Kind::Tensor ? &view : nullptr; }
};

/// The template arguments that change a function's method or its space.
struct MathOptions {
    bool reuses_source = false;
    bool high_precision = false;
    bool high_performance = false;
    bool is_exact = false; ///< The second of two algorithms, which only the Ascend 950 has
};

struct MathOperands {
    MathOperand dst;
    MathOperand first;
    MathOperand second = {};
    MathOperand parameter = {}; ///< A scalar
    MathOptions options = {};
};

DAVSIM_EXPORT_AS(Vector)
void math_call(MathFunction function, const MathOperands& operands, const MathOperand& tmp, uint32_t count);
DAVSIM_EXPORT_AS(Vector)
void cumsum_call(const MathOperand& dst, const MathOperand& last_row, const MathOperand& src, const MathOperand& tmp,
                 uint32_t rows, uint32_t columns, bool along_rows);
/// Stops with an `unsupported` finding.
[[noreturn]] DAVSIM_EXPORT_AS(Vector) void not_on_a2(const char* what);

} // namespace davsim::ascendc

#define DAVSIM_LIST(...) __VA_ARGS__
#define DAVSIM_IN(name) const LocalTensor<T>& name
#define DAVSIM_SCALAR(name) davsim::ascendc::ScalarOf<T> name
#define DAVSIM_TMP const LocalTensor<uint8_t>& sharedTmpBuffer
#define DAVSIM_CALL(Name, operands, tmp, count)                                                                        \
    davsim::ascendc::math_call(davsim::ascendc::MathFunction::Name, {DAVSIM_LIST operands}, tmp, count)

// One overload. These arguments are lists in parentheses: `options` has the template's parameters after T, `parameters`
// the function's after `dst`, and `operands` the members of a MathOperands. `first` is a statement to run before the
// call. In DAVSIM_ALL_FORMS, `measured` is the tensor whose size stands in for a count.
#define DAVSIM_OVERLOAD(Name, options, first, parameters, operands, tmp, count)                                        \
    template <typename T, DAVSIM_LIST options>                                                                         \
    DAVSIM_INLINE void Name(DAVSIM_IN(dst), DAVSIM_LIST parameters) {                                                  \
        DAVSIM_REQUIRE(Name, T);                                                                                       \
        first;                                                                                                         \
        DAVSIM_CALL(Name, operands, tmp, count);                                                                       \
    }
#define DAVSIM_COUNTED(Name, options, first, sources, operands)                                                        \
    DAVSIM_OVERLOAD(Name, options, first, (DAVSIM_LIST sources, DAVSIM_TMP, uint32_t calCount), operands,              \
                    sharedTmpBuffer, calCount)                                                                         \
    DAVSIM_OVERLOAD(Name, options, first, (DAVSIM_LIST sources, uint32_t calCount), operands, {}, calCount)
#define DAVSIM_ALL_FORMS(Name, options, first, sources, operands, measured)                                            \
    DAVSIM_COUNTED(Name, options, first, sources, operands)                                                            \
    DAVSIM_OVERLOAD(Name, options, first, (DAVSIM_LIST sources, DAVSIM_TMP), operands, sharedTmpBuffer,                \
                    measured.GetSize())                                                                                \
    DAVSIM_OVERLOAD(Name, options, first, sources, operands, {}, measured.GetSize())

#define DAVSIM_REUSE (bool isReuseSource = false)
#define DAVSIM_CONFIG(Name, default_config) (bool isReuseSource = false, const Name##Config& config = default_config)
#define DAVSIM_IS_EXACT(Name)                                                                                          \
    config.algo != Name##Algo {}

#define DAVSIM_UNARY(Name) DAVSIM_ALL_FORMS(Name, DAVSIM_REUSE, , (DAVSIM_IN(src)), (dst, src), src)
#define DAVSIM_CONFIGURED(Name, default_config)                                                                        \
    DAVSIM_ALL_FORMS(Name, DAVSIM_CONFIG(Name, default_config), , (DAVSIM_IN(src)),                                    \
                     (dst, src, {}, {}, {isReuseSource, false, false, DAVSIM_IS_EXACT(Name)}), src)
#define DAVSIM_BINARY(Name)                                                                                            \
    DAVSIM_ALL_FORMS(Name, DAVSIM_REUSE, , (DAVSIM_IN(src0), DAVSIM_IN(src1)), (dst, src0, src1), src0)
#define DAVSIM_CONFIGURED_BINARY(Name, default_config, Left, Right, measured)                                          \
    DAVSIM_ALL_FORMS(Name, DAVSIM_CONFIG(Name, default_config), , (Left(src0), Right(src1)),                           \
                     (dst, src0, src1, {}, {false, false, false, DAVSIM_IS_EXACT(Name)}), measured)
#define DAVSIM_GELU(Name)                                                                                              \
    DAVSIM_COUNTED(Name, (bool highPrecision = false, bool highPerformance = false), , (DAVSIM_IN(src)),               \
                   (dst, src, {}, {}, {false, highPrecision, highPerformance}))
#define DAVSIM_CLAMP(Name)                                                                                             \
    DAVSIM_OVERLOAD(Name, DAVSIM_REUSE, , (DAVSIM_IN(src), DAVSIM_TMP, DAVSIM_SCALAR(scalar), uint32_t calCount),      \
                    (dst, src, {}, scalar), sharedTmpBuffer, calCount)                                                 \
    DAVSIM_OVERLOAD(Name, DAVSIM_REUSE, , (DAVSIM_IN(src), DAVSIM_SCALAR(scalar), uint32_t calCount),                  \
                    (dst, src, {}, scalar), {}, calCount)

namespace AscendC {

// clang-format off
DAVSIM_UNARY(Tan) DAVSIM_UNARY(Asin) DAVSIM_UNARY(Acos) DAVSIM_UNARY(Sinh) DAVSIM_UNARY(Cosh) DAVSIM_UNARY(Asinh)
DAVSIM_UNARY(Acosh) DAVSIM_UNARY(Atanh) DAVSIM_UNARY(Erfc) DAVSIM_UNARY(Lgamma) DAVSIM_UNARY(Digamma)
DAVSIM_UNARY(Log) DAVSIM_UNARY(Log2) DAVSIM_UNARY(Log10) DAVSIM_UNARY(Floor) DAVSIM_UNARY(Ceil) DAVSIM_UNARY(Round)
DAVSIM_UNARY(Trunc) DAVSIM_UNARY(Frac) DAVSIM_UNARY(Sign) DAVSIM_UNARY(Sigmoid)
DAVSIM_CONFIGURED(Sin, defaultSinConfig) DAVSIM_CONFIGURED(Cos, defaultCosConfig)
DAVSIM_CONFIGURED(Atan, defaultAtanConfig) DAVSIM_CONFIGURED(Erf, defaultErfConfig)
DAVSIM_CONFIGURED(Tanh, DEFAULT_TANH_CONFIG)
DAVSIM_BINARY(Xor) DAVSIM_BINARY(GeGLU) DAVSIM_BINARY(ReGlu)
DAVSIM_GELU(Gelu) DAVSIM_GELU(FasterGelu) DAVSIM_GELU(FasterGeluV2)
DAVSIM_CLAMP(ClampMax) DAVSIM_CLAMP(ClampMin)

DAVSIM_CONFIGURED_BINARY(Fmod, DEFAULT_FMOD_CONFIG, DAVSIM_IN, DAVSIM_IN, src0)
DAVSIM_CONFIGURED_BINARY(Power, defaultPowerConfig, DAVSIM_IN, DAVSIM_IN, src0)
DAVSIM_CONFIGURED_BINARY(Power, defaultPowerConfig, DAVSIM_IN, DAVSIM_SCALAR, src0)
DAVSIM_CONFIGURED_BINARY(Power, defaultPowerConfig, DAVSIM_SCALAR, DAVSIM_IN, src1)

DAVSIM_COUNTED(Exp, (uint8_t taylorExpandLevel, bool isReuseSource = false), , (DAVSIM_IN(src)),
               (dst, src, {}, taylorExpandLevel))
DAVSIM_ALL_FORMS(SwiGLU, DAVSIM_REUSE, , (DAVSIM_IN(src0), DAVSIM_IN(src1), float beta), (dst, src0, src1, beta), src0)
DAVSIM_OVERLOAD(Silu, DAVSIM_REUSE, , (DAVSIM_IN(src), uint32_t dataSize), (dst, src), {}, dataSize)
DAVSIM_OVERLOAD(Swish, DAVSIM_REUSE, , (DAVSIM_IN(src), uint32_t dataSize, DAVSIM_SCALAR(beta)),
                (dst, src, {}, beta), {}, dataSize)
DAVSIM_OVERLOAD(Axpy, (typename U, bool isReuseSource = false), static_cast<void>(DAVSIM_ACCEPTED_FROM(Axpy, T, U)),
                (const LocalTensor<U>& src, davsim::ascendc::ScalarOf<U> scalar, DAVSIM_TMP, uint32_t calCount),
                (dst, src, dst, scalar), sharedTmpBuffer, calCount)

DAVSIM_REFUSE_OTHER_SCALAR(Power, const LocalTensor<T>&, const LocalTensor<T>&, S)
DAVSIM_REFUSE_OTHER_SCALAR(Power, const LocalTensor<T>&, S, const LocalTensor<T>&)
DAVSIM_REFUSE_OTHER_SCALAR(Swish, const LocalTensor<T>&, const LocalTensor<T>&, U, S)
DAVSIM_REFUSE_OTHER_SCALAR(ClampMax, const LocalTensor<T>&, const LocalTensor<T>&, S)
DAVSIM_REFUSE_OTHER_SCALAR(ClampMax, const LocalTensor<T>&, const LocalTensor<T>&, const LocalTensor<uint8_t>&, S)
DAVSIM_REFUSE_OTHER_SCALAR(ClampMin, const LocalTensor<T>&, const LocalTensor<T>&, S)
DAVSIM_REFUSE_OTHER_SCALAR(ClampMin, const LocalTensor<T>&, const LocalTensor<T>&, const LocalTensor<uint8_t>&, S)

enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };
// clang-format on

struct CumSumConfig {
    bool isLastAxis = true;
    bool isReuseSource = false;
    bool outputLastRow = false;
    CumSumAlgorithm algorithm = CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE;
};
inline constexpr CumSumConfig defaultCumSumConfig{true, false, true};

struct CumSumInfo {
    uint32_t outter = 0;
    uint32_t inner = 0;
};

template <typename T, const CumSumConfig& config = defaultCumSumConfig>
DAVSIM_INLINE void CumSum(DAVSIM_IN(dst), DAVSIM_IN(lastRow), DAVSIM_IN(src),
                          const davsim::ascendc::MathOperand& sharedTmpBuffer, const CumSumInfo& info) {
    DAVSIM_REQUIRE(CumSum, T);
    if constexpr (config.algorithm != CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE) {
        davsim::ascendc::not_on_a2("CumSum with a choice of algorithm");
    }
    davsim::ascendc::cumsum_call(dst, config.outputLastRow ? lastRow : davsim::ascendc::MathOperand(), src,
                                 sharedTmpBuffer, info.outter, info.inner, config.isLastAxis);
}
template <typename T, const CumSumConfig& config = defaultCumSumConfig>
DAVSIM_INLINE void CumSum(DAVSIM_IN(dst), DAVSIM_IN(lastRow), DAVSIM_IN(src), const CumSumInfo& info) {
    CumSum<T, config>(dst, lastRow, src, {}, info);
}

} // namespace AscendC

#undef DAVSIM_LIST
#undef DAVSIM_IN
#undef DAVSIM_SCALAR
#undef DAVSIM_TMP
#undef DAVSIM_CALL
#undef DAVSIM_OVERLOAD
#undef DAVSIM_COUNTED
#undef DAVSIM_ALL_FORMS
#undef DAVSIM_REUSE
#undef DAVSIM_CONFIG
#undef DAVSIM_IS_EXACT
#undef DAVSIM_UNARY
#undef DAVSIM_CONFIGURED
#undef DAVSIM_BINARY
#undef DAVSIM_CONFIGURED_BINARY
#undef DAVSIM_GELU
#undef DAVSIM_CLAMP
