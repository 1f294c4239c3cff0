#include "runtime/execute/registers/operations.h"

#include <fmt/core.h>

#include "common/base/names.h"

namespace davsim::reg {
namespace {

using execute::FloatOp;
using Cost = isa::RegisterCost;

template <typename... Types>
constexpr uint32_t type_set(Types... types) {
    return ((1U << static_cast<unsigned>(types)) | ...);
}

constexpr uint32_t floats = type_set(DataType::F16, DataType::F32);
constexpr uint32_t reals = floats | type_set(DataType::Bf16);
constexpr uint32_t octets = type_set(DataType::I8, DataType::U8);
constexpr uint32_t words32 = type_set(DataType::I32, DataType::U32);
constexpr uint32_t words = words32 | type_set(DataType::I16, DataType::U16);
constexpr uint32_t wides = type_set(DataType::I64, DataType::U64);
constexpr uint32_t integers = octets | words | wides;
constexpr uint32_t with_sign = type_set(DataType::I8, DataType::I16, DataType::I32, DataType::I64);
constexpr uint32_t complex_bits = type_set(DataType::U32, DataType::U64);
constexpr uint32_t any_type = ~type_set(DataType::None);

// clang-format off
constexpr OpInfo op_table[] = {
    {Op::Add,            "Add",          reals | integers,       Cost::Simple, Cost::TwoPass, true, FloatOp::Add},
    {Op::Sub,            "Sub",          reals | integers,       Cost::Simple, Cost::TwoPass, true, FloatOp::Sub},
    {Op::Mul,            "Mul",          reals | words | wides,  Cost::Simple, Cost::TwoPass, true, FloatOp::Mul},
    {Op::Div,            "Div",          floats | words | wides, Cost::Iterative, Cost::TwoPass, true, FloatOp::Div},
    {Op::Max,            "Max",          reals | integers,       Cost::Simple, Cost::Simple, true, FloatOp::Max},
    {Op::Min,            "Min",          reals | integers,       Cost::Simple, Cost::Simple, true, FloatOp::Min},
    {Op::Exp,            "Exp",          floats,                 Cost::Iterative, Cost::Iterative, true, FloatOp::Exp},
    {Op::Ln,             "Ln",           floats,                 Cost::Iterative, Cost::Iterative, true, FloatOp::Ln},
    {Op::Log2,           "Log2",         floats,                 Cost::Iterative, Cost::Iterative, true},
    {Op::Log10,          "Log10",        floats,                 Cost::Iterative, Cost::Iterative, true},
    {Op::Abs,            "Abs",          floats | with_sign,     Cost::Simple, Cost::TwoPass, true, FloatOp::Abs},
    {Op::Sqrt,           "Sqrt",         floats,                 Cost::Iterative, Cost::Iterative, true, FloatOp::Sqrt},
    {Op::Relu,           "Relu",         floats | type_set(DataType::I32, DataType::I64), Cost::Simple, Cost::Simple, true, FloatOp::Relu},
    {Op::LeakyRelu,      "LeakyRelu",    floats,                 Cost::Simple, Cost::Simple, true, FloatOp::LeakyRelu},
    {Op::Neg,            "Neg",          floats | with_sign,     Cost::Simple, Cost::TwoPass, true},
    {Op::AbsSub,         "AbsSub",       floats | type_set(DataType::I64), Cost::Simple, Cost::TwoPass, true, FloatOp::Sub},
    {Op::ExpSub,         "ExpSub",       type_set(DataType::F32), Cost::Iterative, Cost::Iterative, true, FloatOp::Sub},
    {Op::MulAddDst,      "MulAddDst",    reals | words | wides,  Cost::Simple, Cost::TwoPass, true},
    {Op::MulDstAdd,      "MulDstAdd",    reals,                  Cost::Simple, Cost::Simple, true},
    {Op::ComplexAdd,     "Add",          complex_bits,           Cost::Simple, Cost::Simple, true},
    {Op::ComplexSub,     "Sub",          complex_bits,           Cost::Simple, Cost::Simple, true},
    {Op::ComplexMul,     "Mul",          complex_bits,           Cost::Simple, Cost::TwoPass, true},
    {Op::ComplexDiv,     "Div",          complex_bits,           Cost::Simple, Cost::TwoPass, true},
    {Op::And,            "And",          any_type,               Cost::Simple},
    {Op::Or,             "Or",           any_type,               Cost::Simple},
    {Op::Xor,            "Xor",          any_type,               Cost::Simple},
    {Op::Not,            "Not",          any_type,               Cost::Simple},
    {Op::ShiftLeft,      "ShiftLeft",    integers,               Cost::Simple},
    {Op::ShiftRight,     "ShiftRight",   integers,               Cost::Simple},
    {Op::Move,           "Move",         any_type,               Cost::Simple},
    {Op::Fill,           "Duplicate",    any_type,               Cost::Simple},
    {Op::Select,         "Select",       any_type,               Cost::Simple},
    {Op::SpreadFirst,    "Duplicate",    any_type,               Cost::Simple},
    {Op::SpreadLast,     "Duplicate",    any_type,               Cost::Simple},
    {Op::CountUp,        "Arange",       floats | with_sign,     Cost::Simple, Cost::TwoPass},
    {Op::CountDown,      "Arange",       floats | with_sign,     Cost::Simple, Cost::TwoPass},
    {Op::Permute,        "Gather",       any_type & ~wides,      Cost::Permute},
    {Op::Squeeze,        "Squeeze",      floats | octets | words, Cost::Squeeze},
    {Op::SqueezeCounted, "Squeeze",      floats | octets | words, Cost::Squeeze},
    {Op::Unsqueeze,      "Unsqueeze",    octets | words,         Cost::Permute},
    {Op::PackLow,        "Pack",         words | wides,          Cost::Shuffle},
    {Op::PackHigh,       "Pack",         words | wides,          Cost::Shuffle},
    {Op::UnpackLow,      "UnPack",       octets | words,         Cost::Shuffle},
    {Op::UnpackHigh,     "UnPack",       octets | words,         Cost::Shuffle},
    {Op::Sum,            "Reduce",       floats | words | wides, Cost::Reduce, Cost::Reduce, true},
    {Op::Largest,        "Reduce",       floats | words | wides, Cost::Reduce, Cost::Reduce, true},
    {Op::Least,          "Reduce",       floats | words | wides, Cost::Reduce, Cost::Reduce, true},
    {Op::BlockSum,       "ReduceDataBlock", floats | words,      Cost::Reduce, Cost::Reduce, true},
    {Op::BlockLargest,   "ReduceDataBlock", floats | words,      Cost::Reduce, Cost::Reduce, true},
    {Op::BlockLeast,     "ReduceDataBlock", floats | words,      Cost::Reduce, Cost::Reduce, true},
    {Op::PairSum,        "PairReduceElem", floats,               Cost::Reduce, Cost::Reduce, true},
    {Op::Histogram,      "Histograms",   type_set(DataType::U8), Cost::Histogram},
    {Op::CumulativeHistogram, "Histograms", type_set(DataType::U8), Cost::Histogram},
    {Op::Interleave,     "Interleave",   any_type,               Cost::Shuffle},
    {Op::Deinterleave,   "DeInterleave", any_type,               Cost::Shuffle},
    {Op::MulWide,        "Mull",         words32,                Cost::TwoPass, Cost::TwoPass, true},
};
// clang-format on
static_assert(std::ranges::all_of(op_table,
                                  [](const OpInfo& row) { return &row - op_table == static_cast<int>(row.op); }));

[[gnu::cold, noreturn]] void stop_for_type(const OpInfo& info, DataType type, Site caller) {
    const execute::InlineLibraryCall entry(caller);
    std::string types;
    for (auto other = DataType::I8; other <= DataType::F32; other = static_cast<DataType>(index_of(other) + 1)) {
        types +=
            (info.types & type_set(other)) != 0 ? fmt::format("{}{}", types.empty() ? "" : ", ", name_of(other)) : "";
    }
    unsupported(fmt::format("{} on registers of {}", info.name, name_of(type)).c_str(),
                ("the chip has it for " + types).c_str());
}

isa::Emulation emulation_for(const Call& call, bool is_real_type) {
    if ((call.op == Op::Div && !is_real_type) || call.op == Op::ComplexDiv) {
        return isa::Emulation::Divide;
    }
    if (call.op == Op::ComplexMul ||
        (bits_of(call.source.type) == 64 && call.op != Op::Move && call.op != Op::Fill && call.op != Op::Select)) {
        return isa::Emulation::Wide;
    }
    if (call.subnormals || call.is_exact) {
        return isa::Emulation::Precise;
    }
    const bool merges_itself = call.op == Op::Move || call.op == Op::Fill || call.op > Op::Select;
    return call.merges && !merges_itself ? isa::Emulation::Merge : isa::Emulation::None;
}

} // namespace

const OpInfo& checked_info(const Call& call, Site caller) {
    const OpInfo& info = op_table[index_of(call.op)];
    if ((info.types & type_set(call.source.type)) == 0) {
        stop_for_type(info, call.source.type, caller);
    }
    return info;
}

uint32_t record(Function& function, Site caller, const Call& call, const OpInfo& info, const Register* d,
                const std::array<uint32_t, 4>& needs) {
    const bool is_real_type = is_real(call.source.type);
    const Cost cost = is_real_type ? info.on_reals : info.on_integers;
    return function
        .record(caller, d,
                {.cost = cost == Cost::Iterative && call.source.type == DataType::F16 ? Cost::Iterative16 : cost,
                 .emulation = emulation_for(call, is_real_type),
                 .vectors = static_cast<uint8_t>(registers_of(call.form) * (call.op >= Op::Interleave ? 2 : 1)),
                 .needs = needs})
        .value;
}

} // namespace davsim::reg
