// Which assumed hardware keys a launch's time leans on.
#pragma once

#include "model/analysis/timed_launch.h"

namespace davsim::analysis {

/// Of an observed pass. The largest share first.
std::vector<results::Assumption> assumptions_of(const TimedLaunch& timed);

} // namespace davsim::analysis
