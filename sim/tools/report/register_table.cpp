#include "tools/report/register_table.h"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "common/base/units.h"

namespace davsim::report {
namespace {

constexpr size_t most_register_rows = 8;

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

std::string functions_summary(const results::RegisterFigures& registers) {
    return fmt::format("{} of {} cycles on average, at {:.2f} instructions a cycle", counted(registers.calls, "call"),
                       format_count(registers.cycles / registers.calls), registers.instructions_per_cycle);
}

std::string register_table(const results::RegisterFigures& registers, Style style) {
    std::vector<results::RegisterLine> lines = registers.lines;
    std::ranges::stable_sort(lines, std::greater{}, [](const results::RegisterLine& line) {
        return static_cast<double>(line.instructions) * (line.operand_stall + line.unit_stall + line.barrier_stall);
    });
    lines.resize(std::min(lines.size(), most_register_rows));
    std::ranges::sort(lines, {}, &results::RegisterLine::source);
    std::string text =
        style(Ink::Faint, register_cells("Line", "Instructions", "Stalls for operand", "unit", "barrier", "Spills")) +
        "\n";
    for (const results::RegisterLine& line : lines) {
        const std::string file = printable(std::filesystem::path(line.source.file).filename().string());
        text += register_row(fmt::format("{}:{}", file, line.source.line), line);
    }
    return text + register_row("all lines", registers.total);
}

} // namespace davsim::report
