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

constexpr uint64_t thread_cache_line_bytes = 128;

inline bool is_global_access(const isa::WarpShape& shape) {
    return isa::is_access(shape.opcode) && shape.memory == Memory::Global;
}

/// Calls `visit(address, bytes)` for each run of adjoining lanes.
void for_each_run_of_lanes(const isa::SimtTrace& trace, const isa::WarpInstruction& access, const auto& visit) {
    const uint64_t lane_bytes = trace.shapes[access.shape].lane_bytes;
    const std::span<const uint64_t> offsets = trace.offsets_of(access);
    for (size_t first = 0, last = 0; first < offsets.size(); first = ++last) {
        while (last + 1 < offsets.size() &&
               (offsets[last + 1] == offsets[last] || offsets[last + 1] == offsets[last] + lane_bytes)) {
            ++last;
        }
        visit(access.address() + offsets[first], offsets[last] - offsets[first] + lane_bytes);
    }
}

/// With whom threads may order themselves through global memory, by values that the trace does not have.
enum class SelfOrder : uint8_t { None, OtherCores, OwnCoreToo };
SelfOrder self_order_of(const isa::SimtTrace& trace);

} // namespace davsim::check
