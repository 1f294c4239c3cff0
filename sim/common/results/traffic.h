#pragma once

#include <cstdint>

namespace davsim::results {

/// As every rate of a launch, it is over the cores' cycles, without the launch overhead.
struct Traffic {
    uint64_t bytes = 0;
    double bytes_per_second = 0;
    double peak_bytes_per_second = 0;
    double utilization = 0;
};

} // namespace davsim::results
