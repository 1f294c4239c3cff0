// What the instructions of a schedule read and write, so that a page can follow the data.
#pragma once

#include <optional>
#include <vector>

#include "common/results/schedule.h"
#include "model/analysis/timed_launch.h"

namespace davsim::analysis {

/// Fills in the schedule's footprints and tensors. Gives the footprint of each span of the recorded work.
std::vector<std::optional<uint32_t>> add_footprints(const TimedLaunch& timed, results::Schedule& schedule);

} // namespace davsim::analysis
