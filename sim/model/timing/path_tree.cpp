// Pruning is a garbage collection by mark and compact. A step always comes after its parent, so one pass backwards
// marks the steps that lead to a tip. One pass forwards then copies them, and replaces each run without a fork by one
// sum for each shape and cause.
#include "model/timing/path_tree.h"

#include <algorithm>

namespace davsim::timing {

void PathTree::prune(std::span<uint32_t* const> tips) {
    // A run ends at a joint: a tip, a fork or a scheduled step.
    constexpr uint8_t joint = 2;
    uses_.assign(steps_.size(), 0);
    uses_[0] = joint;
    for (const uint32_t* tip : tips) {
        uses_[*tip] = joint;
    }
    for (size_t index = steps_.size() - 1; index != 0; --index) {
        if (uses_[index] != 0) {
            const Step& step = steps_[index];
            uses_[index] = step.scheduled ? joint : uses_[index];
            uses_[step.parent] = std::min<uint8_t>(joint, uses_[step.parent] + 1);
        }
    }

    // Once a joint has moved, its `parent` holds its new number.
    sum_by_key_.resize((shapes_ + 1) * cause_count);
    pruned_.assign(1, {});
    for (size_t index = 1; index < steps_.size(); ++index) {
        if (uses_[index] != joint) {
            continue;
        }
        Step& last = steps_[index];
        const size_t first_sum = pruned_.size();
        uint32_t above = last.parent;
        for (; uses_[above] != joint; above = steps_[above].parent) {
            const Step& step = steps_[above];
            uint32_t& sum = sum_by_key_[key_of(step)];
            if (sum >= first_sum && sum < pruned_.size() && key_of(pruned_[sum]) == key_of(step)) {
                pruned_[sum].ticks += step.ticks;
            } else {
                sum = pruned_.size();
                pruned_.push_back(step);
            }
        }
        pruned_.push_back(last);
        for (size_t moved = first_sum; moved < pruned_.size(); ++moved) {
            pruned_[moved].parent = moved == first_sum ? steps_[above].parent : moved - 1;
        }
        last.parent = pruned_.size() - 1;
    }
    for (uint32_t* tip : tips) {
        *tip = steps_[*tip].parent;
    }
    steps_.assign(pruned_.begin(), pruned_.end());
    prune_at_ = 4 * (steps_.size() + tips.size()) + steps_between_pruning;
}

std::vector<PathTree::Step> PathTree::chain_to(uint32_t tip) const {
    std::vector<Step> chain;
    for (; tip != 0; tip = steps_[tip].parent) {
        chain.push_back(steps_[tip]);
    }
    std::ranges::reverse(chain);
    return chain;
}

} // namespace davsim::timing
