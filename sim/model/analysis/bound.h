// What limits a launch.
#pragma once

#include <string>

#include "common/results/figures.h"
#include "model/analysis/work.h"
#include "model/timing/launch_timing.h"

namespace davsim::analysis {

struct Bound {
    std::string kind; ///< "memory", "compute", "scalar", "host link" or "latency"
    std::string reason;
};

/// Within a sentence: "the Vector unit", "MTE2".
std::string unit_name(Pipe pipe);

/// `figures` must be complete but for the bound.
Bound bound_of(const config::Hardware& hardware, const Work& work, const timing::LaunchTiming& timing,
               const results::LaunchFigures& figures);

} // namespace davsim::analysis
