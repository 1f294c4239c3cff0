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

/// Three digits and a decimal prefix: "1.6 TB/s", "364 TFLOPS", "42 uJ".
std::string format_si(double value, const char* unit);
/// Four digits: "480 ns", "264.0 us", "1.240 s".
std::string format_time(double microseconds);
/// "1,234,567".
std::string format_count(uint64_t count);
/// "75 %", with a decimal where rounding would make it look like none or all.
std::string format_percent(double fraction);

} // namespace davsim
