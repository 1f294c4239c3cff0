// The data of sim/tools/report/web/sweep.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "common/config/key.h"
#include "tools/report/page.h"
#include "tools/sweep/output.h"

namespace davsim::sweep {
namespace {

using nlohmann::json;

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
    return {{"name", axis.name()}, {"labels", labels}, {"positions", positions_of(axis)}};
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
            {"first", workload.first},
            {"count", workload.count},
            {"best", point_or_null(workload.best)},
            {"worst", point_or_null(workload.worst)},
            {"effects", effects}};
}

} // namespace

std::string summary_page(const Plan& plan, const Summary& summary) {
    const std::string title = "Sweep of " + (plan.is_suite() ? fmt::format("{} workloads", plan.workloads.size())
                                                             : plan.workloads.front().name);
    json head{{"title", title},           {"description", plan.description},
              {"kernel", plan.kernel},    {"executions", summary.executions},
              {"causes", summary.causes}, {"bestForSuite", point_or_null(summary.best_for_suite)}};
    for (const Axis& axis : plan.axes) {
        head["axes"].push_back(axis_json(axis));
    }
    for (size_t index = 0; index < summary.workloads.size(); ++index) {
        head["workloads"].push_back(workload_json(plan, summary, index));
    }
    // As text, because a tree of all the points would take ten times the memory.
    std::string text = dumped(head);
    text.back() = ',';
    text += "\"points\":[";
    const auto rate = [](const std::optional<float>& value) { return value ? fmt::format("{:.3g}", *value) : "null"; };
    for (const PointFigures& point : summary.points) {
        text += point.succeeded() ? fmt::format("[0,{:.6g},{:.6g},{},{:.3g},{}],", point.time_us, point.total_us,
                                                rate(point.l2_hit_rate), point.dram_utilization, rate(point.overlap))
                                  : fmt::format("[{}],", point.cause);
    }
    text.back() = ']';
    text += '}';
    return report::page_text(title, "sweep", text);
}

} // namespace davsim::sweep
