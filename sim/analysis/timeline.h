#pragma once

#include <vector>

#include "config/hardware.h"
#include "results/figures.h"
#include "timing/launch_timing.h"

namespace davsim::analysis {

/// The windows that a terminal shows.
std::vector<results::Timeline> timelines_of(const config::Hardware& hardware, const timing::LaunchTiming& timing);

} // namespace davsim::analysis
