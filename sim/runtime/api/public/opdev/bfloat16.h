// The host's bfloat16 of the vendor's operator library. It computes in float, and rounds to nearest even.
#pragma once

#include <cmath>
#include <limits>
#include <ostream>
#include <type_traits>

#include "davsim/float_bits.h"

namespace op {

struct bfloat16 {
    struct from_bits_t {};
    static constexpr from_bits_t from_bits() { return {}; }

    uint16_t value = 0;

    constexpr bfloat16() = default;
    constexpr bfloat16(uint16_t bits, from_bits_t /*tag*/) : value(bits) {}
    template <typename T, typename = decltype(static_cast<float>(std::declval<const T&>()))>
    constexpr bfloat16(const T& number) : value(davsim::float_to_bfloat16_bits(static_cast<float>(number))) {}

    constexpr operator float() const { return davsim::bfloat16_bits_to_float(value); }

    static constexpr bfloat16 round_to_bfloat16(float number) { return number; }
    static constexpr bfloat16 epsilon() { return {0x3c00, from_bits()}; }
    static constexpr bfloat16 highest() { return {0x7f7f, from_bits()}; }
    static constexpr bfloat16 lowest() { return {0xff7f, from_bits()}; }
    static constexpr bfloat16 min_positive_normal() { return {0x0080, from_bits()}; }

    constexpr bfloat16 operator-() const { return -static_cast<float>(*this); }
    constexpr bfloat16& operator+=(bfloat16 other) {
        return *this = static_cast<float>(*this) + static_cast<float>(other);
    }
    constexpr bfloat16& operator-=(bfloat16 other) {
        return *this = static_cast<float>(*this) - static_cast<float>(other);
    }
    constexpr bfloat16& operator*=(bfloat16 other) {
        return *this = static_cast<float>(*this) * static_cast<float>(other);
    }
    constexpr bfloat16& operator/=(bfloat16 other) {
        return *this = static_cast<float>(*this) / static_cast<float>(other);
    }
};

// Templates, so that arithmetic with any other number is float's and not ambiguous.
#define DAVSIM_ROUNDED(symbol)                                                                                         \
    template <typename T, std::enable_if_t<std::is_same_v<T, bfloat16>, int> = 0>                                      \
    constexpr bfloat16 operator symbol(T a, T b) {                                                                     \
        return a symbol## = b;                                                                                         \
    }
DAVSIM_ROUNDED(+)
DAVSIM_ROUNDED(-)
DAVSIM_ROUNDED(*)
DAVSIM_ROUNDED(/)
#undef DAVSIM_ROUNDED

} // namespace op

template <>
struct std::numeric_limits<op::bfloat16> {
    static constexpr bool is_specialized = true, is_signed = true, is_integer = false, has_infinity = true,
                          has_quiet_NaN = true;
    static constexpr int digits = 8;
    static constexpr op::bfloat16 min() { return op::bfloat16::min_positive_normal(); }
    static constexpr op::bfloat16 max() { return op::bfloat16::highest(); }
    static constexpr op::bfloat16 lowest() { return op::bfloat16::lowest(); }
    static constexpr op::bfloat16 epsilon() { return op::bfloat16::epsilon(); }
    static constexpr op::bfloat16 infinity() { return numeric_limits<float>::infinity(); }
    static constexpr op::bfloat16 quiet_NaN() { return numeric_limits<float>::quiet_NaN(); }
};
