// The bytes of a region as bit masks, so that strided accesses compare exactly and cheaply. Memory is cut into pages of
// 64 blocks. A patch has one mask for blocks of a page and one for bytes within each of those blocks, so two patches
// overlap just if both pairs of masks do.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "common/isa/region.h"

namespace davsim::check {

constexpr uint64_t page_blocks = 64;
constexpr uint64_t page_bytes = page_blocks * block_bytes;

/// In one page: these bytes of each of these blocks.
struct Patch {
    uint64_t blocks = 0;
    uint32_t bytes = 0;

    bool overlaps(const Patch& other) const { return (blocks & other.blocks) != 0 && (bytes & other.bytes) != 0; }
};

/// The same bytes in the fewest and longest runs, in rising order where that can be.
inline isa::Region compacted(isa::Region region) {
    std::ranges::stable_sort(region.dimensions, {}, &isa::Dimension::stride_bytes);
    return isa::simplified(region);
}

/// `count` bits from bit `first`; at least one.
constexpr uint64_t bit_run(uint64_t first, uint64_t count) { return ~uint64_t{0} >> (64 - count) << first; }

/// Calls `visit(page, patch)` for patches that together hold exactly the region's bytes.
template <typename Visit>
void for_each_patch(const isa::Region& region, uint64_t address, Visit&& visit) {
    std::array<Patch, 8> patches;
    size_t count = 0;
    uint64_t page = 0;
    const auto flush = [&] {
        for (size_t i = 0; i < count; ++i) {
            visit(page, patches[i]);
        }
        count = 0;
    };
    isa::for_each_run(region, address, [&](uint64_t at, uint64_t bytes) {
        for (const uint64_t end = at + bytes; at < end;) {
            const uint64_t within_block = at % block_bytes;
            const uint64_t first_block = at % page_bytes / block_bytes;
            const uint64_t width = std::min(block_bytes - within_block, end - at);
            const uint64_t blocks =
                width < block_bytes ? 1 : std::min(page_blocks - first_block, (end - at) / block_bytes);
            const auto byte_mask = static_cast<uint32_t>(bit_run(within_block, width));
            if (at / page_bytes != page || count == patches.size()) {
                flush();
                page = at / page_bytes;
            }
            size_t same = 0;
            while (same < count && patches[same].bytes != byte_mask) {
                ++same;
            }
            if (same == count) {
                patches[count++] = {0, byte_mask};
            }
            patches[same].blocks |= bit_run(first_block, blocks);
            at += blocks * width;
        }
    });
    flush();
}

} // namespace davsim::check
