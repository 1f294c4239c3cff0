// The accuracy as tables for the terminal.
#include <algorithm>

#include <fmt/core.h>

#include "common/base/units.h"
#include "tools/validate/output.h"

namespace davsim::validate {
namespace {

using report::Ink;
using report::Style;

std::string table_row(std::string_view id, std::string_view what, std::string_view predicted, std::string_view measured,
                      std::string_view error, std::string_view note = "") {
    return fmt::format("{:<27} {:<18}{:>10}{:>11}{:>11}{}{}\n", report::printable(id), report::printable(what),
                       predicted, measured, error, note.empty() ? "" : "  ", note);
}

std::string table_heading(std::string_view title, std::string_view what, Style style) {
    return "\n" + style(Ink::Bold, table_row(title, what, "Predicted", "Measured", "Error"));
}

std::string percent_cell(std::optional<double> fraction, bool with_sign) {
    return !fraction   ? "-"
           : with_sign ? fmt::format("{:+.1f} %", 100 * *fraction)
                       : fmt::format("{:.1f} %", 100 * *fraction);
}

std::string time_row(std::string_view id, std::string_view what, const Pair& us, std::string_view note) {
    const auto cell = [](std::optional<double> time) { return time ? format_time(*time) : "-"; };
    return table_row(id, what, cell(us.predicted), cell(us.measured), percent_cell(us.error(), true), note);
}

std::string time_table(const Accuracy& accuracy, Style style) {
    std::string text = table_heading("Task duration", "Chip, role", style);
    for (const Comparison& one : accuracy.cases) {
        const Case& known = one.prediction.of;
        const std::string note = !one.prediction.failure.empty() ? "failed"
                                 : one.over_limit()              ? "over its limit of " + format_percent(known.limit)
                                                                 : "";
        text +=
            time_row(known.id, std::filesystem::path(known.chip).stem().string() + (known.blind ? " blind" : " fit"),
                     one.time_us, note.empty() ? "" : style(Ink::Red, note));
    }
    return text;
}

std::string pipe_table(const Accuracy& accuracy, Style style) {
    std::string rows;
    for (const Comparison& one : accuracy.cases) {
        std::string id = one.prediction.of.id;
        for (const PipePair& pipe : one.pipes) {
            if (pipe.significant) {
                rows += time_row(id, pipe.core + "." + pipe.pipe, pipe.us, pipe.busiest ? "busiest" : "");
                id.clear();
            }
        }
    }
    return rows.empty() ? "" : table_heading("Busy time", "Pipe", style) + rows;
}

std::string hit_table(const Accuracy& accuracy, Style style) {
    std::string rows;
    for (const Comparison& one : accuracy.cases) {
        if (const Pair& rate = one.l2_read_hit_rate; rate.measured) {
            rows += table_row(one.prediction.of.id, "", percent_cell(rate.predicted, false),
                              percent_cell(rate.measured, false), percent_cell(rate.difference(), true));
        }
    }
    return rows.empty() ? "" : table_heading("L2 hit rate of reads", "", style) + rows;
}

std::string summary_table(const Accuracy& accuracy, Style style) {
    if (accuracy.summaries.empty()) {
        return "";
    }
    std::string text = "\n" + style(Ink::Bold, table_row("Error in", "", "Cases", "Mean", "Worst"));
    for (const Summary& summary : accuracy.summaries) {
        std::string name = summary.figure;
        std::ranges::replace(name, '_', ' ');
        text += table_row(name, "", std::to_string(summary.count), percent_cell(summary.mean, false),
                          percent_cell(summary.worst, false), summary.worst_case);
    }
    text += accuracy.inversions.empty() ? "\nNo two cases of a family are in the wrong order.\n" : "\n";
    for (const auto& [faster, slower] : accuracy.inversions) {
        text += fmt::format("{} {} is faster than {} on the chip, but not here.\n", style(Ink::Red, "Wrong order:"),
                            faster, slower);
    }
    return text;
}

} // namespace

std::string accuracy_text(const Accuracy& accuracy, Style style) {
    return pipe_table(accuracy, style) + hit_table(accuracy, style) + time_table(accuracy, style) +
           summary_table(accuracy, style);
}

} // namespace davsim::validate
