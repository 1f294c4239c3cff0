// The launch with fewer and larger transfers. Each function gives nothing if it finds nothing to merge.
#pragma once

#include "model/analysis/advice/rule.h"

namespace davsim::analysis {

/// Transfers of one shape that step evenly through global memory, with no flag between them, become one.
std::optional<Trial> with_merged_runs(const isa::Launch& launch, const Shapes& transfers);

/// Each loop around one of the transfers runs `factor` times fewer rounds, on tiles that much larger. If it
/// `keeps_rows`, there are as many reductions as before.
std::optional<Trial> with_larger_tiles(const isa::Launch& launch, const Shapes& transfers, uint32_t factor,
                                       bool keeps_rows);

} // namespace davsim::analysis
