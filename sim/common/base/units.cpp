#include "common/base/units.h"

#include <array>

#include <fmt/core.h>

namespace davsim {

std::string format_bytes(uint64_t bytes) {
    constexpr std::array names{"B", "KiB", "MiB", "GiB", "TiB"};
    auto value = static_cast<double>(bytes);
    size_t unit = 0;
    for (; value >= 1024 && unit + 1 < names.size(); ++unit) {
        value /= 1024;
    }
    return fmt::format("{:.4g} {}", value, names[unit]);
}

std::string format_si(double value, const char* unit) {
    constexpr std::array prefixes{"p", "n", "u", "m", "", "k", "M", "G", "T", "P"};
    size_t prefix = 4;
    for (; value > 0 && value < 0.9995 && prefix > 0; --prefix) {
        value *= 1000;
    }
    for (; value >= 999.5 && prefix + 1 < prefixes.size(); ++prefix) {
        value /= 1000;
    }
    return fmt::format("{:.3g} {}{}", value, prefixes[prefix], unit);
}

std::string format_time(double microseconds) {
    if (microseconds < 0.9995) {
        return fmt::format("{:.0f} ns", microseconds * 1e3);
    }
    constexpr std::array names{"us", "ms", "s"};
    double value = microseconds;
    size_t unit = 0;
    for (; value >= 999.95 && unit + 1 < names.size(); ++unit) {
        value /= 1000;
    }
    return fmt::format("{:.{}f} {}", value, value >= 99.995 ? 1 : value >= 9.9995 ? 2 : 3, names[unit]);
}

std::string format_count(uint64_t count) {
    return count < 1000 ? std::to_string(count) : fmt::format("{},{:03}", format_count(count / 1000), count % 1000);
}

std::string format_percent(double fraction) {
    const bool near_an_end = (fraction > 0 && fraction < 0.01) || (fraction > 0.99 && fraction < 0.9995);
    return fmt::format("{:.{}f} %", 100 * fraction, near_an_end ? 1 : 0);
}

} // namespace davsim
