// Groups of threads: the block, and parts of one warp.
#pragma once

#include "simt_api/asc_simt.h"

namespace davsim::simt {

/// The lane of the mask that has `rank` others below it; the caller's own if there is none.
__attribute__((const)) DAVSIM_EXPORT_AS(ThreadOperation) uint32_t lane_of_rank(uint32_t mask, uint64_t rank) noexcept;
/// The bits of `lanes` that are in the mask, packed together.
__attribute__((const)) DAVSIM_EXPORT_AS(ThreadOperation) uint32_t
    ranks_of_lanes(uint32_t mask, uint32_t lanes) noexcept;
/// The lanes of the mask in the caller's tile of `size`. Stops unless that is a power of two, of at most 32.
DAVSIM_EXPORT_AS(ThreadOperation) uint32_t tile_of(uint32_t mask, uint32_t size) noexcept;

} // namespace davsim::simt

namespace cooperative_groups {

class thread_block {
public:
    static DAVSIM_INLINE void sync() { asc_syncthreads(); }
    static DAVSIM_INLINE unsigned int thread_rank() {
        return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    }
    static DAVSIM_INLINE unsigned int num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
    static DAVSIM_INLINE unsigned int size() { return num_threads(); }
    static DAVSIM_INLINE dim3 group_index() { return blockIdx; }
    static DAVSIM_INLINE dim3 thread_index() { return threadIdx; }
    static DAVSIM_INLINE dim3 dim_threads() { return blockDim; }
    static DAVSIM_INLINE dim3 group_dim() { return blockDim; }
};

/// Some lanes of one warp, as a mask. A thread's rank is the number of the group's lanes below its own.
class coalesced_group {
public:
    DAVSIM_INLINE coalesced_group(uint32_t lanes, uint32_t rank, uint32_t groups)
        : lanes_(lanes), rank_(rank), groups_(groups) {}

    /// Its lanes are in lockstep already.
    DAVSIM_INLINE void sync() const { asc_activemask(); }
    DAVSIM_INLINE unsigned long long thread_rank() const { return __popc(lanes_ & lanemask_lt()); }
    DAVSIM_INLINE unsigned long long num_threads() const { return __popc(lanes_); }
    DAVSIM_INLINE unsigned long long size() const { return num_threads(); }
    DAVSIM_INLINE unsigned long long meta_group_rank() const { return rank_; }
    DAVSIM_INLINE unsigned long long meta_group_size() const { return groups_; }

    template <typename T>
    DAVSIM_INLINE T shfl(T value, int rank) const {
        return from_rank(value, static_cast<unsigned int>(rank) % size());
    }
    template <typename T>
    DAVSIM_INLINE T shfl_up(T value, unsigned int delta) const {
        return from_rank(value, thread_rank() - delta);
    }
    template <typename T>
    DAVSIM_INLINE T shfl_down(T value, unsigned int delta) const {
        return from_rank(value, thread_rank() + delta);
    }

    DAVSIM_INLINE unsigned int ballot(int predicate) const {
        return davsim::simt::ranks_of_lanes(lanes_, asc_ballot(predicate));
    }
    DAVSIM_INLINE int any(int predicate) const { return ballot(predicate) != 0; }
    DAVSIM_INLINE int all(int predicate) const { return ballot(predicate == 0) == 0; }

    DAVSIM_INLINE uint32_t davsim_lanes() const { return lanes_; }

protected:
    template <typename T>
    DAVSIM_INLINE T from_rank(T value, uint64_t rank) const {
        return asc_shfl(value, davsim::simt::lane_of_rank(lanes_, rank));
    }

private:
    uint32_t lanes_;
    uint32_t rank_;
    uint32_t groups_;
};

/// Here it is always a part of one warp.
using thread_group = coalesced_group;

template <unsigned int Size, typename Parent = void>
class thread_block_tile : public coalesced_group {
public:
    static_assert(Size <= 32, "a thread_block_tile of more than one warp is not supported by davsim");

    DAVSIM_INLINE thread_block_tile(const coalesced_group& tile) : coalesced_group(tile) {}

    template <typename T>
    DAVSIM_INLINE T shfl_xor(T value, unsigned int mask) const {
        return from_rank(value, thread_rank() ^ mask);
    }
};

DAVSIM_INLINE thread_block this_thread_block() { return {}; }
DAVSIM_INLINE coalesced_group coalesced_threads() { return {asc_activemask(), 0, 1}; }

DAVSIM_INLINE coalesced_group tiled_partition(const thread_block& /*parent*/, unsigned int size) {
    const uint32_t lanes = davsim::simt::tile_of(~0U, size);
    return {lanes, thread_block::thread_rank() / size, (thread_block::size() + size - 1) / size};
}
DAVSIM_INLINE coalesced_group tiled_partition(const coalesced_group& parent, unsigned int size) {
    const uint32_t lanes = davsim::simt::tile_of(parent.davsim_lanes(), size);
    return {lanes, static_cast<uint32_t>(parent.thread_rank() / size),
            static_cast<uint32_t>((parent.size() + size - 1) / size)};
}
template <unsigned int Size, typename Parent>
DAVSIM_INLINE thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
    return tiled_partition(parent, Size);
}

DAVSIM_INLINE coalesced_group binary_partition(const coalesced_group& parent, bool label) {
    // The ballot has the lanes whose label is true. For the others, the exclusive or inverts it.
    return {parent.davsim_lanes() & (asc_ballot(label) ^ (uint32_t{label} - 1)), label, 2};
}

} // namespace cooperative_groups
