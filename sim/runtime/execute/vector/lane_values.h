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

/// Of two numbers whose bits a U32 or a U64 holds. Each part is rounded once.
uint64_t complex_result(LaneOp op, DataType holder, uint64_t a_bits, uint64_t b_bits);
/// HiF8's stochastic rounding, whose threshold is the source's own lowest bits. Where it leaves a value as it is,
/// rounding away from zero applies.
float rounded_hybrid(float value, DataType from);

constexpr uint64_t nan_key = UINT64_MAX;
/// Keys compare as their elements do.
uint64_t sort_key(DataType type, uint64_t bits);

void unpack_lanes(const std::byte* packed, unsigned element_bits, unsigned lanes, LaneBits& bits);
void pack_lanes(const LaneBits& bits, unsigned element_bits, unsigned lanes, std::byte* packed);

} // namespace davsim::execute
