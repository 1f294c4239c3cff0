// The table that people keep while they optimise, and the same for scripts and for a browser.
#pragma once

#include "tools/report/comparison.h"
#include "tools/report/stored_page.h"
#include "tools/report/style.h"

namespace davsim::report {

std::string comparison_text(const Comparison& comparison, Style style);
std::string comparison_json(const Comparison& comparison);
/// The versions that came as pages also play side by side.
std::string comparison_page(const Comparison& comparison, const std::vector<NamedPage>& pages = {});

} // namespace davsim::report
