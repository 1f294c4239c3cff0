// The host's half of the vendor's operator library. Unlike `half`, it is made from a uint16_t by taking its bits, and
// becomes an integer by rounding to nearest even and saturating.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include "davsim/float_bits.h"

namespace op {

struct fp16_t {
    uint16_t val = 0;

    constexpr fp16_t() = default;
    constexpr fp16_t(uint16_t bits) : val(bits) {}
    template <typename T, typename = decltype(static_cast<double>(std::declval<const T&>()))>
    constexpr fp16_t(const T& number)
        : val(davsim::float_to_half_bits(davsim::float_rounded_to_odd(static_cast<double>(number)))) {}
    /// Assigning takes the value, even of a uint16_t.
    template <typename T, std::enable_if_t<std::is_same_v<T, uint16_t>, int> = 0>
    constexpr fp16_t& operator=(T number) {
        return *this = fp16_t(static_cast<float>(number));
    }

    constexpr operator float() const { return toFloat(); }
    template <typename T, std::enable_if_t<std::is_integral_v<T> && !std::is_same_v<T, bool>, int> = 0>
    operator T() const {
        using Limits = std::numeric_limits<T>;
        const long double rounded = std::nearbyint(toFloat());
        return std::isnan(rounded) ? 0 : static_cast<T>(std::clamp<long double>(rounded, Limits::min(), Limits::max()));
    }

    constexpr float toFloat() const { return davsim::half_bits_to_float(val); }
    constexpr double toDouble() const { return toFloat(); }
    int8_t toInt8() const { return *this; }
    uint8_t toUInt8() const { return *this; }
    int16_t toInt16() const { return *this; }
    uint16_t toUInt16() const { return *this; }
    int32_t toInt32() const { return *this; }
    uint32_t toUInt32() const { return *this; }
    /// The sign of an infinity, or 0.
    constexpr int IsInf() const { return val == 0x7c00 ? 1 : val == 0xfc00 ? -1 : 0; }

#define DAVSIM_ARITHMETIC(symbol)                                                                                      \
    constexpr fp16_t operator symbol(fp16_t other) const { return toFloat() symbol other.toFloat(); }                  \
    constexpr fp16_t& operator symbol##=(fp16_t other) { return *this = *this symbol other; }
#define DAVSIM_COMPARISON(symbol)                                                                                      \
    constexpr bool operator symbol(fp16_t other) const { return toFloat() symbol other.toFloat(); }
    DAVSIM_ARITHMETIC(+)
    DAVSIM_ARITHMETIC(-)
    DAVSIM_ARITHMETIC(*)
    DAVSIM_ARITHMETIC(/)
    DAVSIM_COMPARISON(==)
    DAVSIM_COMPARISON(!=)
    DAVSIM_COMPARISON(<)
    DAVSIM_COMPARISON(<=)
    DAVSIM_COMPARISON(>)
    DAVSIM_COMPARISON(>=)
#undef DAVSIM_ARITHMETIC
#undef DAVSIM_COMPARISON
};

} // namespace op

namespace std {
inline bool isnan(op::fp16_t number) { return isnan(number.toFloat()); }
inline bool isinf(op::fp16_t number) { return number.IsInf() != 0; }
} // namespace std
