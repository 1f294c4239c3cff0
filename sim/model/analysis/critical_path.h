#pragma once

#include "model/analysis/timed_launch.h"

namespace davsim::analysis {

/// By cause and by line. The pass must have been observed.
results::CriticalPath critical_path_of(const TimedLaunch& timed);

/// Without those that take no time, the largest first, and each with its share of the whole.
std::vector<results::CauseTime> ranked(std::vector<results::CauseTime> causes, double whole_us);

} // namespace davsim::analysis
