// Finds instructions whose operands overlap where the chip forbids it.
//
// The Vector unit reads a repeat whole before it writes it, but starts later repeats before that write has landed. So
// an overlap within a repeat is harmless, and one across repeats gives the old bytes or the new, by chance. The check
// walks the blocks of each repeat once for each shape and distance between two operands. Where they overlap, a trial
// decides: the instruction is applied as it is, and with a copy of the source. If the results differ, it is an error.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "runtime/execute/backlog.h"

namespace davsim::execute {

class OverlapCheck {
public:
    /// Before a Vector instruction is applied.
    void before(const Issued& instruction, Backlog& backlog);

private:
    struct Verdict {
        bool needs_trial = false;
        const char* breach = nullptr; ///< How it breaks the manual's rule, until that has been reported
        uint64_t runs = 0;
    };

    static Verdict verdict_of(const InternedShape& interned, unsigned source, int64_t distance_bytes);
    void judge(const Issued& instruction, unsigned source, int64_t distance_bytes, Backlog& backlog);

    std::unordered_map<uint64_t, Verdict> verdicts_;
};

/// Reports a transfer that changes a layout, and writes some bytes of its destination twice.
void check_distinct_destinations(const InternedShape& interned);

/// Reports a Select whose destination overlaps its bits, which lie at `bits` from it and advance by `step_bytes`.
void check_select_bits(const isa::Shape& select, isa::ByteRange bits, int64_t step_bytes);

} // namespace davsim::execute
