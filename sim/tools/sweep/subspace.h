// The combinations of some of a plan's axes. A point is the sum of its offsets in subspaces that share out all axes.
#pragma once

#include <cstdint>
#include <vector>

namespace davsim::sweep {

/// Its members count from 0, and its last dimension changes fastest.
class Subspace {
public:
    struct Dimension {
        size_t axis = 0;
        uint32_t steps = 0;
        uint32_t point_stride = 0; ///< Between points that are one step apart
        uint32_t stride = 0;       ///< The same between members. The constructor sets it.

        uint32_t step_of(uint32_t member) const { return member / stride % steps; }
    };

    Subspace() = default;
    explicit Subspace(std::vector<Dimension> dimensions) : dimensions_(std::move(dimensions)) {
        for (auto dimension = dimensions_.rbegin(); dimension != dimensions_.rend(); ++dimension) {
            dimension->stride = size_;
            size_ *= dimension->steps;
        }
    }

    const std::vector<Dimension>& dimensions() const { return dimensions_; }
    uint32_t size() const { return size_; }

    uint32_t offset_of(uint32_t member) const {
        uint32_t offset = 0;
        for (const Dimension& dimension : dimensions_) {
            offset += dimension.step_of(member) * dimension.point_stride;
        }
        return offset;
    }

    uint32_t member_at(uint32_t point) const {
        uint32_t member = 0;
        for (const Dimension& dimension : dimensions_) {
            member += point / dimension.point_stride % dimension.steps * dimension.stride;
        }
        return member;
    }

private:
    std::vector<Dimension> dimensions_;
    uint32_t size_ = 1;
};

} // namespace davsim::sweep
