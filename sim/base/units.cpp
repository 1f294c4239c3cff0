#include "base/units.h"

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

} // namespace davsim
