// Colour, simple graphics and layout for text reports.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace davsim::report {

enum class Ink { Bold, Faint, Red, Green, Yellow, Blue, Magenta, Cyan };

struct Style {
    bool colour = false;

    /// The text in that ink, or as it is without colour.
    std::string operator()(Ink ink, std::string_view text) const;
    std::string bar(Ink ink, double fraction, int width) const;
};

/// Text from the user's files, without the control characters that a terminal would obey.
std::string printable(std::string_view text);

/// The start of UTF-8 text: at most `most_bytes`, and no part of a character.
std::string_view clipped(std::string_view text, size_t most_bytes);

/// "add.asc:57", without the folders.
std::string short_place(const std::string& file, uint32_t line);

/// A C++ name that is longer than `width` loses its namespaces, and then template arguments from the deepest up.
std::string abridged(std::string name, size_t width);

/// "1 block", "2,048 blocks".
std::string counted(uint64_t count, std::string_view noun);

std::string percent_or_dash(const std::optional<double>& fraction);

/// "1.85x", "27.0x", "400x".
std::string speedup_text(double ratio);

/// How wide UTF-8 text is on a terminal. What only sets a colour takes no room.
size_t columns_of(std::string_view text);

/// Breaks at spaces so that no line passes `width`, given that each starts at column `indent`. Line ends stay.
std::string wrapped(std::string_view text, size_t indent, size_t width);

using Cells = std::vector<std::string>;
/// A line for each row of a table. The first `left_columns` are flush left, and the others flush right.
std::vector<std::string> aligned(const std::vector<Cells>& rows, size_t left_columns);

} // namespace davsim::report
