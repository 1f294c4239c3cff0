#include "runtime/execute/backlog.h"

#include <algorithm>

#include "common/base/units.h"
#include "runtime/execute/device.h"
#include "runtime/execute/running.h"

namespace davsim::execute {
namespace {

/// To list a smaller instruction costs about as much as to compute it. The entries must write this much on average.
constexpr int64_t least_mean_bytes = KiB;

bool uses(const InternedShape& shape, Memory memory) {
    return std::ranges::any_of(shape.operands, [=](const OperandUse& use) { return use.used && use.memory == memory; });
}

/// The kernel's own variables have no hooks, and hold another core's values once this one has given way.
bool uses_variables(const Issued& instruction) {
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
        const OperandUse& use = instruction.shape->operands[i];
        if (use.used && use.memory == Memory::Global &&
            !device().memory().in_arena(instruction.operands[i] + use.span.begin)) {
            return true;
        }
    }
    return false;
}

} // namespace

void Backlog::compute(const Issued& instruction, VectorRegisters& registers) {
    const InternedShape& shape = *instruction.shape;
    const OperandUse& destination = shape.operands[0];
    const int64_t spare_bytes = spare_bytes_ + destination.span.end - destination.span.begin - least_mean_bytes;
    const bool uses_ub = uses(shape, Memory::Ub);
    if (spare_bytes < 0 || entries_.size() == most_entries_ || (uses_ub && is_ub_exposed_) ||
        uses_variables(instruction)) {
        // Work within an exposed UB is apart from all entries, which are the Cube cores'.
        const bool is_apart = is_ub_exposed_ && shape.shape.opcode == isa::Opcode::Vector;
        if (!is_apart) {
            catch_up();
        }
        instruction.compute();
        return;
    }
    entries_.push_back({instruction.shape, instruction.operands, instruction.immediate, &registers});
    spare_bytes_ = spare_bytes;
    uses_ub_ = uses_ub_ || uses_ub;
    if (destination.writes && destination.memory == Memory::Global) {
        const std::byte* begin = instruction.operands[0] + destination.span.begin;
        const std::byte* end = instruction.operands[0] + destination.span.end;
        written_begin_ = written_end_ ? std::min(written_begin_, begin) : begin;
        written_end_ = written_end_ ? std::max(written_end_, end) : end;
    }
}

void Backlog::compute_entries() {
    as_own_work([&] {
        for (const Entry& entry : entries_) {
            running.backlog_registers = entry.registers;
            Issued{.shape = entry.shape, .operands = entry.operands, .immediate = entry.immediate}.compute();
        }
    });
    running.backlog_registers = nullptr;
    entries_.clear();
    spare_bytes_ = 0;
    uses_ub_ = false;
    written_begin_ = written_end_ = nullptr;
}

} // namespace davsim::execute
