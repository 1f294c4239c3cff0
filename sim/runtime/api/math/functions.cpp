// The table of high-level element-wise functions.
#include <numbers>

#include "common/base/names.h"
#include "runtime/api/math/approximations.h"
#include "runtime/api/math/operands.h"

namespace davsim::ascendc {
namespace math_table {
namespace {

using enum DataType;

struct Arguments {
    Value x;
    Value y; ///< The second source, if there is one
    double parameter;
    DataType type; ///< Of the destination
};
using In = const Arguments&;

enum class Domain : uint8_t {
    ThroughFloat,
    /// Half stays half: the result is exact, or the vendor's function has no temporary space to widen into.
    OwnFloatType,
};

struct MathFunctionInfo {
    MathFunction function;
    const char* name;
    Value (*formula)(In);
    Domain domain = Domain::ThroughFloat;
};

template <Value (*Function)(Value)>
Value unary(In in) {
    return Function(in.x);
}
template <Rounding Mode>
Value rounded(In in) {
    return whole(in.x, Mode);
}

Value swish(Value x, double beta) { return x / (exp(x * -beta) + 1); }

/// The tanh form, as x * sigmoid(sqrt(8 / pi) * (x + 0.044715 x^3)).
Value gelu(Value x) {
    constexpr double scale = -1.5957691216057308;
    return x / (exp((square(x) * (scale * 0.044715) + scale) * x) + 1);
}

/// A parabola stands in for erf. The small offset gives 0 a sign.
Value parabolic_gelu(Value x) {
    const Value bend = square(min(abs(x) * 0.7071, 1.769) - 1.769) * -0.1444 + 0.5;
    const Value moved = x + 1e-12;
    return (where(moved < 0, -bend, bend) + 0.5) * x;
}

Value sign(Value x) {
    const Value unless_positive = where(x < 0, x.formula->constant(x.type(), -1), 0);
    return where(x > 0, x.formula->constant(x.type(), 1), unless_positive);
}

namespace fit = approximations;
#define DAVSIM_ROW(Name) MathFunction::Name, #Name

constexpr MathFunctionInfo math_functions[] = {
    {DAVSIM_ROW(Sin), unary<fit::sin>},
    {DAVSIM_ROW(Cos), unary<fit::cos>},
    {DAVSIM_ROW(Tan), unary<fit::tan>},
    {DAVSIM_ROW(Asin), unary<fit::asin>},
    {DAVSIM_ROW(Acos), unary<fit::acos>},
    {DAVSIM_ROW(Atan), unary<fit::atan>},
    {DAVSIM_ROW(Sinh), unary<fit::sinh>},
    {DAVSIM_ROW(Cosh), unary<fit::cosh>},
    {DAVSIM_ROW(Tanh), unary<fit::tanh>},
    {DAVSIM_ROW(Asinh), unary<fit::asinh>},
    {DAVSIM_ROW(Acosh), unary<fit::acosh>},
    {DAVSIM_ROW(Atanh), unary<fit::atanh>},
    {DAVSIM_ROW(Erf), unary<fit::erf>},
    {DAVSIM_ROW(Erfc), unary<fit::erfc>},
    {DAVSIM_ROW(Lgamma), unary<fit::lgamma>},
    {DAVSIM_ROW(Digamma), unary<fit::digamma>},
    {DAVSIM_ROW(Exp),
     [](In in) { return in.parameter == 0 ? exp(in.x) : fit::exp_by_series(in.x, static_cast<int>(in.parameter)); }},
    {DAVSIM_ROW(Log), unary<ln>, Domain::OwnFloatType},
    {DAVSIM_ROW(Log2), [](In in) { return ln(in.x) * std::numbers::log2e; }},
    {DAVSIM_ROW(Log10), [](In in) { return ln(in.x) * std::numbers::log10e; }, Domain::OwnFloatType},
    {DAVSIM_ROW(Floor), rounded<Rounding::Floor>},
    {DAVSIM_ROW(Ceil), rounded<Rounding::Ceil>},
    {DAVSIM_ROW(Round), rounded<Rounding::NearestEven>},
    {DAVSIM_ROW(Trunc), rounded<Rounding::Trunc>},
    {DAVSIM_ROW(Frac), [](In in) { return in.x - whole(in.x, Rounding::Trunc); }},
    {DAVSIM_ROW(Sign), unary<sign>, Domain::OwnFloatType},
    {DAVSIM_ROW(ClampMax), [](In in) { return min(in.x, in.parameter); }, Domain::OwnFloatType},
    {DAVSIM_ROW(ClampMin), [](In in) { return max(in.x, in.parameter); }, Domain::OwnFloatType},
    {DAVSIM_ROW(Power), [](In in) { return in.type == I32 ? fit::integer_power(in.x, in.y) : fit::power(in.x, in.y); }},
    // Four rounds cover every quotient of two halves.
    {DAVSIM_ROW(Fmod), [](In in) { return fit::fmod(in.x, in.y, in.type == F16 ? 4 : 3); }},
    {DAVSIM_ROW(Xor), [](In in) { return (in.x | in.y) & ~(in.x & in.y); }},
    {DAVSIM_ROW(Axpy), [](In in) { return in.x * in.parameter + in.y; }},
    {DAVSIM_ROW(Sigmoid), [](In in) { return 1 / (exp(-in.x) + 1); }},
    {DAVSIM_ROW(Silu), [](In in) { return swish(in.x, 1); }, Domain::OwnFloatType},
    {DAVSIM_ROW(Swish), [](In in) { return swish(in.x, in.parameter); }, Domain::OwnFloatType},
    {DAVSIM_ROW(Gelu), unary<gelu>},
    {DAVSIM_ROW(FasterGelu), [](In in) { return swish(in.x, 1.702); }},
    {DAVSIM_ROW(FasterGeluV2), unary<parabolic_gelu>},
    {DAVSIM_ROW(GeGLU), [](In in) { return gelu(in.y) * in.x; }},
    {DAVSIM_ROW(SwiGLU), [](In in) { return swish(in.y, in.parameter) * in.x; }},
    {DAVSIM_ROW(ReGlu), [](In in) { return max(in.y, 0) * in.x; }},
};
#undef DAVSIM_ROW
static_assert(std::size(math_functions) == index_of(MathFunction::ReGlu) + 1);
static_assert(std::ranges::is_sorted(math_functions, {}, &MathFunctionInfo::function));

/// The other types that compile are the 950's.
void require_computable(const MathFunctionInfo& info, DataType type) {
    if (info.function == MathFunction::Power) {
        require_type(info.name, type, {F16, F32, I32});
    } else if (info.function == MathFunction::Sign) {
        require_type(info.name, type, {F16, F32});
    }
}

void write_formula(Formula& formula, const MathFunctionInfo& info, const MathOperands& operands) {
    const DataType type = operands.dst.type;
    const bool widens = (type == F16 || type == Bf16) && info.domain != Domain::OwnFloatType;
    const DataType working = widens ? F32 : type;
    const auto read = [&](const MathOperand& source) {
        return source.tensor() ? formula.input({source.view.address(), source.type}).to(working)
                               : formula.constant(working, value_of(source));
    };
    const Value x = read(operands.first);
    const Value y = operands.second.kind == MathOperand::Kind::Absent ? x : read(operands.second);
    formula.output({operands.dst.view.address(), type}, info.formula({x, y, value_of(operands.parameter), type}));
}

bool has_two_sources(MathFunction function) {
    using enum MathFunction;
    return (function >= Power && function <= Axpy) || function >= GeGLU;
}

} // namespace
} // namespace math_table

void math_call(MathFunction function, const MathOperands& operands, const MathOperand& tmp, uint32_t count) {
    const HighLevelCall call;
    const auto& info = math_table::math_functions[index_of(function)];
    check_overlap(
        info.name, operands.dst.type, covered_by(operands.dst, count),
        {covered_by(operands.first, count), covered_by(operands.second, function == MathFunction::Axpy ? 0 : count)},
        covered_by(tmp));
    math_table::require_computable(info, operands.dst.type);
    Formula formula;
    math_table::write_formula(formula, info, operands);
    formula.run(Scratch(info.name, tmp.tensor()), count);
}

uint32_t math_scratch_bytes(MathFunction function, DataType type) {
    // The worst is where the destination is also a source, or a scalar has to fill a register.
    MathOperand tensor;
    tensor.kind = MathOperand::Kind::Tensor;
    tensor.type = type;
    MathOperand second = math_table::has_two_sources(function) ? tensor : MathOperand();
    if (function == MathFunction::Power) {
        second.kind = MathOperand::Kind::Scalar;
    }
    Formula formula;
    math_table::write_formula(formula, math_table::math_functions[index_of(function)], {tensor, tensor, second, 2.0F});
    return formula.scratch_bytes_per_element();
}

} // namespace davsim::ascendc
