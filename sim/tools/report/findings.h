// Findings for the terminal.
#pragma once

#include <string>
#include <vector>

#include "common/results/finding.h"
#include "tools/report/style.h"

namespace davsim::report {

/// Like a compiler's messages, errors first. It quotes the lines from the source files that it can still read.
std::string findings_text(const std::vector<results::Finding>& findings, Style style);

} // namespace davsim::report
