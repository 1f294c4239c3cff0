// A run as a trace for ui.perfetto.dev.
#pragma once

#include <string>

#include "common/results/run.h"

namespace davsim::report {

/// The host's calls and the launches' schedules on one axis, in the Chrome Trace Event format.
std::string perfetto_text(const results::Run& run);

} // namespace davsim::report
