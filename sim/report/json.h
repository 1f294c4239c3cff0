#pragma once

#include <string>

#include "results/run.h"

namespace davsim::report {

/// The report that scripts read; docs/running.md lists its fields. The same run gives the same bytes.
std::string json_text(const results::Run& run);

} // namespace davsim::report
