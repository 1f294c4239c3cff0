// How the vector functions of a launch ran on their registers.
#pragma once

#include <cstdint>
#include <vector>

#include "common/base/source_location.h"

namespace davsim::results {

/// Of one source line, or of all together. The stalls are in cycles, and the mean for an instruction.
struct RegisterLine {
    SourceLocation source;
    uint64_t instructions = 0;
    uint64_t spills = 0;      ///< Results that found no free register
    double operand_stall = 0; ///< For an operand that was on its way
    double unit_stall = 0;    ///< For an arithmetic unit, or a port or bank of UB
    double barrier_stall = 0;
};

struct RegisterFigures {
    uint64_t calls = 0;
    uint64_t cycles = 0; ///< Summed over the calls
    double instructions_per_cycle = 0;
    RegisterLine total;
    std::vector<RegisterLine> lines; ///< In the order of the source
};

} // namespace davsim::results
