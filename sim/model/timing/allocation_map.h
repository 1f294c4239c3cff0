// Which of a launch's allocations an address in global memory belongs to.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "common/isa/trace.h"

namespace davsim::timing {

class AllocationMap {
public:
    explicit AllocationMap(std::span<const isa::Allocation> allocations) {
        for (uint32_t index = 0; index < allocations.size(); ++index) {
            ranges_.push_back(
                {allocations[index].address, allocations[index].address + allocations[index].bytes, index});
        }
        std::ranges::sort(ranges_, {}, &Range::end);
    }

    /// The number of allocations, for an address that is in none.
    uint32_t find(uint64_t address) const {
        const auto range = std::ranges::upper_bound(ranges_, address, {}, &Range::end);
        return range != ranges_.end() && range->begin <= address ? range->index : ranges_.size();
    }

private:
    struct Range {
        uint64_t begin = 0;
        uint64_t end = 0;
        uint32_t index = 0;
    };

    std::vector<Range> ranges_;
};

} // namespace davsim::timing
