// Greedy run-length folding: a group grows while the next region has the same grid and lies the same step further on.
#include "common/isa/fold.h"

#include <algorithm>

namespace davsim::isa {
namespace {

bool same_grid(const Region& a, const Region& b) {
    return a.run_bytes == b.run_bytes &&
           std::ranges::equal(a.dimensions, b.dimensions, [](const Dimension& x, const Dimension& y) {
               return x.count == y.count && x.stride_bytes == y.stride_bytes;
           });
}

} // namespace

std::vector<Region> folded(const std::vector<Region>& regions, size_t dimension) {
    std::vector<Region> result;
    for (size_t first = 0, end = 1; first < regions.size(); first = end++) {
        const auto gap_before = [&](size_t i) { return regions[i].offset_bytes - regions[i - 1].offset_bytes; };
        while (end < regions.size() && same_grid(regions[first], regions[end]) && gap_before(end) >= 0 &&
               gap_before(end) == gap_before(first + 1)) {
            ++end;
        }
        result.push_back(regions[first]);
        if (end - first > 1) {
            result.back().dimensions[dimension] = {end - first, gap_before(first + 1)};
        }
    }
    return result;
}

} // namespace davsim::isa
