// The floats of 8 and 4 bits. Narrowing divides by the spacing of the format's values at that magnitude, rounds the
// quotient to a whole number, and spells the result. HiF8 is tapered: the further from 1, the wider its exponent.
#pragma once

#include "davsim/numbers.h"

namespace davsim {
namespace small_floats {

/// A format laid out as in IEEE 754.
struct Layout {
    int mantissa_bits;
    int least_exponent; ///< Of a normal value
    uint8_t sign;
    uint8_t largest;
    uint8_t overflow; ///< Infinity, or else NaN, or else the largest
    uint8_t nan;      ///< 0 if there is none
};

constexpr Layout layout_of(DataType type) {
    switch (type) {
    case DataType::F8E4M3: return {3, -6, 0x80, 0x7e, 0x7f, 0x7f};
    case DataType::F8E5M2: return {2, -14, 0x80, 0x7b, 0x7c, 0x7e};
    case DataType::F4E2M1: return {1, 0, 0x8, 0x7, 0x7, 0};
    default: return {2, 0, 0x8, 0x7, 0x7, 0};
    }
}

constexpr uint8_t hif8_nan = 0x80;
constexpr uint8_t hif8_infinity = 0x6f;
constexpr uint8_t hif8_largest = 0x6e;
constexpr int hif8_least_exponent = -22;
constexpr uint8_t e8m0_nan = 0xff;

constexpr double power_of_two(int exponent) { return value_of_bits<double>(uint64_t(exponent + 1023) << 52); }
constexpr int exponent_of(double magnitude) { return static_cast<int>(bits_of_value(magnitude) >> 52) - 1023; }

/// `magnitude` in units of 2^`exponent`.
constexpr unsigned whole_units(double magnitude, int exponent, Rounding rounding, bool negative) {
    const double units = magnitude * power_of_two(-exponent);
    const auto whole = static_cast<unsigned>(units);
    const double rest = units - whole;
    switch (rounding) {
    case Rounding::NearestEven: return whole + (rest > 0.5 || (rest == 0.5 && whole % 2 != 0) ? 1 : 0);
    case Rounding::NearestAway: return whole + (rest >= 0.5 ? 1 : 0);
    case Rounding::Floor: return whole + (rest != 0 && negative ? 1 : 0);
    case Rounding::Ceil: return whole + (rest != 0 && !negative ? 1 : 0);
    case Rounding::Odd: return whole | (rest != 0 ? 1 : 0);
    default: return whole;
    }
}

/// Of an exponent from -15 to 15, its sign included and its leading 1 left out.
constexpr int hif8_exponent_bits(int exponent) {
    return exponent == 0 ? 0 : 32 - __builtin_clz(exponent < 0 ? -exponent : exponent);
}

constexpr int hif8_mantissa_bits(int exponent) {
    const int exponent_bits = hif8_exponent_bits(exponent);
    return exponent_bits <= 2 ? 3 : 5 - exponent_bits < 0 ? 0 : 5 - exponent_bits;
}

constexpr double hif8_magnitude(uint8_t bits) {
    if (bits < 8) {
        return bits == 0 ? 0 : power_of_two(bits - 23);
    }
    const int exponent_bits = bits >= 0x20 ? (bits >> 5) + 1 : bits >> 4;
    const int mantissa_bits = exponent_bits <= 2 ? 3 : 5 - exponent_bits;
    const int leading = (1 << exponent_bits) / 2;
    const int field = bits >> mantissa_bits;
    const int exponent = leading == 0 ? 0 : (leading | (field & (leading - 1))) * ((field & leading) != 0 ? -1 : 1);
    return ((1 << mantissa_bits) | (bits & ((1 << mantissa_bits) - 1))) * power_of_two(exponent - mantissa_bits);
}

/// Of a magnitude that HiF8 holds.
constexpr uint8_t hif8_spelling(double magnitude) {
    const int exponent = exponent_of(magnitude);
    if (exponent < -15) {
        return magnitude == 0 ? 0 : exponent + 23;
    }
    constexpr uint8_t dots[] = {0x08, 0x10, 0x20, 0x40, 0x60};
    const int exponent_bits = hif8_exponent_bits(exponent);
    const int mantissa_bits = hif8_mantissa_bits(exponent);
    const int field = exponent < 0 ? -exponent : exponent - (1 << exponent_bits) / 2;
    const int mantissa = static_cast<int>(magnitude * power_of_two(mantissa_bits - exponent)) - (1 << mantissa_bits);
    return dots[exponent_bits] | field << mantissa_bits | mantissa;
}

constexpr uint8_t to_hif8(double magnitude, bool negative, Rounding rounding, bool saturates) {
    const int exponent = exponent_of(magnitude) < hif8_least_exponent ? hif8_least_exponent : exponent_of(magnitude);
    const int unit = exponent - hif8_mantissa_bits(exponent);
    const double rounded = whole_units(magnitude, unit, rounding, negative) * power_of_two(unit);
    const uint8_t bits = rounded <= 0x1p15 ? hif8_spelling(rounded) : saturates ? hif8_largest : hif8_infinity;
    return bits != 0 && negative ? bits | 0x80 : bits;
}

constexpr uint8_t to_e8m0(double magnitude, Rounding rounding, bool saturates) {
    const int exponent = exponent_of(magnitude);
    if (exponent < -127) {
        return 0;
    }
    const int biased = exponent + 126 + static_cast<int>(whole_units(magnitude, exponent, rounding, false));
    return biased < e8m0_nan ? biased : saturates ? e8m0_nan - 1 : e8m0_nan;
}

} // namespace small_floats

/// Exact. A 4-bit format takes the low four bits.
constexpr float small_float_value(DataType type, uint8_t bits) {
    using namespace small_floats;
    if (type == DataType::F8E8M0) {
        return bits == e8m0_nan ? __builtin_nanf("") : static_cast<float>(power_of_two(bits - 127));
    }
    float magnitude = 0;
    uint8_t sign = 0x80;
    if (type == DataType::HiF8) {
        if (bits == hif8_nan) {
            return __builtin_nanf("");
        }
        magnitude = (bits & 0x7f) == hif8_infinity ? __builtin_inff() : static_cast<float>(hif8_magnitude(bits & 0x7f));
    } else {
        const Layout layout = layout_of(type);
        sign = layout.sign;
        const int code = bits & (sign - 1);
        const int steps = code >> layout.mantissa_bits == 0 ? 0 : (code >> layout.mantissa_bits) - 1;
        magnitude = static_cast<float>((code - (steps << layout.mantissa_bits)) *
                                       power_of_two(layout.least_exponent + steps - layout.mantissa_bits));
        if (code > layout.largest) {
            magnitude = code == layout.overflow && code != layout.nan ? __builtin_inff() : __builtin_nanf("");
        }
    }
    return (bits & sign) != 0 ? -magnitude : magnitude;
}

/// What is too large, infinity too, becomes the largest value if it `saturates` or the format has 4 bits, and otherwise
/// infinity, or NaN where there is none. NaN stays, or in 4 bits becomes 0. E8M0 drops the sign.
constexpr uint8_t small_float_bits(DataType type, double value, Rounding rounding = Rounding::NearestEven,
                                   bool saturates = false) {
    using namespace small_floats;
    const bool negative = bits_of_value(value) >> 63 != 0;
    const Layout layout = layout_of(type);
    if (__builtin_isnan(value)) {
        return type == DataType::HiF8     ? hif8_nan
               : type == DataType::F8E8M0 ? e8m0_nan
               : layout.nan == 0          ? 0
                                          : layout.nan | (negative ? layout.sign : 0);
    }
    constexpr double beyond_all = 0x1p200;
    const double unlimited = negative ? -value : value;
    const double magnitude = unlimited < beyond_all ? unlimited : beyond_all;
    if (type == DataType::HiF8) {
        return to_hif8(magnitude, negative, rounding, saturates);
    }
    if (type == DataType::F8E8M0) {
        return to_e8m0(magnitude, rounding, saturates);
    }
    const int steps =
        exponent_of(magnitude) < layout.least_exponent ? 0 : exponent_of(magnitude) - layout.least_exponent;
    const unsigned code =
        (steps << layout.mantissa_bits) +
        whole_units(magnitude, layout.least_exponent + steps - layout.mantissa_bits, rounding, negative);
    return (code <= layout.largest ? code
            : saturates            ? layout.largest
                                   : layout.overflow) |
           (negative ? layout.sign : 0);
}

/// How a format rounds where nobody says.
constexpr Rounding usual_rounding(DataType type) {
    return type == DataType::HiF8 ? Rounding::NearestAway : Rounding::NearestEven;
}

namespace numbers {

/// One of these takes a byte. A tensor packs two of 4 bits to a byte, low nibble first.
template <DataType Format>
struct SmallFloat {
    uint8_t bits;

    SmallFloat() = default;
    template <typename T, typename = decltype(static_cast<float>(T()))>
    constexpr SmallFloat(T value) : bits(small_float_bits(Format, static_cast<float>(value), usual_rounding(Format))) {}
    constexpr operator float() const { return small_float_value(Format, bits); }
};

} // namespace numbers
} // namespace davsim
