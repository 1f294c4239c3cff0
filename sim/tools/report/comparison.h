// Several JSON reports as versions of one program, and what accounts for their differences.
#pragma once

#include "tools/report/version.h"

namespace davsim::report {

struct Comparison {
    std::vector<Version> versions;
    std::optional<size_t> baseline; ///< The first version that did not fail
    std::optional<double> max_slowdown_percent;

    bool passes() const;
};

/// Throws InputError for a text that is not a report. With a limit, the first report must have a time, and not be
/// alone.
Comparison compare(const std::vector<NamedReport>& reports, std::optional<double> max_slowdown_percent = {});

} // namespace davsim::report
