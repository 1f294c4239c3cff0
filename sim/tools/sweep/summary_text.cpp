// A sweep's summary for the terminal: a section for each group, and one over all groups.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include <fmt/core.h>

#include "common/base/text.h"
#include "common/base/units.h"
#include "tools/sweep/output.h"
#include "tools/sweep/run_command.h"

namespace davsim::sweep {
namespace {

using report::Cells;
using report::counted;
using report::Ink;
using report::printable;

constexpr size_t most_rows_in_full = 40;
constexpr size_t best_rows = 10;
constexpr size_t most_front_rows = 12;
constexpr size_t most_group_sections = 12;
constexpr size_t most_causes_shown = 5;
constexpr size_t text_width = 100;
constexpr int bar_columns = 10;
constexpr std::array point_titles{"time", "energy", "power", "area", "L2 hits", "DRAM", "overlap"};

std::string table_text(const std::vector<Cells>& rows, size_t left_columns = 0) {
    std::string text;
    for (const std::string& line : report::aligned(rows, left_columns)) {
        text += "  " + line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
    }
    return text;
}

/// `rows` has a row of titles.
std::string left_out_text(size_t count, const std::vector<Cells>& rows) {
    return count < rows.size() ? ""
                               : fmt::format("  and {} more in results.csv\n", format_count(count + 1 - rows.size()));
}

std::string paragraph(const std::string& text, size_t indent = 0) {
    return std::string(indent, ' ') + report::wrapped(printable(text), indent, text_width) + "\n";
}

std::string ratio_or_dash(const std::optional<double>& ratio) { return ratio ? report::speedup_text(*ratio) : "-"; }

std::string gain_text(const std::optional<double>& share) {
    if (!share) {
        return "-";
    }
    const double percent = std::abs(*share) < 5e-5 ? 0 : 100 * *share;
    return fmt::format("{:+.{}f} %", percent, std::abs(percent) < 9.995 ? 2 : std::abs(percent) < 99.95 ? 1 : 0);
}

std::string signed_text(double amount, std::string_view column) {
    return amount == 0 ? "0" : (amount > 0 ? "+" : "-") + column_named(column).text(std::abs(amount));
}

/// One group's part of the text, or without a group the part about all of them.
class SectionWriter {
public:
    SectionWriter(const Plan& plan, const Summary& summary, const report::Style& style, std::optional<uint32_t> group)
        : plan_(plan), summary_(summary), style_(style), group_(group),
          comparison_(group ? summary.groups[*group] : *summary.overall), noun_(group ? "point" : "setting") {}

    std::string heading() const {
        return fmt::format(
            "\n{}: {}{}{}\n",
            style_(Ink::Bold, printable(group_ ? plan_.group_label(*group_) : "Over " + plan_.groups_label())),
            counted(comparison_.figures.size(), noun_),
            comparison_.over_limit == 0 ? "" : fmt::format(", {} over a limit", format_count(comparison_.over_limit)),
            plan_.kernel.empty() ? "" : ", launches of " + printable(plan_.kernel));
    }

    std::string tables() const {
        std::vector<uint32_t> all(comparison_.figures.size());
        std::iota(all.begin(), all.end(), 0);
        const std::string front = "The Pareto front of time, energy and area";
        if (all.size() <= most_rows_in_full) {
            return table(all, comparison_.front.empty() ? "" : front + " is marked.");
        }
        const std::vector<uint32_t>& ranking = comparison_.ranking;
        const size_t count = std::min(ranking.size(), best_rows);
        std::vector<uint32_t> spaced(std::min(comparison_.front.size(), most_front_rows));
        for (size_t row = 0; row < spaced.size(); ++row) {
            spaced[row] =
                comparison_.front[row * (comparison_.front.size() - 1) / std::max<size_t>(spaced.size() - 1, 1)];
        }
        return table({ranking.begin(), ranking.begin() + static_cast<ptrdiff_t>(count)},
                     fmt::format("These are the {} {}.", count, comparison_.best ? "best" : "nearest to the limits")) +
               table(spaced, fmt::format("{} has {}{}.", front, counted(comparison_.front.size(), noun_),
                                         spaced.size() < comparison_.front.size()
                                             ? fmt::format(": these are {}, and results.csv has all", spaced.size())
                                             : ""));
    }

