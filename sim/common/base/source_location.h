#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace davsim {

/// A line of the user's source. The file is empty where it is not known.
struct SourceLocation {
    std::string file;
    uint32_t line = 0;

    auto operator<=>(const SourceLocation&) const = default;
};

} // namespace davsim
