// Cooperative groups, and address spaces. A group is a mask of a warp's lanes, and a thread's rank is the number of the
// group's lanes below its own.
#include <bit>

#include "davsim/intrinsics/library.h"
#include "simt_api/cooperative_groups.h"

namespace davsim::simt {

uint32_t lane_of_rank(uint32_t mask, uint64_t rank) noexcept {
    for (; rank > 0 && mask != 0; --rank) {
        mask &= mask - 1;
    }
    return mask == 0 ? lane_index() : std::countr_zero(mask);
}

uint32_t ranks_of_lanes(uint32_t mask, uint32_t lanes) noexcept {
    uint32_t ranks = 0;
    for (unsigned rank = 0; mask != 0; mask &= mask - 1, ++rank) {
        ranks |= (lanes >> std::countr_zero(mask) & 1) << rank;
    }
    return ranks;
}

uint32_t tile_of(uint32_t mask, uint32_t size) noexcept {
    const LibraryCall call;
    if (size > warpSize || !std::has_single_bit(size)) {
        unsupported("a tile whose size is not a power of two of at most 32");
    }
    const uint32_t own = std::popcount(mask & lanemask_lt()) / size;
    uint32_t tile = 0;
    for (unsigned rank = 0; mask != 0; mask &= mask - 1, ++rank) {
        tile |= uint32_t{rank / size == own} << std::countr_zero(mask);
    }
    return tile;
}

Space space_of(const volatile void* pointer) noexcept {
    const LibraryCall call;
    const void* plain = const_cast<const void*>(pointer);
    if (is_device_pointer(plain) || is_pinned_pointer(plain)) {
        return Space::Global;
    }
    const uint64_t offset = reinterpret_cast<uint64_t>(plain) - reinterpret_cast<uint64_t>(pointer_to(ub(0)));
    return offset < memory_bytes(Memory::Ub) ? Space::Ub : Space::Local;
}

} // namespace davsim::simt
