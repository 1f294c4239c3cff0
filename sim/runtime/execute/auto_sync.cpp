// Keeps a list of the byte ranges that unfinished instructions touch. A scalar access conflicts with an entry if they
// overlap and either writes, and the scalar unit then waits for the latest such instruction of each pipe. Pipes run in
// order, so that wait also retires all earlier entries of the pipe, and a new entry replaces those that it covers.
#include "runtime/execute/auto_sync.h"

#include <algorithm>

#include "common/isa/raw_sites.h"
#include "runtime/execute/byte_ranges.h"
#include "runtime/execute/core.h"
#include "runtime/execute/launch.h"

namespace davsim::execute {
namespace {

/// The chip's queues are far shorter than this, so older instructions have ended there, and a wait for them is free.
constexpr size_t most_touches = 256;

} // namespace

void AutoSync::catch_up() {
    const std::vector<isa::Instruction>& instructions = core_.recorder.instructions();
    for (; seen_ < instructions.size(); ++seen_) {
        const isa::Instruction instruction = instructions[seen_];
        const InternedShape& interned = core_.launch.shapes[instruction.shape];
        const Pipe pipe = interned.shape.pipe;
        const bool is_ordered = pipe != Pipe::Scalar && !isa::is_raw(core_.launch.trace, interned.shape);
        for (size_t operand = 0; is_ordered && operand < interned.operands.size(); ++operand) {
            const OperandUse& use = interned.operands[operand];
            if (!use.used || (use.memory == Memory::Global && !use.writes)) {
                continue;
            }
            const Touch touch{shifted(use.span, instruction.addresses[operand]), static_cast<uint32_t>(seen_), pipe,
                              use.memory, use.writes};
            std::erase_if(touches_, [&](const Touch& older) {
                return older.pipe == pipe && older.memory == touch.memory && older.writes <= touch.writes &&
                       older.span.begin >= touch.span.begin && older.span.end <= touch.span.end;
            });
            touches_.push_back(touch);
        }
        if (touches_.size() > most_touches) {
            wait_for_all({touches_.begin(), touches_.begin() + most_touches / 2});
        }
    }
}

void AutoSync::before_access(Memory memory, isa::ByteRange bytes, bool writes) {
    catch_up();
    std::vector<Touch> conflicts;
    for (const Touch& touch : touches_) {
        if (touch.span.overlaps(bytes) && touch.memory == memory && (touch.writes || writes)) {
            conflicts.push_back(touch);
        }
    }
    if (!conflicts.empty()) {
        wait_for_all(conflicts);
    }
}

void AutoSync::wait_for_all(const std::vector<Touch>& touches) {
    std::array<bool, pipe_count> waited{};
    for (auto touch = touches.rbegin(); touch != touches.rend(); ++touch) {
        if (!std::exchange(waited[index_of(touch->pipe)], true)) {
            wait_for(touch->pipe, touch->index);
        }
    }
}

void AutoSync::wait_for(Pipe pipe, uint32_t index) {
    core_.pipes.require_done(pipe, index);
    core_.recorder.record({.opcode = isa::Opcode::Depend}, {core_.stream, index});
    std::erase_if(touches_, [&](const Touch& touch) { return touch.pipe == pipe && touch.index <= index; });
}

void AutoSync::forget_all() {
    touches_.clear();
    seen_ = core_.recorder.instructions().size();
}

} // namespace davsim::execute
