// The table that people keep while they optimise.
#pragma once

#include <string>
#include <vector>

#include "tools/report/style.h"

namespace davsim::report {

struct NamedReport {
    std::string name;
    std::string json; ///< From `json_text`, of this or any other version of davsim
};

/// A row for each report, with its speed-up over the first that did not fail. Several launches count as one.
/// Throws InputError, with the name, for a text that is not a report.
std::string comparison_text(const std::vector<NamedReport>& reports, Style style);

} // namespace davsim::report