    std::string verdict() const {
        if (comparison_.ranking.empty()) {
            return "\n" + style_(Ink::Red, group_ ? "No point succeeded." : "No setting succeeded in all.") + "\n";
        }
        const uint32_t setting = comparison_.ranking.front();
        const PointFigures& figures = comparison_.figures[setting];
        const std::string title = !comparison_.best ? fmt::format("No {} is within the limits. The nearest:", noun_)
                                  : group_          ? "Best:"
                                  : plan_.groups.dimensions().size() == 1 && plan_.is_suite()
                                      ? "Best for all workloads together:"
                                      : "Best for all together:";
        std::string text = fmt::format("\n{} {}{}\n", style_(comparison_.best ? Ink::Green : Ink::Red, title),
                                       group_ ? fmt::format("point {}, ", number_of(setting)) : "",
                                       printable(plan_.setting_label(setting)));
        const Cells cells = cost_cells(setting);
        if (group_) {
            text += paragraph(join(cells, ", ") + (comparison_.spread == 1
                                                       ? ""
                                                       : fmt::format("; {} as fast as the slowest",
                                                                     report::speedup_text(comparison_.spread))),
                              2);
            text += "  " + style_(Ink::Faint, printable(run_command(plan_, *group_, setting))) + "\n";
        } else {
            text += paragraph(fmt::format("{} the base's speed for {} its energy, at most {}, {}.{}", cells[0],
                                          cells[1], cells[2], cells[3], comparison_.best ? loss_text() : ""),
                              2);
        }
        return text + (figures.is_over_cap ? paragraph("It draws more than its chip's power.cap, so under a lasting "
                                                       "load it would be slower. --limit power_w=MAX keeps to a cap.",
                                                       2)
                                           : "");
    }

    std::string effects() const {
        size_t width = 0;
        for (const Effect& effect : comparison_.effects) {
            width = std::max(width, axis_of(effect).name().size());
        }
        std::string text;
        for (const Effect& effect : comparison_.effects) {
            const std::string typical = report::speedup_text(effect.typical_spread);
            const std::string largest = report::speedup_text(effect.largest_spread.time_us);
            text += fmt::format("  {:<{}}  {}{}\n", axis_of(effect).name(), width, effect.lines == 0 ? "-" : typical,
                                typical == largest ? "" : " typically, and up to " + largest);
            for (const Change& change : effect.changes) {
                text += paragraph(change_text(plan_, effect, change) + place_of(change), 6);
            }
            text += effect.explanation.empty() ? "" : paragraph(effect.explanation, 6);
        }
        return titled("How much each key matters", "slowest over fastest, with the other keys equal", text);
    }

    std::string returns() const {
        std::vector<Cells> rows{{"", "", "speed", "energy", "area", "power", "speed/mm2", "speed/W"}};
        for (const Effect& effect : comparison_.effects) {
            if (const std::optional<Return>& ends = effect.ends) {
                const Axis& axis = axis_of(effect);
                rows.push_back({axis.name(),
                                printable(axis.label(ends->from_step) + " to " + axis.label(ends->to_step)),
                                report::speedup_text(ends->speedup), report::speedup_text(ends->energy_ratio),
                                signed_text(ends->added_mm2, "area_mm2"), signed_text(ends->added_w, "power_w"),
                                gain_text(ends->gain_per_mm2()), gain_text(ends->gain_per_w())});
            }
        }
        return titled("What each key buys", "means over the other keys", rows.size() > 1 ? table_text(rows, 2) : "");
    }

    std::string failures() const {
        std::map<uint32_t, std::vector<uint32_t>> by_cause;
        for (const uint32_t setting : comparison_.failures) {
            by_cause[comparison_.figures[setting].cause].push_back(setting);
        }
        std::string text =
            by_cause.empty() ? ""
                             : "\n" + style_(Ink::Bold, group_ ? "Points that failed" : "Settings that failed") + "\n";
        size_t shown = 0;
        for (const auto& [cause, settings] : by_cause) {
            if (shown++ == most_causes_shown) {
                return text + fmt::format("  and {} in results.csv\n",
                                          counted(by_cause.size() - most_causes_shown, "more cause"));
            }
            text +=
                fmt::format("  {} {}{}: {}\n", noun_, number_of(settings.front()),
                            settings.size() > 1 ? fmt::format(" and {} more", format_count(settings.size() - 1)) : "",
                            printable(summary_.causes[cause]));
        }
        return text;
    }

