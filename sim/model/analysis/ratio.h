#pragma once

#include <cstdint>
#include <optional>

namespace davsim::analysis {

/// Empty if `whole` is 0, as a hit rate is when nothing was read.
inline std::optional<double> ratio_if_any(uint64_t part, uint64_t whole) {
    return whole == 0 ? std::nullopt : std::optional(static_cast<double>(part) / static_cast<double>(whole));
}

} // namespace davsim::analysis
