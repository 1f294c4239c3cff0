// The bytes that an instruction touches.
#pragma once

#include <array>
#include <cstdint>

#include "davsim/machine.h"

namespace davsim::isa {

enum class Access : uint8_t { Read, Write, ReadWrite };

/// `count` copies of what lies within, each `stride_bytes` after the start of the one before.
struct Dimension {
    uint64_t count = 1;
    int64_t stride_bytes = 0;
};

/// Runs of bytes on a grid of up to three dimensions, innermost first, placed by one address of an instruction.
struct Region {
    Memory memory = Memory::Ub;
    Access access = Access::Read;
    uint8_t operand = 0; ///< Which of the instruction's addresses
    int64_t offset_bytes = 0;
    uint64_t run_bytes = 0;
    std::array<Dimension, 3> dimensions{};

    bool reads() const { return access != Access::Write; }
    bool writes() const { return access != Access::Read; }
    uint64_t runs() const { return dimensions[0].count * dimensions[1].count * dimensions[2].count; }
    uint64_t bytes() const { return run_bytes * runs(); }
};

/// From `begin` up to but not including `end`. Signed, because a faulty access can start before its memory.
struct ByteRange {
    int64_t begin = 0;
    int64_t end = 0;

    bool overlaps(const ByteRange& other) const { return begin < other.end && other.begin < end; }
};

/// The smallest range that holds the region when its operand is at `address`.
inline ByteRange span_of(const Region& region, uint64_t address) {
    const int64_t first = static_cast<int64_t>(address) + region.offset_bytes;
    ByteRange span{first, first + static_cast<int64_t>(region.run_bytes)};
    for (const Dimension& dimension : region.dimensions) {
        const int64_t reach = static_cast<int64_t>(dimension.count - 1) * dimension.stride_bytes;
        (reach < 0 ? span.begin : span.end) += reach;
    }
    return span;
}

/// The same bytes in the fewest runs: touching runs are joined, and runs that repeat in place are dropped.
Region simplified(Region region);

/// Calls `visit(address, bytes)` for each run, innermost dimension first.
template <typename Visit>
void for_each_run(const Region& region, uint64_t address, Visit&& visit) {
    const auto& [inner, middle, outer] = region.dimensions;
    for (uint64_t k = 0; k < outer.count; ++k) {
        for (uint64_t j = 0; j < middle.count; ++j) {
            uint64_t run = address + region.offset_bytes + k * outer.stride_bytes + j * middle.stride_bytes;
            for (uint64_t i = 0; i < inner.count; ++i, run += inner.stride_bytes) {
                visit(run, region.run_bytes);
            }
        }
    }
}

} // namespace davsim::isa
