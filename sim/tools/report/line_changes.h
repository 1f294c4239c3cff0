// Which lines account for the difference between two versions.
#pragma once

#include "tools/report/version.h"

namespace davsim::report {

/// One for each line of either version, in no order.
std::vector<Change> line_changes(const std::vector<VersionLine>& before, const std::vector<VersionLine>& after);

} // namespace davsim::report
