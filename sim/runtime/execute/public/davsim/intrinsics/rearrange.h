// Instructions of the Vector unit that move elements about in UB: broadcast, gather, transposition and sorting.
#pragma once

#include "davsim/intrinsics/vector.h"

namespace davsim {

/// Each repeat takes the next 8 elements of `a`, of 16 or 32 bits, and fills a block of `d` with each.
DAVSIM_EXPORT_AS(Vector) void broadcast_to_blocks(DataType type, uint32_t repeats, const Strided& d, Address a);

/// Each lane of `d` is the element, of 16 or 32 bits, at `a` plus that lane's uint32_t in `byte_offsets`.
DAVSIM_EXPORT_AS(Vector)
void gather(DataType type, const Lanes& lanes, const Strided& d, Address a, Address byte_offsets);
/// The same by blocks, 8 to a repeat.
DAVSIM_EXPORT_AS(Vector) void gather_blocks(uint32_t repeats, const Strided& d, Address a, Address byte_offsets);

/// A matrix of 16 by 16 elements of 16 bits. It may be in place.
DAVSIM_EXPORT_AS(Vector) void transpose(DataType type, Address d, Address a);

/// Dense matrices of any size, with elements of 8 to 32 bits. The chip does this in two passes, through the scratch.
DAVSIM_EXPORT_AS(Vector)
void transpose_matrices(DataType type, uint32_t matrices, uint32_t rows, uint32_t columns, Address d, Address a,
                        Address scratch, uint32_t scratch_bytes);

/// The 16 blocks of one side of `transpose_blocks`.
struct BlockList {
    uint32_t offsets_bytes[16] = {}; ///< In UB
    uint16_t repeat_stride = 0;      ///< In blocks
    uint16_t upper_half = 0;         ///< For 8 bits: the last 16 bytes of each block, not the first
};

/// Element j of each block of `a`, in order, becomes block j of `d`: half of it for 8 bits, or blocks 2j and 2j + 1
/// for 32 bits. Each repeat reads before it writes.
DAVSIM_EXPORT_AS(Vector) void transpose_blocks(DataType type, uint32_t repeats, const BlockList& d, const BlockList& a);

/// Sorted data is records: a half or float score, and at byte 4 a uint32_t index.
constexpr unsigned sort_record_bytes = 8;
constexpr unsigned sort_group_records = 32;

/// Each repeat makes records of the next 32 scores and indices, highest score first. Equal scores keep their order,
/// and a NaN is highest.
DAVSIM_EXPORT_AS(Vector) void sort32(DataType type, uint32_t repeats, Address records, Address scores, Address indices);

struct MergeLists {
    Address starts[4] = {};   ///< On a record
    uint32_t lengths[4] = {}; ///< In records
    unsigned count = 4;
    bool stop_at_empty = false; ///< The merge ends when one list has run out
};

/// Merges sorted lists. Of equal scores, the earlier list's come first. Each repeat moves every address on by the
/// lists' total length.
DAVSIM_EXPORT_AS(Vector) void merge_sorted(DataType type, uint32_t repeats, Address records, const MergeLists& lists);
/// How many records the last merge took from each list, 16 bits each. The scalar unit waits for the Vector unit.
DAVSIM_EXPORT_AS(Vector) uint64_t read_merged_register();

} // namespace davsim
