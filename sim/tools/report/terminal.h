// A run's report for the terminal.
#pragma once

#include <string>

#include "common/results/run.h"
#include "tools/report/style.h"

namespace davsim::report {

/// One screen on a launch. Several launches give a table, and that screen for the longest.
std::string terminal_text(const results::Run& run, Style style);

} // namespace davsim::report
