#include "runtime/execute/backlog.h"

#include <algorithm>

#include "runtime/execute/running.h"

namespace davsim::execute {
namespace {

/// This many take 192 MiB.
constexpr size_t most_instructions = size_t{1} << 22;

bool is_global(const OperandUse& use) { return use.used && use.memory == Memory::Global; }

} // namespace

void Backlog::compute(const Issued& instruction, const CoreInfo& core) {
    const std::array<OperandUse, 3>& uses = instruction.shape->operands;
    // A unified core counts as a Cube core, but has a UB, whose readers do not wait for the backlog.
    if (core.has(CoreKind::Vector) || !enabled_ || uses[0].elsewhere) {
        // The two kinds of core share only global memory, and what one writes into a local memory of the other.
        if (!instructions_.empty() && (uses[0].elsewhere || std::ranges::any_of(uses, is_global))) {
            catch_up();
        }
        instruction.compute();
        return;
    }
    if (instructions_.size() == most_instructions) {
        catch_up();
    }
    instructions_.push_back(instruction);
    if (is_global(uses[0]) && uses[0].writes) {
        const std::byte* begin = instruction.operands[0] + uses[0].span.begin;
        const std::byte* end = instruction.operands[0] + uses[0].span.end;
        written_begin_ = written_end_ ? std::min(written_begin_, begin) : begin;
        written_end_ = written_end_ ? std::max(written_end_, end) : end;
    }
}

void Backlog::catch_up() {
    as_own_work([&] { std::ranges::for_each(instructions_, &Issued::compute); });
    instructions_.clear();
    written_begin_ = written_end_ = nullptr;
}

} // namespace davsim::execute
