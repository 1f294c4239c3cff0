// Races in shared memory among the threads of SIMT code.
#pragma once

#include <functional>
#include <vector>

#include "common/isa/trace.h"
#include "common/results/finding.h"

namespace davsim::check {

/// Two warps of a block that touch the same bytes of UB, one of them writing, with no barrier between. The lanes of
/// one warp run in lockstep, so they cannot race.
std::vector<results::Finding> find_missing_barriers(const isa::Launch& launch, const std::function<void()>& heartbeat);

} // namespace davsim::check
