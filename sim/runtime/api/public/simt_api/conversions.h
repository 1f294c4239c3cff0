// The pattern of the conversions between number types: `__float2int_rn` and its kin.
#pragma once

#include "simt_api/common_functions.h"

namespace davsim::simt {

enum class Rounding : uint8_t { NearestEven, TowardZero, Down, Up, NearestAway, Odd };

/// To its own type, a number is rounded to a whole one. An integer saturates, and takes NaN as 0. A half or a
/// bfloat16_t saturates if the control register says so.
extern "C" __attribute__((const)) DAVSIM_EXPORT_AS(ThreadOperation) uint64_t
    davsim_round(uint64_t bits, DataType from, DataType to, Rounding rounding) noexcept;

template <typename To, typename From>
DAVSIM_INLINE To rounded(From value, Rounding rounding) {
    return value_of_bits<To>(davsim_round(bits_of_value(value), type_of<From>, type_of<To>, rounding));
}

/// Of a half or a bfloat16_t: infinity becomes the largest value and NaN 0, if the control register allows it.
extern "C" __attribute__((const)) DAVSIM_EXPORT_AS(ThreadOperation) uint16_t
    davsim_saturate(uint16_t bits, DataType type) noexcept;

template <typename T>
DAVSIM_INLINE T saturated(T value) {
    return value_of_bits<T>(davsim_saturate(bits_of_value(value), type_of<T>));
}
template <typename T>
DAVSIM_INLINE numbers::Pair<T> saturated(numbers::Pair<T> pair) {
    return {saturated(pair.x), saturated(pair.y)};
}

} // namespace davsim::simt

/// `define(name with its suffix, rounding, ...)` for each of the five usual roundings.
#define DAVSIM_FOR_ROUNDINGS(define, name, ...)                                                                        \
    define(name##_rn, NearestEven, __VA_ARGS__) define(name##_rz, TowardZero, __VA_ARGS__)                             \
        define(name##_rd, Down, __VA_ARGS__) define(name##_ru, Up, __VA_ARGS__)                                        \
            define(name##_rna, NearestAway, __VA_ARGS__)
#define DAVSIM_CONVERSION(name, How, From, To)                                                                         \
    DAVSIM_INLINE To name(From x) { return davsim::simt::rounded<To>(x, davsim::simt::Rounding::How); }
#define DAVSIM_SATURATING(name, How, From)                                                                             \
    DAVSIM_INLINE auto name##_sat(From x) { return davsim::simt::saturated(name(x)); }
#define DAVSIM_CONVERSIONS_BETWEEN(a, A, b, B)                                                                         \
    DAVSIM_FOR_ROUNDINGS(DAVSIM_CONVERSION, __##a##2##b, A, B)                                                         \
    DAVSIM_FOR_ROUNDINGS(DAVSIM_CONVERSION, __##b##2##a, B, A)
/// To and from each integer type, and to whole numbers.
#define DAVSIM_INTEGER_CONVERSIONS(name, T)                                                                            \
    DAVSIM_CONVERSIONS_BETWEEN(name, T, int, int)                                                                      \
    DAVSIM_CONVERSIONS_BETWEEN(name, T, uint, unsigned int)                                                            \
    DAVSIM_CONVERSIONS_BETWEEN(name, T, ll, long long)                                                                 \
    DAVSIM_CONVERSIONS_BETWEEN(name, T, ull, unsigned long long)                                                       \
    DAVSIM_FOR_ROUNDINGS(DAVSIM_CONVERSION, __##name##2##name, T, T)
