#pragma once

#include <vector>

#include "common/config/hardware.h"
#include "common/results/figures.h"
#include "model/timing/launch_timing.h"

namespace davsim::analysis {

/// The windows that a terminal shows.
std::vector<results::Timeline> timelines_of(const config::Hardware& hardware, const timing::LaunchTiming& timing);

} // namespace davsim::analysis
