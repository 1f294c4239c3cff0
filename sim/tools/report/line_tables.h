// The terminal's tables of what warps and vector functions did at each source line.
#pragma once

#include <string>

#include "common/results/registers.h"
#include "common/results/simt.h"
#include "tools/report/style.h"

namespace davsim::report {

/// One line: the blocks, their shared memory and the data cache.
std::string threads_summary(const results::SimtFigures& simt);

/// The lines that take most of the warps' time, in the order of the source.
std::string warp_table(const results::SimtFigures& simt, Style style);

/// One line: the calls of vector functions, and how fast they ran.
std::string functions_summary(const results::RegisterFigures& registers);

/// The lines that stall most, in the order of the source.
std::string register_table(const results::RegisterFigures& registers, Style style);

} // namespace davsim::report
