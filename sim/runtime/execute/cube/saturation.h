// The floating-point saturation mode, which the Cube and the FixPipe share.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

namespace davsim::execute {

/// What lies beyond `largest` becomes that, and a NaN becomes 0.
inline void saturate_floats(std::span<float> values, float largest) {
    for (float& value : values) {
        value = std::isnan(value) ? 0 : std::clamp(value, -largest, largest);
    }
}

} // namespace davsim::execute
