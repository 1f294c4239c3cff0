#include "runtime/execute/vector/table.h"

#include <algorithm>
#include <string>

#include "common/base/names.h"
#include "davsim/architecture.h"
#include "davsim/intrinsics/lane_map.h"
#include "davsim/intrinsics/library.h"

namespace davsim::execute {
namespace vector_table {
namespace {

using enum DataType;
using Op = VectorOp;
using Cost = isa::VectorCost;

template <typename... Types>
constexpr uint32_t set_of(Types... types) {
    return (0 | ... | (1U << index_of(types)));
}

constexpr uint32_t floats = set_of(F16, F32);
constexpr uint32_t numbers = floats | set_of(I16, I32);
constexpr uint32_t integers = set_of(I16, U16, I32, U32);
constexpr uint32_t patterns = floats | integers | set_of(Bf16);

constexpr VectorOpInfo operations[] = {
    {Op::Add, "Add", Cost::Add, 1, 2, numbers, FloatOp::Add},
    {Op::Sub, "Sub", Cost::Add, 1, 2, numbers, FloatOp::Sub},
    {Op::Mul, "Mul", Cost::Multiply, 1, 2, numbers, FloatOp::Mul},
    {Op::Div, "Div", Cost::Divide, 1, 2, floats, FloatOp::Div},
    {Op::Max, "Max", Cost::Compare, 1, 2, numbers, FloatOp::Max},
    {Op::Min, "Min", Cost::Compare, 1, 2, numbers, FloatOp::Min},
    {Op::Adds, "Adds", Cost::Add, 1, 1, numbers, FloatOp::Add},
    {Op::Muls, "Muls", Cost::Multiply, 1, 1, numbers, FloatOp::Mul},
    {Op::Maxs, "Maxs", Cost::Compare, 1, 1, numbers, FloatOp::Max},
    {Op::Mins, "Mins", Cost::Compare, 1, 1, numbers, FloatOp::Min},
    {Op::Exp, "Exp", Cost::Exp, 1, 1, floats, FloatOp::Exp},
    {Op::Ln, "Ln", Cost::Ln, 1, 1, floats, FloatOp::Ln},
    {Op::Abs, "Abs", Cost::Compare, 1, 1, floats, FloatOp::Abs},
    {Op::Sqrt, "Sqrt", Cost::Sqrt, 1, 1, floats, FloatOp::Sqrt},
    {Op::Rsqrt, "Rsqrt", Cost::Reciprocal, 1, 1, floats, FloatOp::Rsqrt},
    {Op::Reciprocal, "Reciprocal", Cost::Reciprocal, 1, 1, floats, FloatOp::Reciprocal},
    {Op::Relu, "Relu", Cost::Compare, 1, 1, floats | set_of(I32), FloatOp::Relu},
    {Op::LeakyRelu, "LeakyRelu", Cost::Multiply, 1, 1, floats, FloatOp::LeakyRelu},
    {Op::And, "And", Cost::Logic, 0, 2, set_of(I16, U16)},
    {Op::Or, "Or", Cost::Logic, 0, 2, set_of(I16, U16)},
    {Op::Not, "Not", Cost::Logic, 0, 1, set_of(I16, U16)},
    {Op::ShiftLeft, "ShiftLeft", Cost::Logic, 0, 1, integers},
    {Op::ShiftRight, "ShiftRight", Cost::Logic, 0, 1, integers},
    {Op::ShiftRightRound, "ShiftRight", Cost::Logic, 0, 1, integers},
    {Op::Axpy, "Axpy", Cost::Multiply, 2, 1, floats, FloatOp::MulAddDst},
    {Op::MulAddDst, "MulAddDst", Cost::MultiplyAccumulate, 2, 2, floats, FloatOp::MulAddDst},
    {Op::FusedMulAdd, "FusedMulAdd", Cost::MultiplyAccumulate, 2, 2, floats, FloatOp::FusedMulAdd},
    {Op::MulAddRelu, "MulAddRelu", Cost::MultiplyAccumulate, 3, 2, floats, FloatOp::MulAddRelu},
    {Op::AddRelu, "AddRelu", Cost::Add, 2, 2, floats | set_of(I16), FloatOp::AddRelu},
    {Op::SubRelu, "SubRelu", Cost::Add, 2, 2, floats | set_of(I16), FloatOp::SubRelu},
    {Op::Duplicate, "Duplicate", Cost::Move, 0, 0, patterns},
    {Op::Copy, "Copy", Cost::Move, 0, 1, patterns},
    {Op::Arange, "Arange", Cost::Add, 0, 0, numbers},
    {Op::Cast, "Cast", Cost::Cast, 0, 1, set_of(F32)},
    {Op::AddReluCast, "AddReluCast", Cost::Cast, 2, 2, 0},
    {Op::SubReluCast, "SubReluCast", Cost::Cast, 2, 2, 0},
    {Op::MulCast, "MulCast", Cost::Cast, 1, 2, 0},
    {Op::AddDeqRelu, "AddDeqRelu", Cost::Cast, 3, 2, 0},
    {Op::CastDeq, "CastDeq", Cost::Cast, 2, 1, 0},
    {Op::CastDeqVector, "CastDeq", Cost::Cast, 2, 1, 0},
};
static_assert(std::size(operations) == index_of(Op::CastDeqVector) + 1);
static_assert(std::ranges::is_sorted(operations, {}, &VectorOpInfo::op));

/// Where the destination has another type than the sources.
struct MixedTypes {
    VectorOp op;
    DataType from;
    uint32_t to;
};

constexpr MixedTypes mixed_types[] = {
    {Op::Axpy, F16, set_of(F32)},
    {Op::MulAddDst, F16, set_of(F32)},
    {Op::Cast, I4, set_of(F16)},
    {Op::Cast, I8, set_of(F16)},
    {Op::Cast, U8, set_of(F16)},
    {Op::Cast, I16, set_of(F16, F32)},
    {Op::Cast, I32, set_of(I16, I64, F16, F32)},
    {Op::Cast, I64, set_of(I32, F32)},
    {Op::Cast, F16, set_of(I4, I8, U8, I16, I32, F32)},
    {Op::Cast, Bf16, set_of(I32, F32)},
    {Op::Cast, F32, set_of(I16, I32, I64, F16, Bf16)},
    {Op::AddReluCast, I16, set_of(I8)},
    {Op::AddReluCast, F16, set_of(I8)},
    {Op::AddReluCast, F32, set_of(F16)},
    {Op::SubReluCast, I16, set_of(I8)},
    {Op::SubReluCast, F16, set_of(I8)},
    {Op::SubReluCast, F32, set_of(F16)},
    {Op::MulCast, F16, set_of(I8, U8)},
    {Op::AddDeqRelu, I32, set_of(F16)},
    {Op::CastDeq, I16, set_of(I8, U8)},
    {Op::CastDeqVector, I16, set_of(I8, U8)},
};

uint32_t destinations_of(VectorOp op, DataType from) {
    uint32_t types = info_of(op).types & set_of(from);
    for (const MixedTypes& row : mixed_types) {
        types |= row.op == op && row.from == from ? row.to : 0;
    }
    return types;
}

uint32_t sources_of(VectorOp op) {
    uint32_t types = info_of(op).types;
    for (const MixedTypes& row : mixed_types) {
        types |= row.op == op ? set_of(row.from) : 0;
    }
    return types;
}

std::string names_in(uint32_t types) {
    std::string names;
    for (size_t type = 0; type <= index_of(F32); ++type) {
        if (types >> type & 1) {
            names += names.empty() ? "" : types >> type == 1 ? " or " : ", ";
            names += name_of(static_cast<DataType>(type));
        }
    }
    return names;
}

} // namespace
} // namespace vector_table

const VectorOpInfo& info_of(VectorOp op) { return vector_table::operations[index_of(op)]; }

void require_supported(const Arithmetic& arithmetic) {
    using namespace vector_table;
    if (has_elementwise(arithmetic)) {
        return;
    }
    const uint32_t destinations = destinations_of(arithmetic.op, arithmetic.source_type);
    const std::string name(info_of(arithmetic.op).name);
    const std::string from(name_of(arithmetic.source_type));
    const std::string what = arithmetic.type == arithmetic.source_type && destinations == 0
                                 ? name + " on " + from
                                 : name + " from " + from + " to " + std::string(name_of(arithmetic.type));
    const std::string fix = destinations == 0
                                ? whose_limit() + name + " takes " + names_in(sources_of(arithmetic.op))
                                : whose_limit() + name + " turns " + from + " into " + names_in(destinations);
    unsupported(what.c_str(), fix.c_str());
}

} // namespace davsim::execute

bool davsim::has_elementwise(const Arithmetic& arithmetic) {
    using namespace execute::vector_table;
    // Most calls keep their type, and need no search of the mixed types.
    const uint32_t same_type = execute::info_of(arithmetic.op).types & set_of(arithmetic.source_type);
    return (same_type & set_of(arithmetic.type)) != 0 ||
           (destinations_of(arithmetic.op, arithmetic.source_type) & set_of(arithmetic.type)) != 0;
}
