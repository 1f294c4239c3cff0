// The table that people keep while they optimise, and the same for scripts and for a browser.
#pragma once

#include "tools/report/comparison.h"
#include "tools/report/style.h"

namespace davsim::report {

std::string comparison_text(const Comparison& comparison, Style style);
std::string comparison_json(const Comparison& comparison);
std::string comparison_page(const Comparison& comparison);

} // namespace davsim::report
