// The element types that C++ lacks, for kernels and host code. What they are depends on the compiler, so only raw
// bits cross into the runtime.
#pragma once

#include <type_traits>

#include "davsim/float_bits.h"
#include "davsim/machine.h"

// Before version 13, g++ has _Float16 in C++ only on x86.
#if defined(__FLT16_MANT_DIG__) && (defined(__clang__) || __GNUC__ >= 13 || defined(__SSE2__))
#define DAVSIM_BUILTIN_HALF 1
#endif

// A namespace of their own keeps argument-dependent lookup from finding the intrinsics for a kernel's own calls.
namespace davsim::numbers {

template <typename T>
constexpr bool is_builtin_number = std::is_arithmetic_v<T> || std::is_enum_v<T>;
#ifdef DAVSIM_BUILTIN_HALF
template <>
inline constexpr bool is_builtin_number<_Float16> = true;
#endif

/// Arithmetic between two of a kind rounds to that kind. With any other number it is done in float.
template <DataType Format>
struct Float16 {
    uint16_t bits;

    Float16() = default;
    constexpr Float16(float value)
        : bits(Format == DataType::F16 ? float_to_half_bits(value) : float_to_bfloat16_bits(value)) {}
    template <typename T, std::enable_if_t<is_builtin_number<T>, int> = 0>
    constexpr Float16(T value) : Float16(float_rounded_to_odd(static_cast<double>(value))) {}
    template <DataType Other>
    constexpr Float16(Float16<Other> value) : Float16(static_cast<float>(value)) {}

    constexpr operator float() const {
        return Format == DataType::F16 ? half_bits_to_float(bits) : bfloat16_bits_to_float(bits);
    }

    constexpr Float16 operator-() const { return -static_cast<float>(*this); }
    constexpr Float16& operator+=(float other) { return *this = static_cast<float>(*this) + other; }
    constexpr Float16& operator-=(float other) { return *this = static_cast<float>(*this) - other; }
    constexpr Float16& operator*=(float other) { return *this = static_cast<float>(*this) * other; }
    constexpr Float16& operator/=(float other) { return *this = static_cast<float>(*this) / other; }
};

template <DataType Format>
constexpr Float16<Format> operator+(Float16<Format> a, Float16<Format> b) {
    return a += b;
}
template <DataType Format>
constexpr Float16<Format> operator-(Float16<Format> a, Float16<Format> b) {
    return a -= b;
}
template <DataType Format>
constexpr Float16<Format> operator*(Float16<Format> a, Float16<Format> b) {
    return a *= b;
}
template <DataType Format>
constexpr Float16<Format> operator/(Float16<Format> a, Float16<Format> b) {
    return a /= b;
}

/// A signed 4-bit integer. One of these takes a byte; a tensor packs two to a byte, low nibble first.
struct Int4 {
    uint8_t bits;

    Int4() = default;
    constexpr Int4(int value) : bits(static_cast<uint8_t>(value & 0xf)) {}
    constexpr operator int() const { return ((bits & 0xf) ^ 8) - 8; }
};

} // namespace davsim::numbers

#ifdef DAVSIM_BUILTIN_HALF
using half = _Float16;
#else
using half = davsim::numbers::Float16<davsim::DataType::F16>;
#endif
// Only a built-in type can be read and written in an address space.
#if defined(DAVSIM_FOR_DEVICE) && !defined(DAVSIM_BFLOAT16_STRUCT)
using bfloat16_t = __bf16;
#else
using bfloat16_t = davsim::numbers::Float16<davsim::DataType::Bf16>;
#endif

namespace davsim {

using int4b_t = numbers::Int4;

namespace numbers {

template <DataType Format>
struct SmallFloat;
template <typename T>
inline constexpr DataType small_format = DataType::None;
template <DataType Format>
inline constexpr DataType small_format<SmallFloat<Format>> = Format;

template <typename T>
constexpr DataType data_type() {
    if constexpr (std::is_integral_v<T>) {
        constexpr bool is_signed = std::is_signed_v<T>;
        return sizeof(T) == 1   ? (is_signed ? DataType::I8 : DataType::U8)
               : sizeof(T) == 2 ? (is_signed ? DataType::I16 : DataType::U16)
               : sizeof(T) == 4 ? (is_signed ? DataType::I32 : DataType::U32)
                                : (is_signed ? DataType::I64 : DataType::U64);
    } else {
        return std::is_same_v<T, float>        ? DataType::F32
               : std::is_same_v<T, half>       ? DataType::F16
               : std::is_same_v<T, bfloat16_t> ? DataType::Bf16
               : std::is_same_v<T, int4b_t>    ? DataType::I4
                                               : small_format<T>;
    }
}

template <typename T>
using BitsOf = std::conditional_t<
    sizeof(T) == 1, uint8_t,
    std::conditional_t<sizeof(T) == 2, uint16_t, std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>>;

} // namespace numbers

/// DataType::None for a type that the chip does not have. `bool` is U8.
template <typename T>
constexpr DataType type_of = numbers::data_type<std::remove_cv_t<T>>();

/// The bits of a value of 1, 2, 4 or 8 bytes, with zeros above them.
template <typename T>
constexpr uint64_t bits_of_value(T value) {
    return __builtin_bit_cast(numbers::BitsOf<T>, value);
}

template <typename T>
constexpr T value_of_bits(uint64_t bits) {
    return __builtin_bit_cast(T, static_cast<numbers::BitsOf<T>>(bits));
}

} // namespace davsim
