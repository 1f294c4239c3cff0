#include "common/isa/region.h"

namespace davsim::isa {

Region simplified(Region region) {
    const std::array<Dimension, 3> original = region.dimensions;
    region.dimensions = {};
    unsigned kept = 0;
    for (const Dimension& dimension : original) {
        if (dimension.count == 1 || dimension.stride_bytes == 0) {
            continue;
        }
        Dimension* inner = kept == 0 ? nullptr : &region.dimensions[kept - 1];
        if (!inner && dimension.stride_bytes > 0 && static_cast<uint64_t>(dimension.stride_bytes) <= region.run_bytes) {
            region.run_bytes += (dimension.count - 1) * dimension.stride_bytes;
        } else if (inner && dimension.stride_bytes == inner->stride_bytes * static_cast<int64_t>(inner->count)) {
            inner->count *= dimension.count;
        } else {
            region.dimensions[kept++] = dimension;
        }
    }
    return region;
}

} // namespace davsim::isa
