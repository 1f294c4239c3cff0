// A comparison of versions as a table for the terminal, as JSON, and as a web page.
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
