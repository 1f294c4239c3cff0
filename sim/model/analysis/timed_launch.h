// All that is known of a launch once it has been timed.
#pragma once

#include "common/results/figures.h"
#include "model/analysis/work.h"
#include "model/timing/launch_timing.h"

namespace davsim::analysis {

struct TimedLaunch {
    const config::Hardware& hardware;
    const isa::Launch& launch;
    const Work& work;
    const timing::LaunchTiming& timing;
    const results::LaunchFigures& figures;

    double us(timing::Tick ticks) const { return timing::microseconds_of(ticks, hardware.clock_hz); }
    double us_of_cycles(double cycles) const { return cycles / hardware.clock_hz * 1e6; }

    const std::optional<results::CoreFigures>& cores(CoreKind kind) const {
        return kind == CoreKind::Vector ? figures.vector_cores : figures.cube_cores;
    }
    uint32_t cores_on_chip(CoreKind kind) const {
        return hardware.cores.count * (kind == CoreKind::Vector ? hardware.cores.vectors_per_cube : 1);
    }

    SourceLocation source_at(uint32_t site) const {
        return site < launch.sites.size() ? launch.sites[site] : SourceLocation{};
    }
    SourceLocation source_of(uint32_t shape) const {
        return shape == timing::no_shape ? SourceLocation{} : source_at(launch.shapes[shape].site);
    }
};

} // namespace davsim::analysis
