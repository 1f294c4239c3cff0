// What a launch's warps did, by instruction and by line, and what limits them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/results/simt.h"
#include "model/analysis/bound.h"

namespace davsim::analysis {

/// Sums over the instructions of one warp shape, or of several.
struct WarpUse {
    uint64_t instructions = 0; ///< With their arithmetic
    uint64_t lanes = 0;        ///< Active in those
    uint64_t global_accesses = 0;
    uint64_t requests = 0;
    uint64_t fewest_requests = 0;
    uint64_t shared_accesses = 0; ///< Not atomics, which take their turns whatever the banks
    uint64_t ways = 0;
    uint64_t atomic_lanes = 0;
    uint64_t atomic_addresses = 0; ///< The different ones of each instruction
    double time_share = 0;

    WarpUse& operator+=(const WarpUse& other);
    results::WarpFigures figures() const;
};

/// By shape.
std::vector<WarpUse> warp_uses(const config::Hardware& hardware, const isa::Launch& launch,
                               const timing::SimtTiming& timing);

/// By shape. They add up to 1, unless no warp did anything.
std::vector<double> warp_time_shares(const timing::SimtTiming& timing);

/// What the critical path calls the time of such an instruction.
std::string warp_cause(const isa::WarpShape& shape);

/// Empty if the launch has no threads.
std::optional<results::SimtFigures> simt_figures(const config::Hardware& hardware, const isa::Launch& launch,
                                                 const timing::SimtTiming& timing);

/// Whether thread blocks take longer than anything else that a core does.
bool runs_mostly_threads(const timing::LaunchTiming& timing);

/// For such a launch. The reason is not yet a sentence. `busy_memory` is what L2 or DRAM would be as the limit, if it
/// can be one.
Bound simt_bound(const timing::LaunchTiming& launch, const Bound* busy_memory);

} // namespace davsim::analysis
