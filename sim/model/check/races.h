#pragma once

#include <functional>
#include <vector>

#include "common/isa/trace.h"
#include "common/results/finding.h"

namespace davsim::check {

/// The size of the scalar unit's data cache.
struct DataCache {
    uint64_t bytes = 32768;
    uint64_t line_bytes = 64; ///< 32, 64 or 128
};

/// The races and the false sharing of a completed launch, between pipes and between cores, whatever its timing,
/// and the cross-core flags that could overflow.
/// `auto_sync`: the vendor's compiler orders each Vector instruction after the one before.
/// `heartbeat` is called often during a long check, and stops it by throwing.
std::vector<results::Finding> find_races(
    const isa::Launch& launch, bool auto_sync = true, const std::function<void()>& heartbeat = [] {},
    DataCache cache = {});

} // namespace davsim::check
