// The C++ that a scalar unit runs between two instructions: which operations, what each needs, and how often.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace davsim::isa {

/// Traces store these values: add new ones at the end.
enum class ScalarClass : uint8_t {
    Simple,   ///< Integer addition, logic, shifts, comparisons and selections
    Multiply, ///< Of integers, and division by a constant
    Divide,   ///< Of any type, and roots
    Float,    ///< Other arithmetic on floats, and conversions
    Load,     ///< From global memory. A ScalarAccess instruction has the address
    Store,    ///< To global memory or UB, likewise
    OwnLoad,  ///< From the stack, or a global variable
    OwnStore, ///< Likewise
    Branch,   ///< A jump forward, or a call of the user's own function
    Loop,     ///< The jump that starts a loop's next round
    UbLoad,
};

struct ScalarOperation {
    ScalarClass kind = ScalarClass::Simple;
    /// The operations of its segment whose results it reads, counted from 1; 0 for none.
    std::array<uint16_t, 3> needs{};
};

/// A basic block, or its part between two calls that may issue an instruction.
struct CodeSegment {
    std::vector<ScalarOperation> operations;
};

struct SegmentRuns {
    uint32_t segment = 0;
    uint64_t count = 0;
};

/// In the order in which each segment first ran.
using CodePath = std::vector<SegmentRuns>;

struct ScalarCode {
    std::vector<CodeSegment> segments;
    std::vector<CodePath> paths{1}; ///< The first is empty

    /// Whether the path is a loop of the kernel's, and not just the way to its next call.
    bool is_long(uint32_t path) const;
};

} // namespace davsim::isa
