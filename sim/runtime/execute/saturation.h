// The floating-point saturation mode, in which a result is never infinite or a NaN.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

namespace davsim::execute {

constexpr float largest_half = 65504;
constexpr float largest_bfloat16 = 0x1.FEp127F;
constexpr uint16_t half_infinity_bits = 0x7c00;
constexpr uint16_t bfloat16_infinity_bits = 0x7f80;

/// What lies beyond `largest` becomes that, and a NaN becomes 0.
inline float saturated_float(float value, float largest) {
    return std::isnan(value) ? 0 : std::clamp(value, -largest, largest);
}

inline void saturate_floats(std::span<float> values, float largest) {
    for (float& value : values) {
        value = saturated_float(value, largest);
    }
}

/// The same for the bits of a half or a bfloat16. The largest finite number is the code just below infinity's.
constexpr uint16_t saturated_bits(uint16_t bits, uint16_t infinity_bits) {
    const uint16_t magnitude = bits & 0x7fff;
    return magnitude < infinity_bits ? bits : magnitude == infinity_bits ? bits - 1 : 0;
}

} // namespace davsim::execute