    /// Each group's own best, beside what the best over all gives it.
    std::string best_for_each() const {
        const Column& column = *plan_.objective.minimized;
        const std::optional<uint32_t> shared = comparison_.best;
        std::vector<Cells> rows{{"", "point"}};
        add_keys(rows[0]);
        rows[0].insert(rows[0].end(), {std::string(column.title), "speed-up", shared ? "with the best for all" : ""});
        for (uint32_t index = 0; index < std::min(summary_.groups.size(), most_rows_in_full); ++index) {
            const Comparison& group = summary_.groups[index];
            Cells& row = rows.emplace_back(Cells{printable(plan_.group_label(index))});
            row.push_back(group.best ? std::to_string(plan_.point_at(index, *group.best)) : style_(Ink::Red, "none"));
            if (group.best) {
                add_values(row, *group.best);
                row.insert(row.end(),
                           {column.text(group.figures[*group.best].*column.figure),
                            ratio_or_dash(group.speedup_of(*group.best)),
                            shared ? fmt::format("{}  {:>5}", column.text(group.figures[*shared].*column.figure),
                                                 ratio_or_dash(group.speedup_of(*shared)))
                                   : ""});
            }
        }
        return "\n" + style_(Ink::Bold, "Best for each") + "\n" + table_text(rows, 1) +
               left_out_text(summary_.groups.size(), rows);
    }

    Cells figure_cells(uint32_t setting) const {
        const PointFigures& figures = comparison_.figures[setting];
        if (!figures.succeeded()) {
            const std::string& cause = summary_.causes[figures.cause];
            return {style_(Ink::Red, cause.substr(0, cause.find(':')))};
        }
        Cells cells = cost_cells(setting);
        if (group_) {
            cells.insert(cells.end(),
                         {report::percent_or_dash(figures.l2_hit_rate), format_percent(figures.dram_utilization),
                          report::percent_or_dash(figures.overlap)});
        }
        return cells;
    }

private:
    const Axis& axis_of(const Effect& effect) const { return plan_.axes[effect.dimension.axis]; }
    uint32_t number_of(uint32_t setting) const { return group_ ? plan_.point_at(*group_, setting) : setting; }

    std::string titled(std::string_view title, std::string_view note, const std::string& body) const {
        return body.empty() ? "" : fmt::format("\n{} ({})\n{}", style_(Ink::Bold, title), note, body);
    }

    std::string place_of(const Change& change) const {
        return fmt::format(" ({}s {} and {})", noun_, number_of(change.from), number_of(change.to));
    }

    std::string loss_text() const {
        const Loss& loss = summary_.loss;
        return loss.largest < negligible_spread
                   ? " It is within 1 % of each one's own best."
                   : fmt::format(" Its {} is {} that of each one's own best, and at most {}, in {}.",
                                 plan_.objective.minimized->title, report::speedup_text(loss.typical),
                                 report::speedup_text(loss.largest), plan_.group_label(loss.largest_group));
    }

    void add_keys(Cells& row) const {
        for (const Subspace::Dimension& dimension : plan_.settings.dimensions()) {
            std::ranges::copy(plan_.axes[dimension.axis].keys, std::back_inserter(row));
        }
    }

    void add_values(Cells& row, uint32_t setting) const {
        for (const Subspace::Dimension& dimension : plan_.settings.dimensions()) {
            std::ranges::transform(plan_.axes[dimension.axis].steps[dimension.step_of(setting)],
                                   std::back_inserter(row), printable);
        }
    }

    Cells cost_cells(uint32_t setting) const {
        const PointFigures& figures = comparison_.figures[setting];
        return {group_ ? format_time(figures.time_us) : ratio_or_dash(comparison_.speedup_of(setting)),
                group_ ? format_si(figures.energy_j, "J") : ratio_or_dash(comparison_.relative_energy_of(setting)),
                format_si(figures.power_w, "W"), area_text(figures.area_mm2)};
    }

