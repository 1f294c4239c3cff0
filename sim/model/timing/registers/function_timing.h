// The time that a vector function takes, which depends on nothing outside it.
#pragma once

#include <vector>

#include "common/config/hardware.h"
#include "common/isa/vector_function.h"

namespace davsim::timing {

/// Summed over the turns of one instruction in one call. The stalls are in cycles.
struct RegisterTally {
    double instructions = 0; ///< The chip's, of which an emulated call has several
    double spills = 0;
    double operand_stall = 0;
    double unit_stall = 0;
    double barrier_stall = 0;
};

struct FunctionTiming {
    double cycles = 0;
    /// What its arithmetic would take if nothing ever waited.
    double arithmetic_cycles = 0;
    std::vector<RegisterTally> by_instruction;
};

/// Recent answers are remembered. The reference holds until the next call.
const FunctionTiming& function_timing(const config::Hardware& hardware, const isa::VectorFunction& function);

} // namespace davsim::timing
