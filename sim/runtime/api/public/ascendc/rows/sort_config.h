// The options of the Ascend 950's Sort, which kernels and host tiling code both name.
#pragma once

#include <cstdint>

namespace AscendC {

enum class SortType : uint8_t { RADIX_SORT, MERGE_SORT };
struct SortConfig {
    SortType type = SortType::RADIX_SORT;
    bool isDescend = false;
    bool hasSrcIndex = false;
    bool hasDstIndex = false;
};

} // namespace AscendC
