// The 16-bit floating-point formats as raw bits. Narrowing rounds to nearest, ties to even, and a NaN stays a NaN.
#pragma once

#include <stdint.h> // NOLINT(modernize-deprecated-headers): kernels use the unqualified names

namespace davsim {

constexpr uint32_t float_to_bits(float value) { return __builtin_bit_cast(uint32_t, value); }
constexpr float bits_to_float(uint32_t bits) { return __builtin_bit_cast(float, bits); }

constexpr float half_bits_to_float(uint16_t bits) {
    const uint32_t sign = (bits & 0x8000U) << 16;
    const uint32_t magnitude = bits & 0x7fffU;
    if (magnitude >= 0x7c00) {
        return bits_to_float(sign | (magnitude == 0x7c00 ? 0x7f800000 : 0x7fc00000) | magnitude << 13);
    }
    if (magnitude < 0x0400) {
        return bits_to_float(sign | float_to_bits(static_cast<float>(magnitude) * 0x1p-24F));
    }
    return bits_to_float(sign | ((magnitude << 13) + 0x38000000));
}

constexpr uint16_t float_to_half_bits(float value) {
    const uint32_t sign = float_to_bits(value) >> 16 & 0x8000;
    const uint32_t magnitude = float_to_bits(value) & 0x7fffffff;
    uint32_t narrow = 0x7c00;
    if (magnitude > 0x7f800000) {
        narrow = 0x7e00 | (magnitude >> 13 & 0x03ff);
    } else if (magnitude < 0x38800000) {
        // The last place of 0.5 is that of a subnormal half, so the addition does the rounding.
        narrow = float_to_bits(bits_to_float(magnitude) + 0.5F) - float_to_bits(0.5F);
    } else if (magnitude < 0x47800000) {
        narrow = (magnitude - 0x38000000 + 0x0fff + (magnitude >> 13 & 1)) >> 13;
    }
    return static_cast<uint16_t>(sign | narrow);
}

constexpr float bfloat16_bits_to_float(uint16_t bits) { return bits_to_float(static_cast<uint32_t>(bits) << 16); }

constexpr uint16_t float_to_bfloat16_bits(float value) {
    const uint32_t bits = float_to_bits(value);
    if ((bits & 0x7fffffff) > 0x7f800000) {
        return static_cast<uint16_t>(bits >> 16 | 0x0040);
    }
    return static_cast<uint16_t>((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

/// Truncates, and sets the last bit if anything was lost. Narrowing the result to 16 bits then rounds as one step
/// would.
constexpr float float_rounded_to_odd(double value) {
    const auto nearest = static_cast<float>(value);
    if (nearest == value || __builtin_isnan(value)) {
        return nearest;
    }
    const bool overshot = __builtin_fabs(nearest) > __builtin_fabs(value);
    return bits_to_float((float_to_bits(nearest) - (overshot ? 1 : 0)) | 1);
}

} // namespace davsim
