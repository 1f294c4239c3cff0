// The lines of raw intrinsics in a launch, which are kept sorted.
#pragma once

#include <algorithm>

#include "common/isa/trace.h"

namespace davsim::isa {

inline bool is_raw(const Launch& launch, const Shape& shape) {
    return std::ranges::binary_search(launch.raw_sites, shape.site);
}

inline void mark_raw(Launch& launch, const Shape& shape) {
    if (!is_raw(launch, shape)) {
        launch.raw_sites.insert(std::ranges::lower_bound(launch.raw_sites, shape.site), shape.site);
    }
}

} // namespace davsim::isa
