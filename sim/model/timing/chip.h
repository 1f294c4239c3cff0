// The timing model's way in: a chip, with all that outlives a launch. `Dispatcher` runs several launches on it at once.
#pragma once

#include <functional>

#include "common/config/hardware.h"
#include "common/isa/trace.h"
#include "model/timing/cache.h"
#include "model/timing/instruction_cache.h"
#include "model/timing/launch_timing.h"
#include "model/timing/what_if.h"

namespace davsim::timing {

/// Takes the fraction of a launch that is done. May be empty, and may throw to stop the launch.
using Progress = std::function<void(double)>;

/// How one pass over a launch differs from the plain one.
struct Pass {
    bool observed = false;   ///< It fills `LaunchTiming::observation`
    ScheduleLimits schedule; ///< Of an observed pass
    WhatIf what_if;
    bool counts_blocks = false; ///< It fills `LaunchTiming::after_streams`
};

/// A copy has the same contents in its caches.
class Chip {
public:
    explicit Chip(config::Hardware hardware);

    const config::Hardware& hardware() const { return hardware_; }

    /// Runs a launch alone. Throws InputError if it did not complete, if its blocks cannot be placed, or if it hangs.
    LaunchTiming run(const isa::Launch& launch, const Progress& progress = nullptr, const Pass& pass = {});

    /// Drops from L2 the lines that the host's call overwrites. No call of the host brings a line in.
    void observe(const isa::HostEvent& event);

    void empty_caches() {
        l2_.clear();
        code_.clear();
    }

    /// For a trial: from now on, cores that meet at an address do not wait for each other.
    void stop_turns_at_addresses() {
        hardware_.l2.same_address_seconds = hardware_.l2.same_address_write_seconds =
            hardware_.dram.same_address_seconds = 0;
    }

    Cache& l2() { return l2_; }
    CodeHistory& code() { return code_; }

private:
    config::Hardware hardware_;
    Cache l2_;
    CodeHistory code_;
};

} // namespace davsim::timing
