#include "report/style.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "base/names.h"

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

std::string wrapped(std::string_view text, size_t indent, size_t width) {
    std::string lines;
    const size_t room = width - indent;
    for (size_t cut = 0; text.size() > room && (cut = text.rfind(' ', room)) != std::string_view::npos;) {
        lines += fmt::format("{}\n{:{}}", text.substr(0, cut), "", indent);
        text.remove_prefix(cut + 1);
    }
    return lines.append(text);
}

} // namespace davsim::report
