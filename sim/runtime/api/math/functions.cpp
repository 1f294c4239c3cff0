// The high-level element-wise functions, such as Sin and Gelu, as a table. A row gives a function's formula, and the
// temporary space that the vendor's library takes for it. `math_call` writes out the formula for the operands' types,
// and runs it in chunks of the size that the library would use in the same space.
#include <numbers>
#include <optional>

#include "ascendc/ascend950/math.h"
#include "common/base/names.h"
#include "davsim/architecture.h"
#include "runtime/api/math/approximations.h"
#include "runtime/api/math/integer_power.h"

namespace davsim::ascendc {
namespace math_table {
namespace {

using enum DataType;

struct Arguments {
    Value x;
    Value y; ///< The second source, if there is one
    double parameter;
    DataType type; ///< Of the destination
    bool uses_reciprocal;
};
using In = const Arguments&;

/// Whether a function on half computes in float.
enum class Half : uint8_t { ThroughFloat, StaysHalf };

/// The temporary space that the vendor's library takes, in bytes for each element.
struct Space {
    uint8_t for_float;
    uint8_t for_half;
};

struct MathFunctionInfo {
    MathFunction function;
    const char* name;
    Value (*formula)(In);
    std::optional<Space> space = {}; ///< Where it is not known, the formula's own need holds
    Half half = Half::ThroughFloat;
    uint64_t granule = chunk_granule;
};

template <Value (*Function)(Value)>
Value unary(In in) {
    return Function(in.x);
}
template <Rounding Mode>
Value rounded(In in) {
    return whole(in.x, Mode);
}

Value quotient(In in, Value above, Value below) {
    return in.uses_reciprocal ? above * below.apply(VectorOp::Reciprocal) : above / below;
}

Value swish(In in, Value x, double beta) { return quotient(in, x, exp(x * -beta) + 1); }

constexpr double gelu_scale = 1.5957691216057308; // sqrt(8 / pi)
constexpr double gelu_cubic = 0.044715;

/// The tanh form, as x * sigmoid(y). Neither exponential can overflow.
Value gelu(In in) {
    const Value y = (square(in.x) * in.x * gelu_cubic + in.x) * gelu_scale;
    const Value above = exp(min(y, 0)) * in.x;
    return quotient(in, above, exp(-abs(y)) + 1);
}

Value gated_gelu(In in) {
    const Value minus_y = (square(in.y) + 1 / gelu_cubic) * in.y * (-gelu_scale * gelu_cubic);
    return in.y / (exp(minus_y) + 1) * in.x;
}

/// A parabola stands in for erf. The small offset keeps the sign of 0 from being 0 / 0, but not in half, where it
/// rounds to nothing.
Value parabolic_gelu(In in) {
    const Value moved = in.x + 1e-12;
    const Value sign = quotient(in, moved, abs(moved));
    const Value bend = square(min(abs(in.x * 0.7071), 1.769) - 1.769) * -0.1444 + 0.5;
    return (bend * sign + 0.5) * in.x;
}

Value sign(Value x) {
    const Value zeros = x.formula->constant(x.type(), 0);
    const auto only_where = [&](Condition condition, double value) {
        return where(condition, x.formula->constant(x.type(), value), zeros);
    };
    const Value negative = only_where(x < 0, -1);
    return negative + only_where(x > 0, 1);
}

Value exclusive_or(In in) {
    const Value not_both = ~(in.x & in.y);
    return (in.x | in.y) & not_both;
}

namespace fit = approximations;
using enum Half;
#define DAVSIM_ROW(Name) MathFunction::Name, #Name

constexpr MathFunctionInfo math_functions[] = {
    {DAVSIM_ROW(Sin), unary<fit::sin>, Space{12, 16}},
    {DAVSIM_ROW(Cos), unary<fit::cos>, Space{12, 16}},
    {DAVSIM_ROW(Tan), unary<fit::tan>},
    {DAVSIM_ROW(Asin), unary<fit::asin>},
    {DAVSIM_ROW(Acos), unary<fit::acos>},
    {DAVSIM_ROW(Atan), unary<fit::atan>},
    {DAVSIM_ROW(Sinh), unary<fit::sinh>},
    {DAVSIM_ROW(Cosh), unary<fit::cosh>},
    {DAVSIM_ROW(Tanh), unary<fit::tanh>, Space{4, 8}},
    {DAVSIM_ROW(Asinh), unary<fit::asinh>},
    {DAVSIM_ROW(Acosh), unary<fit::acosh>},
    {DAVSIM_ROW(Atanh), unary<fit::atanh>},
    {DAVSIM_ROW(Erf), unary<fit::erf>, Space{12, 16}},
    {DAVSIM_ROW(Erfc), unary<fit::erfc>},
    {DAVSIM_ROW(Lgamma), unary<fit::lgamma>},
    {DAVSIM_ROW(Digamma), unary<fit::digamma>},
    {DAVSIM_ROW(Exp),
     [](In in) { return in.parameter == 0 ? exp(in.x) : fit::exp_by_series(in.x, static_cast<int>(in.parameter)); }},
    {DAVSIM_ROW(Log), unary<ln>, Space{0, 0}, StaysHalf},
    {DAVSIM_ROW(Log2), [](In in) { return ln(in.x) * std::numbers::log2e; }, Space{0, 4}},
    {DAVSIM_ROW(Log10), [](In in) { return ln(in.x) * std::numbers::log10e; }, Space{0, 0}, StaysHalf},
    {DAVSIM_ROW(Floor), rounded<Rounding::Floor>, Space{0, 4}},
    {DAVSIM_ROW(Ceil), rounded<Rounding::Ceil>, Space{0, 4}},
    {DAVSIM_ROW(Round), rounded<Rounding::NearestEven>, Space{0, 4}},
    {DAVSIM_ROW(Trunc), rounded<Rounding::Trunc>, Space{0, 4}},
    {DAVSIM_ROW(Frac), [](In in) { return in.x - whole(in.x, Rounding::Trunc); }, Space{0, 8}},
    {DAVSIM_ROW(Sign), unary<sign>, Space{12, 6}, StaysHalf},
    {DAVSIM_ROW(ClampMax), [](In in) { return min(in.x, in.parameter); }, Space{0, 0}, StaysHalf},
    {DAVSIM_ROW(ClampMin), [](In in) { return max(in.x, in.parameter); }, Space{0, 0}, StaysHalf},
    {DAVSIM_ROW(Power), [](In in) { return fit::power(in.x, in.y); }, Space{16, 28}},
    // Four rounds cover every quotient of two halves.
    {DAVSIM_ROW(Fmod), [](In in) { return fit::fmod(in.x, in.y, in.type == F16 ? 4 : 3); }},
    {DAVSIM_ROW(Xor), exclusive_or},
    {DAVSIM_ROW(Axpy), [](In in) { return in.x * in.parameter + in.y; }},
    {DAVSIM_ROW(Sigmoid), [](In in) { return 1 / (exp(-in.x) + 1); }, Space{4, 2}, StaysHalf, 1},
    {DAVSIM_ROW(Silu), [](In in) { return swish(in, in.x, 1); }, Space{0, 0}, StaysHalf},
    {DAVSIM_ROW(Swish), [](In in) { return swish(in, in.x, in.parameter); }, Space{0, 0}, StaysHalf},
    {DAVSIM_ROW(Gelu), gelu, Space{8, 4}, StaysHalf},
    {DAVSIM_ROW(FasterGelu), [](In in) { return swish(in, in.x, 1.702); }, Space{4, 2}, StaysHalf},
    {DAVSIM_ROW(FasterGeluV2), parabolic_gelu, Space{12, 6}, StaysHalf},
    {DAVSIM_ROW(GeGLU), gated_gelu},
    {DAVSIM_ROW(SwiGLU), [](In in) { return swish(in, in.y, in.parameter) * in.x; }, Space{0, 12}, ThroughFloat, 1},
    {DAVSIM_ROW(ReGlu), [](In in) { return max(in.y, 0) * in.x; }},
};
#undef DAVSIM_ROW
static_assert(std::size(math_functions) == index_of(MathFunction::ReGlu) + 1);
static_assert(std::ranges::is_sorted(math_functions, {}, &MathFunctionInfo::function));

bool works_in_source(MathFunction function, const MathOperands& operands) {
    return operands.options.reuses_source && operands.dst.type == F32 &&
           (function == MathFunction::Sin || function == MathFunction::Cos);
}

/// The temporary bytes that the vendor's library takes for each element of this call, if they are known.
std::optional<uint32_t> library_bytes_each(const MathFunctionInfo& info, const MathOperands& operands) {
    if (!info.space) {
        return {};
    }
    if (operands.dst.type != F32) {
        return operands.options.high_precision ? info.space->for_float + sizeof(float) : info.space->for_half;
    }
    if (works_in_source(info.function, operands)) {
        return info.space->for_float - sizeof(float);
    }
    const bool fills_scalar =
        operands.first.kind == MathOperand::Kind::Scalar || operands.second.kind == MathOperand::Kind::Scalar;
    return info.space->for_float + (fills_scalar ? sizeof(float) : 0);
}

void write_formula(Formula& formula, const MathFunctionInfo& info, const MathOperands& operands) {
    const DataType type = operands.dst.type;
    const bool widens = (type == F16 || type == Bf16) && (info.half == ThroughFloat || operands.options.high_precision);
    const DataType working = widens ? F32 : type;
    const Value x = read_source(formula, operands.first, working);
    const Value y =
        operands.second.kind == MathOperand::Kind::Absent ? x : read_source(formula, operands.second, working);
    const Value result = info.formula({x, y, value_of(operands.parameter), type, operands.options.high_performance});
    formula.output({operands.dst.view.address(), type}, result,
                   library_bytes_each(info, operands).value_or(UINT32_MAX));
}

void run_on_lanes(const LaneMap& map, const MathOperands& operands, uint32_t count) {
    const auto in = [](const MathOperand& operand) {
        return operand.tensor()                            ? in_lanes(operand.view.address(), operand.type)
               : operand.kind == MathOperand::Kind::Scalar ? in_all_lanes(operand.bits, operand.type)
                                                           : LaneOperand{};
    };
    function_call(map, count, in(operands.dst), {in(operands.first), in(operands.second)});
}

/// For the Ascend 950's second, exact algorithm. The values are the correctly rounded ones, and the time is that of the
/// default algorithm's instructions.
void run_exactly(const MathFunctionInfo& info, const MathOperands& operands, uint32_t count) {
    using enum MathFunction;
    constexpr std::pair<MathFunction, LaneOp> exact[] = {
        {Sin, LaneOp::Sin},   {Cos, LaneOp::Cos},     {Atan, LaneOp::Atan}, {Erf, LaneOp::Erf},
        {Tanh, LaneOp::Tanh}, {Power, LaneOp::Power}, {Fmod, LaneOp::Fmod}};
    if (!chip_has(Feature::RegisterVectors)) {
        not_on_a2((std::string(info.name) + " with a choice of algorithm").c_str());
    }
    require_type(info.name, operands.dst.type, {F16, Bf16, F32});
    Formula formula;
    write_formula(formula, info, operands);
    const LaneOp op = std::ranges::find(exact, info.function, &std::pair<MathFunction, LaneOp>::first)->second;
    run_on_lanes({.name = info.name, .op = op, .instructions = formula.instructions()}, operands, count);
}

bool has_two_sources(MathFunction function) {
    using enum MathFunction;
    return (function >= Power && function <= Axpy) || function >= GeGLU;
}

} // namespace
} // namespace math_table

void math_call(MathFunction function, const MathOperands& operands, const MathOperand& tmp, uint32_t count) {
    const bool is_clamp = function == MathFunction::ClampMax || function == MathFunction::ClampMin;
    const HighLevelCall call(is_clamp ? SetupCost::None : SetupCost::Mask);
    const auto& info = math_table::math_functions[index_of(function)];
    check_overlap(
        info.name, operands.dst.type, covered_by(operands.dst, count),
        {covered_by(operands.first, count), covered_by(operands.second, function == MathFunction::Axpy ? 0 : count)},
        covered_by(tmp));
    const bool is_power = function == MathFunction::Power;
    if ((is_power || function == MathFunction::Sign) && operands.dst.type < DataType::F16 &&
        chip_has(Feature::RegisterVectors)) {
        return math_table::run_on_lanes({info.name, is_power ? LaneOp::Power : LaneOp::Sign}, operands, count);
    }
    if (operands.options.is_exact) {
        return math_table::run_exactly(info, operands, count);
    }
    check_domain(info.name, operands.first.type, covered_by(operands.first, count));
    if (math_table::works_in_source(function, operands)) {
        note_source_reused(covered_by(operands.first, count));
    }
    Scratch scratch(info.name, tmp.tensor());
    if (is_power) {
        scratch.take(power_extra_bytes);
        if (operands.dst.type == DataType::I32) {
            return integer_power(operands, scratch, count);
        }
    }
    Formula formula;
    math_table::write_formula(formula, info, operands);
    formula.run(scratch, count, 1, {math_table::library_bytes_each(info, operands).value_or(0), info.granule});
}

uint32_t math_scratch_bytes(MathFunction function, DataType type, bool reuses_source, bool has_scalar) {
    if (function == MathFunction::Power && type == DataType::I32) {
        return integer_power_bytes;
    }
    // A formula needs most where the destination is also a source.
    MathOperand tensor;
    tensor.kind = MathOperand::Kind::Tensor;
    tensor.type = type;
    MathOperand second = math_table::has_two_sources(function) ? tensor : MathOperand();
    if (has_scalar) {
        second.kind = MathOperand::Kind::Scalar;
    }
    const MathOperands operands{tensor, tensor, second, 2.0F, {reuses_source}};
    const auto& info = math_table::math_functions[index_of(function)];
    Formula formula;
    math_table::write_formula(formula, info, operands);
    return std::max<uint64_t>(math_table::library_bytes_each(info, operands).value_or(0),
                              formula.scratch_bytes_per_element());
}

} // namespace davsim::ascendc
