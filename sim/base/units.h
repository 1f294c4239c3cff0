#pragma once

#include <cstdint>
#include <string>

namespace davsim {

constexpr uint64_t KiB = 1024;
constexpr uint64_t MiB = 1024 * KiB;
constexpr uint64_t GiB = 1024 * MiB;

template <typename T>
constexpr T ceil_div(T value, T unit) {
    return (value + unit - 1) / unit;
}

template <typename T>
constexpr T round_up(T value, T unit) {
    return ceil_div(value, unit) * unit;
}

/// "96 B", "1.5 KiB", "192 MiB".
std::string format_bytes(uint64_t bytes);

} // namespace davsim
