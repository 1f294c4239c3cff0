#include "tools/report/findings.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include <fmt/core.h>

#include "common/base/names.h"
#include "common/base/text.h"
#include "common/base/units.h"

namespace davsim::report {
namespace {

constexpr size_t most_quoted_bytes = 160;

std::string quoted_line(const SourceLocation& source, Style style) {
    // A trace may name any file, and a pipe or a device has no end.
    if (std::error_code error; !std::filesystem::is_regular_file(source.file, error)) {
        return "";
    }
    std::ifstream file(source.file);
    std::string line;
    for (uint32_t number = 0; number < source.line && std::getline(file, line); ++number) {
    }
    const std::string_view text = trim(without_bom(line));
    if (!file || text.empty()) {
        return "";
    }
    return fmt::format("{} {}\n", style(Ink::Faint, fmt::format("{:5} |", source.line)),
                       printable(clipped(text, most_quoted_bytes)));
}

std::string place_of(const SourceLocation& source, Style style) {
    return style(Ink::Bold,
                 source.file.empty() ? "davsim:" : fmt::format("{}:{}:", printable(source.file), source.line));
}

/// The user's line, then each call down to the library's line.
std::string quoted_chain(const SourceLocation& source, Style style) {
    std::string text = quoted_line(source, style);
    for (const auto& [file, line] : source.calls) {
        text += style(Ink::Faint, fmt::format("   in {}:{}", printable(file), line)) + "\n";
    }
    return source.calls.empty() ? text : text + quoted_line(source.innermost(), style);
}

std::string finding_text(const results::Finding& finding, Style style) {
    const SourceLocation first = finding.locations.empty() ? SourceLocation{} : finding.locations[0].source;
    const bool is_error = finding.severity == Severity::Error;
    std::string text = fmt::format("{} {} {} [{}]{}\n", place_of(first, style),
                                   is_error ? style(Ink::Red, "error:") : style(Ink::Magenta, "warning:"),
                                   printable(finding.message), name_of(finding.kind),
                                   finding.count > 1 ? fmt::format(" ({} times)", format_count(finding.count)) : "");
    text += quoted_chain(first, style);
    for (size_t i = 0; i < finding.locations.size(); ++i) {
        const auto& [source, note] = finding.locations[i];
        if (i == 0 && note.empty()) {
            continue;
        }
        text += fmt::format("{} {} {}\n", place_of(source, style), style(Ink::Cyan, "note:"), printable(note));
        text += i == 0 || source == finding.locations[i - 1].source ? "" : quoted_chain(source, style);
    }
    if (!finding.fix.empty()) {
        text += fmt::format("  {} {}\n", style(Ink::Green, "fix:"), printable(finding.fix));
    }
    return text + "\n";
}

} // namespace

std::string findings_text(const std::vector<results::Finding>& findings, Style style) {
    std::string text;
    std::vector<std::string> totals;
    for (const Severity severity : {Severity::Error, Severity::Warning}) {
        size_t count = 0;
        for (const results::Finding& finding : findings) {
            if (finding.severity == severity) {
                text += finding_text(finding, style);
                ++count;
            }
        }
        if (count > 0) {
            totals.push_back(counted(count, severity == Severity::Error ? "error" : "warning"));
        }
    }
    return findings.empty() ? text : fmt::format("{}davsim found {}.\n", text, join(totals, " and "));
}

} // namespace davsim::report
