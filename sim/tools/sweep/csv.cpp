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

std::string csv_rate(const std::optional<double>& rate) { return rate ? fmt::format("{}", *rate) : ""; }

} // namespace

void write_csv(const Plan& plan, const ResultIndex& results, const std::filesystem::path& draft,
               const std::filesystem::path& file) {
    std::ofstream out(draft);
    out << "point";
    for (const Axis& axis : plan.axes) {
        for (const std::string& key : axis.keys) {
            out << ',' << csv_cell(key);
        }
    }
    out << table_header_end;
    for (uint32_t point = 0; point < plan.points(); ++point) {
        std::string start = std::to_string(point);
        for (size_t axis = 0; axis < plan.axes.size(); ++axis) {
            for (const std::string& value : plan.axes[axis].steps[plan.step(point, axis)]) {
                start += ',' + csv_cell(value);
            }
        }
        const PointResult result = results.at(point);
        if (!result.failure.empty()) {
            out << start << ',' << csv_cell(result.failure) << ",,,,,,,\n";
        }
        for (const LaunchRow& launch : result.launches) {
            out << fmt::format("{},ok,{},{},{},{},{},{},{}\n", start, launch.number, csv_cell(launch.kernel),
                               launch.time_us, result.total_us, csv_rate(launch.l2_hit_rate), launch.dram_utilization,
                               csv_rate(launch.overlap));
        }
    }
    out.close();
    if (!out || std::rename(draft.c_str(), file.c_str()) != 0) {
        throw InputError(fmt::format("cannot write {}: {}", file.string(), std::strerror(errno)));
    }
}

} // namespace davsim::sweep
