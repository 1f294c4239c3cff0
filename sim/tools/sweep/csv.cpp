// results.csv: a row for each launch of each point, or one for a point that failed.
#include <cstring>
#include <fstream>

#include <fmt/core.h>

#include "common/base/error.h"
#include "tools/report/csv.h"
#include "tools/sweep/output.h"
#include "tools/sweep/output_files.h"

namespace davsim::sweep {
namespace {

using report::csv_cell;

std::string csv_number(const std::optional<double>& value) { return value ? fmt::format("{}", *value) : ""; }

/// The cells from `pareto` on, which all rows of a point share.
std::string standing_cells(const Summary& summary, uint32_t group, uint32_t setting) {
    const auto marks = [&](const Comparison& comparison) {
        return fmt::format(",{:d},{:d}", comparison.figures[setting].is_on_front, comparison.best == setting);
    };
    const Comparison& own = summary.groups[group];
    if (!summary.overall) {
        return marks(own);
    }
    return fmt::format("{},{},{}{}", marks(own), csv_number(own.speedup_of(setting)),
                       csv_number(summary.overall->speedup_of(setting)), marks(*summary.overall));
}

} // namespace

void write_csv(const Plan& plan, const ResultIndex& results, const Summary& summary, const std::filesystem::path& draft,
               const std::filesystem::path& file) {
    std::ofstream out(draft);
    out << "point";
    for (const Axis& axis : plan.axes) {
        for (const std::string& key : axis.keys) {
            out << ',' << csv_cell(key);
        }
    }
    out << timing_columns << cost_columns << (summary.overall ? group_columns : "") << '\n';
    for (uint32_t point = 0; point < plan.points(); ++point) {
        std::string start = std::to_string(point);
        for (size_t axis = 0; axis < plan.axes.size(); ++axis) {
            for (const std::string& value : plan.axes[axis].steps[plan.step(point, axis)]) {
                start += ',' + csv_cell(value);
            }
        }
        const PointResult result = results.at(point);
        const uint32_t group = plan.groups.member_at(point);
        const uint32_t setting = plan.settings.member_at(point);
        const std::string standing = standing_cells(summary, group, setting);
        if (!result.failure.empty()) {
            out << start << ',' << csv_cell(result.failure) << ",,,,,,,,,," << standing << '\n';
        }
        for (const LaunchRow& launch : result.launches) {
            out << fmt::format("{},{},{},{},{},{},{},{},{},{},{},{}{}\n", start,
                               summary.groups[group].figures[setting].is_over_limit ? "over-limit" : "ok",
                               launch.number, csv_cell(launch.kernel), launch.time_us, result.total_us,
                               csv_number(launch.l2_hit_rate), launch.dram_utilization, csv_number(launch.overlap),
                               launch.energy_j, launch.power_w(), result.costs.area_mm2, standing);
        }
    }
    out.close();
    if (!out || std::rename(draft.c_str(), file.c_str()) != 0) {
        throw InputError(fmt::format("cannot write {}: {}", file.string(), std::strerror(errno)));
    }
}

} // namespace davsim::sweep
