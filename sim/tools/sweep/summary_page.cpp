// The data of sim/tools/report/web/sweep.
#include <numeric>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "common/config/key.h"
#include "tools/report/page.h"
#include "tools/sweep/output.h"
#include "tools/sweep/output_files.h"

namespace davsim::sweep {
namespace {

using nlohmann::json;

constexpr size_t most_table_rows = 500;

std::string dumped(const json& value) { return value.dump(-1, ' ', false, json::error_handler_t::replace); }

json point_or_null(const std::optional<uint32_t>& point) { return point ? json(*point) : json(); }

/// Where each value lies on a number line; null if any is not a number.
json positions_of(const Axis& axis) {
    config::Hardware hardware;
    const config::KeyTable keys = config::keys_of(hardware);
    const config::Key* key = keys.find(axis.keys.front());
    json positions = json::array();
    try {
        for (const std::vector<std::string>& step : axis.steps) {
            positions.push_back(config::parse_quantity(step.front(), key != nullptr ? key->unit : config::Unit::None));
        }
    } catch (const std::runtime_error&) {
        return {};
    }
    return positions;
}

json axis_json(const Axis& axis) {
    json labels = json::array();
    for (size_t step = 0; step < axis.steps.size(); ++step) {
        labels.push_back(axis.label(step));
    }
    const json positions = positions_of(axis);
    std::vector<size_t> order(axis.steps.size());
    std::iota(order.begin(), order.end(), 0);
    if (!positions.is_null()) {
        std::ranges::stable_sort(order, {}, [&](size_t step) { return positions[step].get<double>(); });
    }
    return {{"name", axis.name()}, {"labels", labels}, {"positions", positions}, {"order", order}};
}

json listing_json(const std::vector<uint32_t>& points) {
    return {{"count", points.size()},
            {"listed", std::vector(points.begin(), points.begin() + std::min(points.size(), most_table_rows))}};
}

json workload_json(const Plan& plan, const Summary& summary, size_t index) {
    const WorkloadSummary& workload = summary.workloads[index];
    json effects = json::array();
    for (const Effect& effect : workload.effects) {
        effects.push_back({{"axis", effect.axis},
                           {"typical", effect.lines == 0 ? json() : json(effect.typical_spread)},
                           {"largest", effect.largest_spread},
                           {"explanation", effect.explanation}});
    }
    return {{"name", plan.workloads[index].name},
            {"count", workload.count},
            {"best", point_or_null(workload.best)},
            {"worst", point_or_null(workload.worst)},
            {"spread", workload.spread},
            {"good", listing_json(workload.ranking)},
            {"failed", listing_json(workload.failures)},
            {"effects", effects}};
}

} // namespace

std::string summary_page(const Plan& plan, const Summary& summary) {
    const std::string title =
        std::string(page_title_start) +
        (plan.is_suite() ? fmt::format("{} workloads", plan.workloads.size()) : plan.workloads.front().name);
    json head{{"title", title},           {"description", plan.description},
              {"kernel", plan.kernel},    {"executions", summary.executions},
              {"causes", summary.causes}, {"bestForSuite", point_or_null(summary.best_for_suite)}};
    for (const Axis& axis : plan.axes) {
        head["axes"].push_back(axis_json(axis));
    }
    for (size_t index = 0; index < summary.workloads.size(); ++index) {
        head["workloads"].push_back(workload_json(plan, summary, index));
    }
    // As text, because a tree of all the points would take ten times the memory. Only the page rounds.
    std::string text = dumped(head);
    text.back() = ',';
    text += "\"points\":[";
    const auto rate = [](const std::optional<double>& value) { return value ? fmt::format("{}", *value) : "null"; };
    for (const PointFigures& point : summary.points) {
        text += point.succeeded() ? fmt::format("[0,{},{},{},{},{}],", point.time_us, point.total_us,
                                                rate(point.l2_hit_rate), point.dram_utilization, rate(point.overlap))
                                  : fmt::format("[{}],", point.cause);
    }
    text.back() = ']';
    text += '}';
    return report::page_text(title, "sweep", text);
}

} // namespace davsim::sweep
