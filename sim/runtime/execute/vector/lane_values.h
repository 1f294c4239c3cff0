// The arithmetic of `run_lane_map`, on the raw bits of one repeat.
#pragma once

#include <array>

#include "davsim/intrinsics/lane_map.h"
#include "runtime/execute/vector/walk.h"

namespace davsim::execute {

/// With zeros above each element's bits.
using LaneBits = std::array<uint64_t, max_lanes_per_repeat>;

struct LaneWork {
    std::array<DataType, 4> types{}; ///< Of d, a, b and c
    std::array<LaneBits, 4> bits{};
    unsigned lanes = 0;
    uint64_t first_lane = 0;
};

void compute_lanes(const LaneMap& map, LaneWork& work);

void unpack_lanes(const std::byte* packed, unsigned element_bits, unsigned lanes, LaneBits& bits);
void pack_lanes(const LaneBits& bits, unsigned element_bits, unsigned lanes, std::byte* packed);

} // namespace davsim::execute
