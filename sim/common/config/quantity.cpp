// One table of suffixes serves both reading and printing. A value is printed with the largest suffix that leaves a
// number of at least 1, and a size with the largest that leaves a whole number.
#include "common/config/quantity.h"

#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include <fmt/core.h>

#include "common/base/error.h"

namespace davsim::config {
namespace {

struct Suffix {
    Unit unit;
    std::string_view text;
    double scale;
    bool printed; ///< Within a unit, the printed ones are in rising order
};

constexpr auto suffixes = std::to_array<Suffix>({
    {Unit::None, "", 1, true},
    {Unit::Bytes, "B", 1, true},
    {Unit::Bytes, "KiB", 0x1p10, true},
    {Unit::Bytes, "MiB", 0x1p20, true},
    {Unit::Bytes, "GiB", 0x1p30, true},
    {Unit::Bytes, "TiB", 0x1p40, true},
    {Unit::Bytes, "", 1, false},
    {Unit::Bytes, "kB", 1e3, false},
    {Unit::Bytes, "KB", 1e3, false},
    {Unit::Bytes, "MB", 1e6, false},
    {Unit::Bytes, "GB", 1e9, false},
    {Unit::Bytes, "TB", 1e12, false},
    {Unit::Bandwidth, "MB/s", 1e6, true},
    {Unit::Bandwidth, "GB/s", 1e9, true},
    {Unit::Bandwidth, "TB/s", 1e12, true},
    {Unit::Bandwidth, "B/s", 1, false},
    {Unit::Bandwidth, "MiB/s", 0x1p20, false},
    {Unit::Bandwidth, "GiB/s", 0x1p30, false},
    {Unit::Bandwidth, "TiB/s", 0x1p40, false},
    {Unit::Frequency, "MHz", 1e6, true},
    {Unit::Frequency, "GHz", 1e9, false},
    {Unit::Frequency, "kHz", 1e3, false},
    {Unit::Frequency, "Hz", 1, false},
    {Unit::Time, "ns", 1e-9, true},
    {Unit::Time, "us", 1e-6, true},
    {Unit::Time, "ms", 1e-3, true},
    {Unit::Time, "s", 1, false},
    {Unit::Time, "ps", 1e-12, false},
    {Unit::Time, "\u00b5s", 1e-6, false}, // The micro sign
    {Unit::Time, "\u03bcs", 1e-6, false}, // The Greek letter
    {Unit::Cycles, "cycles", 1, true},
    {Unit::Cycles, "cycle", 1, false},
    {Unit::Cycles, "", 1, false},
    {Unit::BytesPerCycle, "B/cycle", 1, true},
    {Unit::BytesPerCycle, "", 1, false},
    {Unit::Energy, "pJ", 1e-12, true},
    {Unit::Energy, "fJ", 1e-15, false},
    {Unit::Energy, "nJ", 1e-9, false},
    {Unit::Energy, "uJ", 1e-6, false},
    {Unit::Energy, "\u00b5J", 1e-6, false},
    {Unit::Energy, "\u03bcJ", 1e-6, false},
    {Unit::Energy, "mJ", 1e-3, false},
    {Unit::Energy, "J", 1, false},
    {Unit::Power, "W", 1, true},
    {Unit::Power, "mW", 1e-3, false},
    {Unit::Area, "mm2", 1, true},
    {Unit::Area, "mm\u00b2", 1, false},
    {Unit::Voltage, "V", 1, true},
    {Unit::Voltage, "mV", 1e-3, false},
});

std::string_view expectation(Unit unit) {
    switch (unit) {
    case Unit::Bytes: return "a size, such as 512 B, 192 KiB or 96 MiB";
    case Unit::Bandwidth: return "a bandwidth, such as 800 GB/s or 1.6 TB/s";
    case Unit::Frequency: return "a frequency, such as 1850 MHz or 1.8 GHz";
    case Unit::Time: return "a time, such as 120 ns or 1.5 us";
    case Unit::Cycles: return "a number of cycles, such as 22 cycles";
    case Unit::BytesPerCycle: return "a width, such as 256 B/cycle";
    case Unit::Energy: return "an energy, such as 0.78 pJ";
    case Unit::Power: return "a power, such as 400 W";
    case Unit::Area: return "an area, such as 2.57 mm2";
    case Unit::Voltage: return "a voltage, such as 0.81 V";
    case Unit::None: break;
    }
    return "a number without a unit";
}

/// Drops the rounding error of scaling, so that 1.6 TB/s and 1600 GB/s are the same double.
double to_15_digits(double value) { return std::strtod(fmt::format("{:.15g}", value).c_str(), nullptr); }

} // namespace

double parse_quantity(std::string_view text, Unit unit) {
    double number = 0;
    const char* const end = text.data() + text.size();
    auto [rest, error] = std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, number);
    if (error != std::errc{} || !std::isfinite(number) || (rest != end && *rest == ',')) {
        throw InputError(fmt::format("'{}' is not {}", text, expectation(unit)));
    }
    while (rest != end && *rest == ' ') {
        ++rest;
    }
    const std::string_view spelled(rest, end);
    for (const Suffix& suffix : suffixes) {
        if (suffix.unit == unit && suffix.text == spelled) {
            return to_15_digits(number * suffix.scale);
        }
    }
    throw InputError(
        fmt::format("'{}' has {} unit: expected {}", text, spelled.empty() ? "no" : "the wrong", expectation(unit)));
}

std::string format_quantity(double value, Unit unit) {
    const Suffix* best = nullptr;
    for (const Suffix& suffix : suffixes) {
        const bool fits = value >= suffix.scale && (unit != Unit::Bytes || std::fmod(value, suffix.scale) == 0);
        if (suffix.unit == unit && suffix.printed && (best == nullptr || fits)) {
            best = &suffix;
        }
    }
    const std::string_view name = unit == Unit::Cycles && value == 1 ? "cycle" : best->text;
    return fmt::format("{:.15g}{}{}", value / best->scale, name.empty() ? "" : " ", name);
}

} // namespace davsim::config
