#include "tools/report/style.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>

#include <fmt/core.h>

#include "common/base/names.h"
#include "common/base/units.h"

namespace davsim::report {
namespace {

bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

} // namespace

std::string Style::operator()(Ink ink, std::string_view text) const {
    // The terminal's SGR codes, by `Ink`.
    constexpr std::array codes{"1", "2", "1;31", "32", "33", "34", "35", "36"};
    return colour && !text.empty() ? fmt::format("\x1b[{}m{}\x1b[0m", codes[index_of(ink)], text) : std::string(text);
}

std::string Style::bar(Ink ink, double fraction, int width) const {
    const int filled = static_cast<int>(std::lround(std::clamp(fraction, 0.0, 1.0) * width));
    return (*this)(ink, fmt::format("{:█<{}}", "", filled)) +
           (*this)(Ink::Faint, fmt::format("{:·<{}}", "", width - filled));
}

std::string printable(std::string_view text) {
    std::string clean;
    clean.reserve(text.size());
    for (const unsigned char byte : text) {
        // In UTF-8 the controls U+0080 to U+009F are C2 80 to C2 9F.
        if (byte >= 0x80 && byte <= 0x9F && clean.ends_with('\xC2')) {
            clean.back() = '?';
        } else {
            const bool is_control = (byte < ' ' && byte != '\t' && byte != '\n') || byte == 0x7F;
            clean += is_control ? '?' : static_cast<char>(byte);
        }
    }
    return clean;
}

std::string_view clipped(std::string_view text, size_t most_bytes) {
    while (most_bytes > 0 && most_bytes < text.size() && continues_character(text[most_bytes])) {
        --most_bytes;
    }
    return text.substr(0, most_bytes);
}

std::string short_place(const std::string& file, uint32_t line) {
    return fmt::format("{}:{}", printable(std::filesystem::path(file).filename().string()), line);
}

std::string abridged(std::string name, size_t width) {
    if (name.size() <= width) {
        return name;
    }
    for (size_t colons = 0; (colons = name.find("::")) != name.npos;) {
        const size_t start = name.find_last_of("< ", colons) + 1;
        name.erase(start, colons + 2 - start);
    }
    // Each round replaces what lies `deepest` brackets deep with dots.
    for (auto deepest = std::ranges::count(name, '<'); deepest > 0 && name.size() > width; --deepest) {
        std::string shorter;
        int depth = 0;
        for (const char c : name) {
            depth -= c == '>' ? 1 : 0;
            shorter += depth < deepest ? std::string(1, c) : "";
            shorter += c == '<' && ++depth == deepest ? "..." : "";
        }
        name = std::move(shorter);
    }
    return name;
}

std::string counted(uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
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
        // These bytes start U+3000 to U+DFFF: Chinese, Japanese and Korean.
        const bool is_wide = (byte & 0xFF) >= 0xE3 && (byte & 0xFF) <= 0xED;
        columns += in_colour || continues_character(byte) ? 0 : is_wide ? 2 : 1;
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

std::vector<std::string> aligned(const std::vector<Cells>& rows, size_t left_columns) {
    std::vector<size_t> widths;
    for (const Cells& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (size_t column = 0; column < row.size(); ++column) {
            widths[column] = std::max(widths[column], columns_of(row[column]));
        }
    }
    std::vector<std::string> lines;
    for (const Cells& row : rows) {
        std::string& line = lines.emplace_back();
        for (size_t column = 0; column < row.size(); ++column) {
            const std::string gap(widths[column] - columns_of(row[column]), ' ');
            line.append(column == 0 ? "" : "  ").append(column < left_columns ? row[column] + gap : gap + row[column]);
        }
    }
    return lines;
}

} // namespace davsim::report
