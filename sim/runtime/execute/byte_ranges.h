// Arithmetic on ranges of bytes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "common/isa/region.h"

namespace davsim::execute {

constexpr isa::ByteRange range_at(uint64_t begin, uint64_t bytes) {
    return {static_cast<int64_t>(begin), static_cast<int64_t>(begin + bytes)};
}

constexpr isa::ByteRange shifted(isa::ByteRange range, int64_t bytes) {
    return {range.begin + bytes, range.end + bytes};
}

/// One comparison does it: the distance to a pointer before `start` wraps round to a huge number.
inline bool lies_in(const void* pointer, const void* start, uint64_t bytes) {
    return reinterpret_cast<uint64_t>(pointer) - reinterpret_cast<uint64_t>(start) < bytes;
}

/// Sorts the ranges, and joins those that overlap or touch.
inline void merge_ranges(std::vector<isa::ByteRange>& ranges) {
    std::ranges::sort(ranges, {}, &isa::ByteRange::begin);
    size_t kept = 0;
    for (const isa::ByteRange range : ranges) {
        if (kept > 0 && range.begin <= ranges[kept - 1].end) {
            ranges[kept - 1].end = std::max(ranges[kept - 1].end, range.end);
        } else {
            ranges[kept++] = range;
        }
    }
    ranges.resize(kept);
}

} // namespace davsim::execute
