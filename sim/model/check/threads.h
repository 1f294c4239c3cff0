// The checks of SIMT code that need only its trace.
#pragma once

#include <functional>
#include <vector>

#include "common/isa/trace.h"
#include "common/results/finding.h"

namespace davsim::check {

/// Two warps of a block that touch the same bytes of UB, one of them writing, with no barrier between. The lanes of
/// one warp run in lockstep, so they cannot race.
std::vector<results::Finding> find_missing_barriers(const isa::Launch& launch, const std::function<void()>& heartbeat);

/// The runs of UB that a thread block reads, and those that it writes. Each is placed by its offset alone.
std::vector<isa::Region> shared_regions_of(const isa::SimtTrace& trace, size_t block);

} // namespace davsim::check
