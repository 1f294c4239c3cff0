#pragma once

#include "results/figures.h"
#include "timing/launch_timing.h"

namespace davsim::analysis {

/// The busiest core: all of a short run, and otherwise a few rounds of its loop.
results::Timeline timeline_of(const timing::LaunchTiming& timing, double clock_hz);

} // namespace davsim::analysis
