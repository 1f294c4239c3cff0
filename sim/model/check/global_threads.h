// Races in global memory among the threads of SIMT code.
#pragma once

#include <functional>
#include <vector>

#include "common/isa/trace.h"
#include "common/results/finding.h"

namespace davsim::check {

/// Two warps that touch the same bytes, one of them writing: of two blocks, or of one with no barrier between.
/// Also the loads after a wait for a flag that may find an older line in their cache.
std::vector<results::Finding> find_races_of_threads(const isa::Launch& launch, const std::function<void()>& heartbeat);

} // namespace davsim::check
