#pragma once

#include "analysis/timed_launch.h"
#include "results/counters.h"

namespace davsim::analysis {

/// The timing must be of a pass that counted blocks.
results::Counters counters_of(const TimedLaunch& timed);

} // namespace davsim::analysis
