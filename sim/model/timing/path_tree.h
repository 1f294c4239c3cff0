// Every moment in the model has one chain of steps that leads to it from the start of the launch. Chains share their
// beginnings, so they form a tree, and the chain of the launch's last moment is the critical path.
//
// Most branches soon die. Pruning drops them, and sums each unbranched run of steps by shape and cause, so that the
// tree's size depends on the kernel's source and not on how long it runs.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/timing/observation.h"

namespace davsim::timing {

class PathTree {
public:
    static constexpr uint32_t none = UINT32_MAX;

    struct Step {
        Tick ticks = 0;
        uint32_t parent = 0;
        uint32_t shape = no_shape;
        uint32_t entry = none; ///< Its work or handover in the schedule
        uint32_t track : 23 = 0;
        uint32_t scheduled : 1 = 0; ///< It keeps its place in the order, and is never summed
        Cause cause : 8 = Cause::BlockStart;
    };

    explicit PathTree(size_t shapes) : shapes_(shapes), steps_(1) {}

    /// Step 0 is the start of the launch.
    uint32_t add(const Step& step) {
        steps_.push_back(step);
        return steps_.size() - 1;
    }

    bool needs_pruning() const { return steps_.size() >= prune_at_; }
    /// Keeps the chains that end at `tips`, and renumbers those.
    void prune(std::span<uint32_t* const> tips);

    /// In the order of time.
    std::vector<Step> chain_to(uint32_t tip) const;

private:
    static constexpr size_t steps_between_pruning = 1 << 16;

    size_t key_of(const Step& step) const {
        return (step.shape == no_shape ? shapes_ : step.shape) * cause_count + static_cast<size_t>(step.cause);
    }

    size_t shapes_;
    std::vector<Step> steps_;
    size_t prune_at_ = steps_between_pruning;

    // Kept between prunings for their memory alone.
    std::vector<Step> pruned_;
    std::vector<uint8_t> uses_;
    std::vector<uint32_t> sum_by_key_;
};

} // namespace davsim::timing
