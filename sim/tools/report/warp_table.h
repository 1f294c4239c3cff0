// The terminal's table of what warps did at each source line.
#pragma once

#include <string>

#include "common/results/simt.h"
#include "tools/report/style.h"

namespace davsim::report {

/// One line: the blocks, their shared memory and the data cache.
std::string threads_summary(const results::SimtFigures& simt);

/// The lines that take most of the warps' time, in the order of the source.
std::string warp_table(const results::SimtFigures& simt, Style style);

} // namespace davsim::report
