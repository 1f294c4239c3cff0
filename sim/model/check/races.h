#pragma once

#include <functional>
#include <vector>

#include "common/isa/trace.h"
#include "common/results/finding.h"

namespace davsim::check {

/// The races and the false sharing of a completed launch, between pipes and between cores, whatever its timing,
/// and the cross-core flags that could overflow.
/// `auto_sync`: the vendor's compiler orders each Vector instruction after the one before.
/// `heartbeat` is called often during a long check, and stops it by throwing.
std::vector<results::Finding>
find_races(const isa::Launch& launch, bool auto_sync = true, const std::function<void()>& heartbeat = [] {});

} // namespace davsim::check
