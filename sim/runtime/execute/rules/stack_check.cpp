// Finds data that is lost because the stack, which is the UB that no buffer has, was handed out twice.
//
// Nothing gives the stack back, so a run cannot see where a tensor from PopStackBuffer dies. But data that has been
// written and not yet read is surely wanted. Each time that the stack is taken, and when the block ends, the check
// scans the core's new instructions. Data that was unread when the stack changed hands must be read before it is
// written again.
#include <algorithm>
#include <utility>

#include "davsim/rules.h"
#include "runtime/execute/byte_ranges.h"
#include "runtime/execute/device.h"
#include "runtime/execute/launch.h"

namespace davsim::execute {
namespace {

class StackCheck {
public:
    StackCheck() = default;
    StackCheck(const StackCheck&) = delete;
    StackCheck& operator=(const StackCheck&) = delete;
    ~StackCheck() { catch_up(); }

    void take(isa::ByteRange stack, bool by_kernel) {
        catch_up();
        if (stack.begin != popped_.begin) {
            popped_ = unread_ = {}; // The kernel has set other buffers aside since
        }
        popped_ = by_kernel ? stack : popped_;
        handed_on_ = unread_;
        taker_ = running.site;
    }

private:
    static bool is_empty(isa::ByteRange range) { return range.begin == range.end; }

    void catch_up() {
        const std::vector<isa::Instruction>& instructions = core_.recorder.instructions();
        for (; !is_empty(popped_) && seen_ < instructions.size(); ++seen_) {
            const InternedShape& interned = core_.launch.shapes[instructions[seen_].shape];
            // An instruction reads before it writes, but a function that works on its source's bytes loses the source.
            for (const bool reads : {!interned.is_own_step, interned.is_own_step}) {
                for (size_t operand = 0; operand < interned.operands.size(); ++operand) {
                    const OperandUse& use = interned.operands[operand];
                    const isa::ByteRange bytes = shifted(use.span, instructions[seen_].addresses[operand]);
                    if ((reads ? use.reads : use.writes) && use.memory == Memory::Ub && bytes.overlaps(popped_)) {
                        reads ? read(bytes) : write(bytes, interned.is_own_step);
                    }
                }
            }
        }
        seen_ = instructions.size();
    }

    void read(isa::ByteRange bytes) {
        if (bytes.overlaps(unread_)) {
            unread_ = handed_on_ = {};
        }
    }

    void write(isa::ByteRange bytes, bool is_own_step) {
        if (bytes.overlaps(handed_on_)) {
            const InlineLibraryCall entry(taker_);
            const Site site = std::exchange(running.site, taker_);
            check_rule(Rule::StackIsFree, false);
            running.site = site;
            unread_ = handed_on_ = {};
        }
        if (!is_own_step && is_empty(handed_on_)) {
            const bool extends = bytes.begin <= unread_.end && bytes.end >= unread_.begin;
            unread_ = extends ? isa::ByteRange{std::min(bytes.begin, unread_.begin), std::max(bytes.end, unread_.end)}
                              : bytes;
        }
    }

    Core& core_ = running_core();
    size_t seen_ = 0;
    isa::ByteRange popped_;
    isa::ByteRange unread_;    ///< The kernel's last stretch of writes
    isa::ByteRange handed_on_; ///< What was unread when the stack was last taken, if it still is
    Site taker_ = nullptr;
};

} // namespace
} // namespace davsim::execute

namespace davsim {

void note_stack_taken(OperandBytes stack) {
    if (execute::device().options().check) {
        // A function of the library has a call of its own open around that which takes the stack.
        core_state<execute::StackCheck>().take(execute::range_at(stack.offset, stack.count),
                                               execute::running.call_depth == 1);
    }
}

} // namespace davsim
