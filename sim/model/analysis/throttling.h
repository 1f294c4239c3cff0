#pragma once

#include "model/analysis/timed_launch.h"

namespace davsim::analysis {

/// For a launch over the chip's power cap, from its energy within the cores and beyond them.
results::Throttling throttling_of(const TimedLaunch& timed, double cores_j, double traffic_j);

} // namespace davsim::analysis