    Cells row_of(uint32_t setting) const {
        Cells row{std::to_string(number_of(setting))};
        add_values(row, setting);
        std::ranges::move(figure_cells(setting), std::back_inserter(row));
        const PointFigures& figures = comparison_.figures[setting];
        if (group_ && figures.succeeded()) {
            const double slowest_us = comparison_.figures[comparison_.slowest.value_or(setting)].time_us;
            row.push_back(style_.bar(Ink::Blue, slowest_us > 0 ? figures.time_us / slowest_us : 0, bar_columns));
        }
        row.push_back(figures.is_over_limit ? style_(Ink::Yellow, "over-limit")
                      : figures.is_on_front ? style_(Ink::Cyan, "pareto")
                                            : "");
        row.push_back(setting == comparison_.best ? style_(Ink::Green, "best") : "");
        return row;
    }

    std::string table(const std::vector<uint32_t>& settings, const std::string& note) const {
        std::vector<Cells> rows{{noun_}};
        add_keys(rows[0]);
        std::ranges::move(group_ ? Cells(point_titles.begin(), point_titles.end())
                                 : Cells{"speed-up", "energy", "top power", "area"},
                          std::back_inserter(rows[0]));
        for (const uint32_t setting : settings) {
            rows.push_back(row_of(setting));
        }
        return settings.empty()
                   ? ""
                   : "\n" + table_text(rows) + (note.empty() ? "" : style_(Ink::Faint, "  " + note) + "\n");
    }

    const Plan& plan_;
    const Summary& summary_;
    const report::Style& style_;
    std::optional<uint32_t> group_;
    const Comparison& comparison_;
    const char* noun_;
};

/// With one point in each group there is nothing to choose, and one table has them all.
std::string only_points_text(const Plan& plan, const Summary& summary, const report::Style& style) {
    std::vector<Cells> rows{{"", "point"}};
    std::ranges::copy(point_titles, std::back_inserter(rows[0]));
    std::string failures;
    for (uint32_t group = 0; group < std::min(summary.groups.size(), most_rows_in_full); ++group) {
        Cells& row = rows.emplace_back(SectionWriter(plan, summary, style, group).figure_cells(0));
        row.insert(row.begin(), {printable(plan.group_label(group)), std::to_string(plan.point_at(group, 0))});
        if (const PointFigures& point = summary.groups[group].figures.front(); !point.succeeded()) {
            failures += paragraph(plan.group_label(group) + ": " + summary.causes[point.cause], 2);
        } else if (point.is_over_limit) {
            row.push_back(style(Ink::Yellow, "over-limit"));
        }
    }
    return "\n" + table_text(rows, 1) + left_out_text(summary.groups.size(), rows) + (failures.empty() ? "" : "\n") +
           failures;
}

std::string sections_text(const Plan& plan, const Summary& summary, const report::Style& style) {
    if (!summary.overall) {
        const SectionWriter only(plan, summary, style, 0);
        return only.heading() + only.tables() + only.verdict() + only.effects() + only.returns() + only.failures();
    }
    if (!plan.runs_bases()) {
        return only_points_text(plan, summary, style);
    }
    std::string text;
    const bool has_sections = summary.groups.size() <= most_group_sections;
    for (uint32_t group = 0; has_sections && group < summary.groups.size(); ++group) {
        const SectionWriter one(plan, summary, style, group);
        text += one.heading() + (plan.points() <= most_rows_in_full ? one.tables() : "") + one.verdict() +
                one.effects() + one.failures();
    }
    const SectionWriter all(plan, summary, style, std::nullopt);
    return text + all.heading() +
           paragraph(summary.base_note + " Speed-up and energy are geometric means, against the base.", 2) +
           all.tables() + all.effects() + all.returns() + (has_sections ? "" : all.failures()) + all.best_for_each() +
           all.verdict();
}

} // namespace

std::string summary_text(const Plan& plan, const Summary& summary, const std::filesystem::path& directory,
                         const report::Style& style) {
    const std::string aim = plan.objective.text();
    std::error_code error;
    return (plan.description.empty() ? "" : paragraph(plan.description)) +
           (aim == Objective{}.text() ? "" : paragraph(fmt::format("The best point has {}.", aim))) +
           sections_text(plan, summary, style) +
           printable(fmt::format("\n{} from {}. See {} and {}{}\n", counted(plan.points(), "point"),
                                 counted(summary.executions, "execution"), (directory / "results.csv").string(),
                                 (directory / "report.html").string(),
                                 exists(directory / "davsim-logs", error)
                                     ? ", and for failures " + (directory / "davsim-logs").string()
                                     : ""));
}

} // namespace davsim::sweep
