#pragma once

#include "common/results/run.h"
#include "model/analysis/timed_launch.h"

namespace davsim::analysis {

results::Energy energy_of(const TimedLaunch& timed);

/// Of the network, L2, DRAM and the host link together.
double traffic_energy_j(const config::Hardware& hardware, const timing::MemoryTraffic& traffic);

/// Gives a run whose launches and times are known its area, its static power and its energy from end to end.
void add_chip_costs(const config::Hardware& hardware, results::Run& run);

} // namespace davsim::analysis
