// The terminal's section on vector functions.
#pragma once

#include <string>

#include "common/results/registers.h"
#include "tools/report/style.h"

namespace davsim::report {

std::string functions_summary(const results::RegisterFigures& registers);

/// The lines that stall most.
std::string register_table(const results::RegisterFigures& registers, Style style);

} // namespace davsim::report
