#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

namespace davsim {

/// A line of a library's header.
struct LibraryLine {
    std::string file;
    uint32_t line = 0;

    auto operator<=>(const LibraryLine&) const = default;
};

/// A line of the user's source. The file is empty where it is not known.
struct SourceLocation {
    std::string file;
    uint32_t line = 0;
    /// Where the line calls a library: the lines that lead from it to what happened, outermost first.
    std::vector<LibraryLine> calls{};

    /// The line at which it happened.
    SourceLocation innermost() const {
        return calls.empty() ? SourceLocation{file, line} : SourceLocation{calls.back().file, calls.back().line};
    }
    auto operator<=>(const SourceLocation&) const = default;
};

} // namespace davsim
