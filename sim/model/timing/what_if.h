// Changes to how a launch's instructions behave, for a pass that tries out a fix.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace davsim::timing {

struct WhatIf {
    struct Change {

        std::optional<bool> bypass_l2;
        uint32_t burst_alignment = 1;        ///< Each burst in global memory moves down to a multiple of this
        std::optional<uint16_t> extra_flag;  ///< A set or wait uses this one in place of its own
        std::optional<double> vector_cycles; ///< All that a Vector instruction takes
    };

    std::vector<Change> by_shape; ///< Shapes past its end stay as they are
    /// Flags beyond the chip's, and whether each is up when a block starts. One that is up lets every wait pass a
    /// round earlier, which is what one more buffer does.
    std::vector<bool> extra_flags;

    Change& of(uint32_t shape) {
        if (shape >= by_shape.size()) {
            by_shape.resize(shape + 1);
        }
        return by_shape[shape];
    }

    uint16_t add_flag(bool starts_up) {
        extra_flags.push_back(starts_up);
        return extra_flags.size() - 1;
    }
};

} // namespace davsim::timing
