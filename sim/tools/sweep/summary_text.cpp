#include <algorithm>
#include <map>
#include <numeric>

#include <fmt/core.h>

#include "common/base/text.h"
#include "common/base/units.h"
#include "tools/sweep/output.h"

namespace davsim::sweep {
namespace {

using report::counted;
using report::Ink;
using report::printable;

constexpr size_t most_rows_in_full = 40;
constexpr size_t best_rows = 10;
constexpr size_t most_causes_shown = 5;
constexpr size_t text_width = 100;

class SummaryWriter {
public:
    SummaryWriter(const Plan& plan, const Summary& summary, const report::Style& style)
        : plan_(plan), summary_(summary), style_(style), first_axis_(plan.is_suite() ? 1 : 0) {}

    std::string workload_text(size_t index) const {
        const WorkloadSummary& workload = summary_.workloads[index];
        std::string text =
            fmt::format("\n{}: {}{}\n\n{}", style_(Ink::Bold, printable(plan_.workloads[index].name)),
                        counted(workload.count, "point"),
                        plan_.kernel.empty() ? "" : ", launches of " + printable(plan_.kernel), table(workload));
        if (workload.best && workload.worst) {
            const double best_us = summary_.points[*workload.best].time_us;
            text += fmt::format("\n{} point {}, {}: {}{}\n", style_(Ink::Green, "Best:"), *workload.best,
                                printable(plan_.label(*workload.best, first_axis_)), format_time(best_us),
                                workload.spread == 1 ? ""
                                                     : fmt::format(", {} as fast as the slowest",
                                                                   report::speedup_text(workload.spread)));
            text += effects(workload);
        } else {
            text += "\n" + style_(Ink::Red, "No point succeeded.") + "\n";
        }
        return text + failures(workload);
    }

private:
    std::vector<uint32_t> points_shown(const WorkloadSummary& workload) const {
        if (workload.count > most_rows_in_full) {
            return {workload.ranking.begin(), workload.ranking.begin() + std::min(workload.ranking.size(), best_rows)};
        }
        std::vector<uint32_t> points(workload.count);
        std::iota(points.begin(), points.end(), workload.first);
        return points;
    }

    report::Cells row_of(uint32_t point, const WorkloadSummary& workload) const {
        report::Cells row{std::to_string(point)};
        for (size_t axis = first_axis_; axis < plan_.axes.size(); ++axis) {
            std::ranges::transform(plan_.axes[axis].steps[plan_.step(point, axis)], std::back_inserter(row), printable);
        }
        const PointFigures& figures = summary_.points[point];
        if (!figures.succeeded()) {
            const std::string& cause = summary_.causes[figures.cause];
            row.push_back(style_(Ink::Red, cause.substr(0, cause.find(':'))));
            return row;
        }
        const double slowest_us = summary_.points[workload.worst.value_or(point)].time_us;
        row.insert(row.end(), {format_time(figures.time_us), report::percent_or_dash(figures.l2_hit_rate),
                               format_percent(figures.dram_utilization), report::percent_or_dash(figures.overlap),
                               style_.bar(Ink::Blue, slowest_us > 0 ? figures.time_us / slowest_us : 0, 16)});
        if (point == workload.best) {
            row.push_back(style_(Ink::Green, "best"));
        }
        return row;
    }

    std::string table(const WorkloadSummary& workload) const {
        std::vector<report::Cells> rows{{"point"}};
        for (size_t axis = first_axis_; axis < plan_.axes.size(); ++axis) {
            std::ranges::copy(plan_.axes[axis].keys, std::back_inserter(rows[0]));
        }
        rows[0].insert(rows[0].end(), {"time", "L2 hits", "DRAM", "overlap"});
        for (const uint32_t point : points_shown(workload)) {
            rows.push_back(row_of(point, workload));
        }
        std::string text;
        for (const std::string& line : report::aligned(rows, 0)) {
            text += "  " + line + "\n";
        }
        if (workload.count > most_rows_in_full) {
            text += style_(Ink::Faint, fmt::format("  These are the {} fastest.", rows.size() - 1)) + "\n";
        }
        return rows.size() > 1 ? text : "";
    }

    std::string effects(const WorkloadSummary& workload) const {
        size_t width = 0;
        for (const Effect& effect : workload.effects) {
            width = std::max(width, plan_.axes[effect.axis].name().size());
        }
        std::string text = fmt::format("\n{} (slowest over fastest, with the other keys equal)\n",
                                       style_(Ink::Bold, "How much each key matters"));
        for (const Effect& effect : workload.effects) {
            const std::string typical = report::speedup_text(effect.typical_spread);
            const std::string largest = report::speedup_text(effect.largest_spread);
            text += fmt::format("  {:<{}}  {}{}\n", plan_.axes[effect.axis].name(), width,
                                effect.lines == 0 ? "-" : typical,
                                typical == largest ? "" : " typically, and up to " + largest);
            if (!effect.explanation.empty()) {
                text += "      " + report::wrapped(printable(effect.explanation), 6, text_width) + "\n";
            }
        }
        return text;
    }

    std::string failures(const WorkloadSummary& workload) const {
        std::map<uint32_t, std::vector<uint32_t>> by_cause;
        for (const uint32_t point : workload.failures) {
            by_cause[summary_.points[point].cause].push_back(point);
        }
        std::string text = by_cause.empty() ? "" : "\n" + style_(Ink::Bold, "Points that failed") + "\n";
        size_t shown = 0;
        for (const auto& [cause, points] : by_cause) {
            if (shown++ == most_causes_shown) {
                return text + fmt::format("  and {} in results.csv\n",
                                          counted(by_cause.size() - most_causes_shown, "more cause"));
            }
            text += fmt::format("  point {}{}: {}\n", points.front(),
                                points.size() > 1 ? fmt::format(" and {} more", format_count(points.size() - 1)) : "",
                                printable(summary_.causes[cause]));
        }
        return text;
    }

    const Plan& plan_;
    const Summary& summary_;
    const report::Style& style_;
    size_t first_axis_;
};

} // namespace

std::string summary_text(const Plan& plan, const Summary& summary, const std::filesystem::path& directory,
                         const report::Style& style) {
    std::string text =
        plan.description.empty() ? "" : report::wrapped(printable(plan.description), 0, text_width) + "\n";
    for (size_t workload = 0; workload < summary.workloads.size(); ++workload) {
        text += SummaryWriter(plan, summary, style).workload_text(workload);
    }
    if (summary.best_for_suite) {
        text += fmt::format("\n{} {}\n", style(Ink::Green, "Best for all workloads together:"),
                            printable(plan.label(*summary.best_for_suite, 1)));
    }
    std::error_code error;
    return text + printable(fmt::format("\n{} from {}. See {} and {}{}\n", counted(plan.points(), "point"),
                                        counted(summary.executions, "execution"), (directory / "results.csv").string(),
                                        (directory / "report.html").string(),
                                        exists(directory / "davsim-logs", error)
                                            ? ", and for failures " + (directory / "davsim-logs").string()
                                            : ""));
}

} // namespace davsim::sweep
