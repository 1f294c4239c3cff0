// A chip with round numbers, so that the expected times follow by hand and outlive any fitting.
#pragma once

#include <string>
#include <vector>

#include "common/base/names.h"
#include "common/config/load.h"
#include "model/timing/chip.h"
#include "support/catch.h"
#include "support/trace_builder.h"

namespace davsim::test {

/// A cycle is a nanosecond. Issue, flags and start-up are free; L2 and DRAM are all but infinitely wide.
inline config::Hardware round_chip(const std::vector<std::string>& changes = {}) {
    std::vector<std::string> settings{"clock=1GHz",
                                      "launch.block_start=0ns",
                                      "launch.per_core=0ns",
                                      "instruction_cache.cold_miss=0ns",
                                      "instruction_cache.cold_gap=0ns",
                                      "instruction_cache.miss=0ns",
                                      "sync.flag=0",
                                      "sync.cross_core=50ns",
                                      "scalar.issue=0",
                                      "scalar.basic_block=1",
                                      "scalar.access=5",
                                      "scalar.latency.load=5",
                                      "scalar.latency.ub_load=5",
                                      "scalar.library.count_call=0",
                                      "l1.read_share=0",
                                      "transfer.ub_port_sharing=0",
                                      "vector.startup.basic=20",
                                      "cube.issue=0",
                                      "cube.latency=60",
                                      "paths.ub_to_gm=128",
                                      "paths.reformat=64",
                                      "transfer.issue=0",
                                      "transfer.burst=0",
                                      "transfer.turn=2KiB",
                                      "transfer.local_issue=0",
                                      "transfer.window_setup=0",
                                      "transfer.local_latency=10",
                                      "transfer.vector_core_requests=128",
                                      "transfer.cube_core_requests=256",
                                      "l2.latency=100ns",
                                      "l2.bandwidth=1000TB/s",
                                      "l2.request=0",
                                      "l2.same_address=0ns",
                                      "l2.same_address_write=0ns",
                                      "dram.row_miss=0ns",
                                      "dram.turnaround=0",
                                      "dram.latency=200ns",
                                      "dram.bandwidth=1000TB/s",
                                      "dram.efficiency=1",
                                      "dram.channels=1",
                                      "dram.same_address=0ns",
                                      "dram.bypass_request=0"};
    settings.insert(settings.end(), changes.begin(), changes.end());
    return config::load_hardware(config::default_chip, settings);
}

inline timing::LaunchTiming timed(const isa::Launch& launch, const std::vector<std::string>& changes = {}) {
    return timing::Chip(round_chip(changes)).run(launch);
}

inline double cycles(const TraceBuilder& trace, const std::vector<std::string>& changes = {}) {
    return timing::cycles_of(timed(trace.launch, changes).duration);
}

inline double stalled(const timing::CoreTiming& core, Pipe pipe, timing::Stall reason) {
    return timing::cycles_of(core.pipes[index_of(pipe)].stalls[index_of(reason)]);
}

/// To within the little that even the widest L2 takes.
inline Approx about(double value) { return Approx(value).margin(0.05); }

} // namespace davsim::test
