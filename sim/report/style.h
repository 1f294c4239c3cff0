// Colour and simple graphics for text reports.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace davsim::report {

enum class Ink { Bold, Faint, Red, Green, Yellow, Blue, Magenta, Cyan };

struct Style {
    bool colour = false;

    std::string operator()(Ink ink, std::string_view text) const;
    std::string bar(Ink ink, double fraction, int width) const;
};

/// Text from the user's files, without the control characters that a terminal would obey.
std::string printable(std::string_view text);

std::string with_replaced(std::string_view text, char from, std::string_view to);

std::string percent_or_dash(const std::optional<double>& fraction);

/// "1.85x", "27.0x", "400x".
std::string speedup_text(double ratio);

/// The characters of UTF-8 text, without those that only set a colour.
size_t columns_of(std::string_view text);

/// Breaks at spaces so that no line passes `width`, given that each starts at column `indent`. Line ends stay.
std::string wrapped(std::string_view text, size_t indent, size_t width);

} // namespace davsim::report
