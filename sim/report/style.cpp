#include "report/style.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "base/names.h"
#include "base/units.h"

namespace davsim::report {

std::string Style::operator()(Ink ink, std::string_view text) const {
    constexpr std::array codes{"1", "2", "1;31", "32", "33", "34", "35", "36"};
    return colour && !text.empty() ? fmt::format("\x1b[{}m{}\x1b[0m", codes[index_of(ink)], text) : std::string(text);
}

std::string Style::bar(Ink ink, double fraction, int width) const {
    const int filled = static_cast<int>(std::lround(std::clamp(fraction, 0.0, 1.0) * width));
    return (*this)(ink, fmt::format("{:█<{}}", "", filled)) +
           (*this)(Ink::Faint, fmt::format("{:·<{}}", "", width - filled));
}

std::string printable(std::string_view text) {
    std::string clean(text);
    std::ranges::replace_if(
        clean, [](unsigned char c) { return (c < ' ' && c != '\t' && c != '\n') || c == 0x7f; }, '?');
    return clean;
}

std::string with_replaced(std::string_view text, char from, std::string_view to) {
    std::string result;
    for (size_t at = 0; (at = text.find(from)) != std::string_view::npos; text.remove_prefix(at + 1)) {
        result.append(text.substr(0, at)).append(to);
    }
    return result.append(text);
}

std::string percent_or_dash(const std::optional<double>& fraction) {
    return fraction ? format_percent(*fraction) : "-";
}

std::string speedup_text(double ratio) {
    if (ratio < 0.1) {
        return fmt::format("{:.2g}x", ratio);
    }
    return fmt::format("{:.{}f}x", ratio, ratio < 9.995 ? 2 : ratio < 99.95 ? 1 : 0);
}

size_t columns_of(std::string_view text) {
    size_t columns = 0;
    bool in_colour = false;
    for (const char byte : text) {
        in_colour = in_colour || byte == '\x1b';
        columns += !in_colour && (byte & 0xC0) != 0x80 ? 1 : 0;
        in_colour = in_colour && byte != 'm';
    }
    return columns;
}

std::string wrapped(std::string_view text, size_t indent, size_t width) {
    std::string lines;
    size_t column = indent;
    for (size_t at = 0, end = 0; at <= text.size(); at = end + 1) {
        end = std::min(text.find_first_of(" \n", at), text.size());
        const std::string_view word = text.substr(at, end - at);
        if (at > 0 && (text[at - 1] == '\n' || column + 1 + columns_of(word) > width)) {
            lines.append("\n").append(indent, ' ');
            column = indent;
        } else if (at > 0) {
            lines += ' ';
            ++column;
        }
        lines += word;
        column += columns_of(word);
    }
    return lines;
}

} // namespace davsim::report
