// How the warps of a launch's SIMT code ran.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "common/base/source_location.h"
#include "common/results/traffic.h"

namespace davsim::results {

/// Of one source line, or of all together. The figures are means, and one that does not apply is empty.
struct WarpFigures {
    SourceLocation source;
    uint64_t instructions = 0; ///< Of warps, with their arithmetic
    double active_lanes = 0;   ///< Of 32
    double time_share = 0;     ///< Of the time that warps spent, waits included
    /// For each access to global memory: the 128 B sectors that it touches, and the fewest that could hold its bytes.
    std::optional<double> requests;
    std::optional<double> fewest_requests;
    /// For each load or store in UB: how many different words the busiest bank has to serve.
    std::optional<double> conflict_ways;
};

struct SimtFigures {
    uint64_t thread_blocks = 0;
    uint32_t block_threads = 0; ///< Of the largest
    uint64_t shared_bytes = 0;
    uint64_t cache_bytes = 0;
    std::optional<double> cache_hit_rate; ///< Of the loads' requests
    WarpFigures total;
    std::vector<WarpFigures> lines; ///< In the order of the source
    /// The sectors that pass between the data caches and L2. The peak is that of the cores that ran a block.
    Traffic loads{};
    Traffic stores{};
};

} // namespace davsim::results
