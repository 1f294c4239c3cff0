// The arithmetic of opbase's util/math_util.h, for a build that is not given that library.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace Ops::Base {

/// With a divisor of 0, a division gives the dividend and an alignment gives 0.
template <typename T>
constexpr std::enable_if_t<std::is_integral_v<T>, T> FloorDiv(T value, T divisor) {
    return divisor == 0 ? value : value / divisor;
}
template <typename T>
constexpr std::enable_if_t<std::is_integral_v<T>, T> CeilDiv(T value, T divisor) {
    return divisor == 0 ? value : value / divisor + (value % divisor != 0 && (value > 0) == (divisor > 0));
}
template <typename T>
constexpr std::enable_if_t<std::is_integral_v<T>, T> FloorAlign(T value, T unit) {
    return FloorDiv(value, unit) * unit;
}
/// The type's largest value if the result does not fit.
template <typename T>
constexpr std::enable_if_t<std::is_integral_v<T>, T> CeilAlign(T value, T unit) {
    T aligned = 0;
    return __builtin_mul_overflow(CeilDiv(value, unit), unit, &aligned) ? std::numeric_limits<T>::max() : aligned;
}

template <typename T>
std::enable_if_t<std::is_floating_point_v<T>, bool> IsFloatEqual(T one, T other) {
    return one == other || std::abs(one - other) <= std::numeric_limits<T>::epsilon();
}

/// The largest power of two that is no larger, and 1 for 0.
inline uint64_t LastPow2(uint64_t value) { return uint64_t{1} << (63 - __builtin_clzll(value | 1)); }

} // namespace Ops::Base
