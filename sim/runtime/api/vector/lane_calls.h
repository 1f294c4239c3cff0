// How the calls that Atlas A2 has too run on a Vector unit with registers.
#pragma once

#include "ascendc/ascend950/lane_call.h"

namespace davsim::ascendc {

/// In place of `elementwise`: it has more types, and its iterative functions take subnormal numbers for zero.
void elementwise_in_registers(const Arithmetic& arithmetic, const Lanes& lanes, const Strided& d, const Strided& a,
                              const Strided& b, uint64_t scalar);

} // namespace davsim::ascendc
