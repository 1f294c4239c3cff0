#include "runtime/execute/backlog.h"

#include <algorithm>

#include "common/base/units.h"
#include "runtime/execute/running.h"

namespace davsim::execute {
namespace {

/// This many take 192 MiB.
constexpr size_t most_instructions = size_t{1} << 22;
/// Listing a smaller instruction costs about as much as computing it, so it does not begin a list.
constexpr int64_t least_first_bytes = 2 * KiB;

} // namespace

void Backlog::compute(const Issued& instruction, VectorRegisters& registers) {
    const std::array<OperandUse, 3>& uses = instruction.shape->operands;
    const OperandUse& destination = uses[0];
    if (!enabled_ || (entries_.empty() && destination.span.end - destination.span.begin < least_first_bytes)) {
        instruction.compute();
        return;
    }
    if (entries_.size() == most_instructions) {
        catch_up();
    }
    entries_.push_back({instruction.shape, instruction.operands, instruction.immediate, &registers});
    uses_ub_ = uses_ub_ ||
               std::ranges::any_of(uses, [](const OperandUse& use) { return use.used && use.memory == Memory::Ub; });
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
    uses_ub_ = false;
    written_begin_ = written_end_ = nullptr;
}

} // namespace davsim::execute
