#include "tools/report/warp_table.h"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "common/base/units.h"

namespace davsim::report {
namespace {

constexpr size_t most_warp_rows = 8;
constexpr double least_shown_share = 0.005;

std::string warp_cells(std::string_view line, std::string_view time, std::string_view lanes, std::string_view requests,
                       std::string_view ways) {
    return fmt::format("  {:<32}{:>8}{:>15}{:>21}{:>16}", line, time, lanes, requests, ways);
}

std::string warp_row(std::string_view name, const results::WarpFigures& figures) {
    return warp_cells(name, format_percent(figures.time_share), fmt::format("{:.1f}", figures.active_lanes),
                      figures.requests
                          ? fmt::format("{:.1f} (least {:.1f})", *figures.requests, figures.fewest_requests.value_or(0))
                          : "-",
                      figures.conflict_ways ? fmt::format("{:.1f}", *figures.conflict_ways) : "-") +
           "\n";
}

} // namespace

std::string threads_summary(const results::SimtFigures& simt) {
    return fmt::format("{} x {}, {} of shared memory; data cache of {}{}", format_count(simt.thread_blocks),
                       simt.block_threads, format_bytes(simt.shared_bytes), format_bytes(simt.cache_bytes),
                       simt.cache_hit_rate ? ", which hits " + format_percent(*simt.cache_hit_rate) : "");
}

std::string warp_table(const results::SimtFigures& simt, Style style) {
    std::vector<results::WarpFigures> lines = simt.lines;
    std::erase_if(lines, [](const results::WarpFigures& line) { return line.time_share < least_shown_share; });
    if (lines.empty()) {
        return "";
    }
    std::ranges::stable_sort(lines, std::greater{}, &results::WarpFigures::time_share);
    lines.resize(std::min(lines.size(), most_warp_rows));
    std::ranges::sort(lines, {}, &results::WarpFigures::source);
    std::string text =
        style(Ink::Faint, warp_cells("Line", "Time", "Active lanes", "Requests per access", "Conflict ways")) + "\n";
    for (const results::WarpFigures& line : lines) {
        const std::string file = printable(std::filesystem::path(line.source.file).filename().string());
        text += warp_row(fmt::format("{}:{}", file, line.source.line), line);
    }
    return text + warp_row("all lines", simt.total);
}

} // namespace davsim::report
