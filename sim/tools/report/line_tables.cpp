#include "tools/report/line_tables.h"

#include <algorithm>

#include <fmt/core.h>

#include "common/base/units.h"

namespace davsim::report {
namespace {

constexpr size_t most_line_rows = 8;
constexpr double least_shown_share = 0.005;

/// A row for each of the lines that weigh most, in the order of the source.
template <typename Line, typename Weight>
std::string largest_rows(std::vector<Line> lines, Weight weight_of,
                         std::string (*row_of)(std::string_view, const Line&)) {
    std::ranges::stable_sort(lines, std::greater{}, weight_of);
    lines.resize(std::min(lines.size(), most_line_rows));
    std::ranges::sort(lines, {}, &Line::source);
    std::string text;
    for (const Line& line : lines) {
        text += row_of(short_place(line.source.file, line.source.line), line);
    }
    return text;
}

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

std::string register_cells(std::string_view line, std::string_view instructions, std::string_view operand,
                           std::string_view unit, std::string_view barrier, std::string_view spills) {
    return fmt::format("  {:<32}{:>13}{:>20}{:>8}{:>9}{:>10}", line, instructions, operand, unit, barrier, spills);
}

std::string register_row(std::string_view name, const results::RegisterLine& line) {
    const auto cycles = [](double stall) { return fmt::format("{:.1f}", stall); };
    return register_cells(name, format_count(line.instructions), cycles(line.operand_stall), cycles(line.unit_stall),
                          cycles(line.barrier_stall), format_count(line.spills)) +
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
    return style(Ink::Faint, warp_cells("Line", "Time", "Active lanes", "Requests per access", "Conflict ways")) +
           "\n" + largest_rows(lines, &results::WarpFigures::time_share, warp_row) + warp_row("all lines", simt.total);
}

std::string functions_summary(const results::RegisterFigures& registers) {
    return fmt::format("{} of {} cycles on average, at {:.2f} instructions a cycle", counted(registers.calls, "call"),
                       format_count(registers.cycles / registers.calls), registers.instructions_per_cycle);
}

std::string register_table(const results::RegisterFigures& registers, Style style) {
    const auto stalled_cycles = [](const results::RegisterLine& line) {
        return static_cast<double>(line.instructions) * (line.operand_stall + line.unit_stall + line.barrier_stall);
    };
    const std::string titles =
        register_cells("Line", "Instructions", "Stalls for operand", "unit", "barrier", "Spills");
    return style(Ink::Faint, titles) + "\n" + largest_rows(registers.lines, stalled_cycles, register_row) +
           register_row("all lines", registers.total);
}

} // namespace davsim::report
