// The cost of running a command.
#pragma once

#include <cstdint>
#include <functional>

#include "common/base/process.h"

namespace davsim::bench {

struct Cost {
    double wall_seconds = 0;
    double cpu_seconds = 0;
    uint64_t peak_bytes = 0; ///< The most that its processes had resident together, by a look every 4 ms
};

/// The least of each figure over `repeats` runs, each after a call of `prepare`. Throws if the command fails.
Cost measure(const Command& command, unsigned repeats, const std::function<void()>& prepare = {});

} // namespace davsim::bench
