#pragma once

#include "common/results/counters.h"
#include "model/analysis/timed_launch.h"

namespace davsim::analysis {

/// The timing must be of a pass that counted blocks.
results::Counters counters_of(const TimedLaunch& timed);

} // namespace davsim::analysis
