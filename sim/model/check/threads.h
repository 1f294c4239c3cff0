// What the checks of SIMT code have in common: ways to go through the accesses of warps.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "common/isa/trace.h"

namespace davsim::check {

/// The runs of UB that a thread block reads, and those that it writes. Each is placed by its offset alone.
std::vector<isa::Region> shared_regions_of(const isa::SimtTrace& trace, size_t block);

constexpr uint64_t thread_cache_line_bytes = 128;

inline bool is_global_access(const isa::WarpShape& shape) {
    return isa::is_access(shape.opcode) && shape.memory == Memory::Global;
}

inline bool is_shared_access(const isa::WarpShape& shape) {
    return isa::is_access(shape.opcode) && shape.memory == Memory::Ub;
}

/// For messages about an access.
inline const char* warp_verb(const isa::WarpShape& access) {
    return access.opcode == isa::WarpOpcode::Load    ? "reads"
           : access.opcode == isa::WarpOpcode::Store ? "writes"
                                                     : "updates";
}

using WarpCode = std::span<const isa::WarpInstruction>;

/// Cuts a thread block at its barriers. Only accesses within one phase can race with each other.
class Phases {
public:
    Phases(const isa::SimtTrace& trace, const isa::ThreadBlock& block)
        : trace_(trace), rest_(block.warp_ends.size()), warps_(rest_.size()) {
        for (size_t warp = 0; warp < rest_.size(); ++warp) {
            rest_[warp] = block.warp(warp);
        }
    }

    bool has_more() const { return !std::ranges::all_of(rest_, &WarpCode::empty); }

    /// What each warp does in the next phase. On the way it calls `note(shape)` for each instruction and barrier.
    const std::vector<WarpCode>& next(const auto& note) {
        for (size_t warp = 0; warp < rest_.size(); ++warp) {
            const WarpCode rest = rest_[warp];
            const auto barrier = std::ranges::find_if(rest, [&](const isa::WarpInstruction& one) {
                const isa::WarpShape& shape = trace_.shapes[one.shape];
                note(shape);
                return shape.opcode == isa::WarpOpcode::Barrier;
            });
            warps_[warp] = {rest.begin(), barrier};
            rest_[warp] = {barrier == rest.end() ? barrier : barrier + 1, rest.end()};
        }
        return warps_;
    }

private:
    const isa::SimtTrace& trace_;
    std::vector<WarpCode> rest_;
    std::vector<WarpCode> warps_;
};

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
