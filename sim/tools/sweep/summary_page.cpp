// The data of sim/tools/report/web/sweep, whose data.d.ts describes it.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "tools/report/page.h"
#include "tools/sweep/output.h"
#include "tools/sweep/output_files.h"
#include "tools/sweep/run_command.h"

namespace davsim::sweep {
namespace {

using nlohmann::json;

constexpr size_t most_table_rows = 500;

std::string dumped(const json& value) { return value.dump(-1, ' ', false, json::error_handler_t::replace); }

template <typename T>
json or_null(const std::optional<T>& value) {
    return value ? json(*value) : json();
}

/// Adds a member whose value is JSON already.
std::string with_member(const json& object, std::string_view name, const std::string& value) {
    std::string text = dumped(object);
    text.pop_back();
    return fmt::format("{},\"{}\":{}}}", text, name, value);
}

json axis_json(const Axis& axis, const Subspace::Dimension& dimension) {
    json labels = json::array();
    for (size_t step = 0; step < axis.steps.size(); ++step) {
        labels.push_back(axis.label(step));
    }
    const std::vector<double> positions = axis.positions();
    return {{"name", axis.name()},
            {"labels", labels},
            {"positions", positions.empty() ? json() : json(positions)},
            {"order", axis.order()},
            {"stride", dimension.stride},
            {"pointStride", dimension.point_stride}};
}

json listing_json(const std::vector<uint32_t>& settings) {
    return {{"count", settings.size()},
            {"listed", std::vector(settings.begin(), settings.begin() + std::min(settings.size(), most_table_rows))}};
}

json effect_json(const Plan& plan, const Effect& effect) {
    json changes = json::array();
    for (const Change& change : effect.changes) {
        changes.push_back({{"from", change.from},
                           {"to", change.to},
                           {"isGain", change.speedup > 1},
                           {"text", change_text(plan, effect, change)}});
    }
    const std::vector<Subspace::Dimension>& all = plan.settings.dimensions();
    const std::optional<Return>& ends = effect.ends;
    return {{"axis", std::ranges::find(all, effect.dimension.axis, &Subspace::Dimension::axis) - all.begin()},
            {"typical", effect.lines == 0 ? json() : json(effect.typical_spread)},
            {"largest", effect.largest_spread.time_us},
            {"changes", changes},
            {"explanation", effect.explanation},
            {"ends", !ends ? json()
                           : json{{"from", ends->from_step},
                                  {"to", ends->to_step},
                                  {"speedup", ends->speedup},
                                  {"energy", ends->energy_ratio},
                                  {"area", ends->added_mm2},
                                  {"power", ends->added_w},
                                  {"perArea", or_null(ends->gain_per_mm2())},
                                  {"perWatt", or_null(ends->gain_per_w())}}}};
}

json command_json(const Plan& plan, uint32_t group) {
    json options = json::array();
    for (const Subspace::Dimension& dimension : plan.settings.dimensions()) {
        json& steps = options.emplace_back();
        for (size_t step = 0; step < dimension.steps; ++step) {
            steps.push_back(options_of_step(plan, group, dimension.axis, step));
        }
    }
    const CommandFrame frame = command_frame(plan, group);
    return {{"start", frame.start}, {"options", options}, {"end", frame.end}};
}

/// As text, because a tree of all the points would take ten times the memory. Only the page rounds.
std::string rows_text(const Comparison& comparison) {
    const auto number = [](const std::optional<double>& value) { return value ? fmt::format("{}", *value) : "null"; };
    std::string text = "[";
    for (uint32_t setting = 0; setting < comparison.figures.size(); ++setting) {
        const PointFigures& point = comparison.figures[setting];
        text += !point.succeeded()
                    ? fmt::format("[{}],", point.cause)
                    : fmt::format("[0,{},{},{},{},{},{},{},{},{},{},{},{:d}],", point.time_us, point.total_us,
                                  number(point.l2_hit_rate), point.dram_utilization, number(point.overlap),
                                  point.energy_j, point.power_w, point.area_mm2, number(comparison.speedup_of(setting)),
                                  number(comparison.relative_energy_of(setting)),
                                  point.is_over_limit ? 2 : int(point.is_on_front), point.is_over_cap);
    }
    text.back() = ']';
    return text;
}

std::string view_text(const Plan& plan, const Comparison& comparison, std::optional<uint32_t> group) {
    json effects = json::array();
    for (const Effect& effect : comparison.effects) {
        effects.push_back(effect_json(plan, effect));
    }
    const std::optional<PointFigures>& base = comparison.base;
    const json head{{"name", group ? plan.group_label(*group) : "All " + plan.groups_label()},
                    {"firstPoint", group ? json(plan.point_at(*group, 0)) : json()},
                    {"command", group ? command_json(plan, *group) : json()},
                    {"best", or_null(comparison.best)},
                    {"base", !base ? json() : json::parse(rows_text({.figures = {*base}, .base = base})).front()},
                    {"spread", comparison.spread},
                    {"overLimit", comparison.over_limit},
                    {"good", listing_json(comparison.ranking)},
                    {"front", listing_json(comparison.front)},
                    {"failed", listing_json(comparison.failures)},
                    {"effects", effects}};
    return with_member(head, "rows", rows_text(comparison));
}

json best_for_each_json(const Plan& plan, const Summary& summary) {
    const Column& column = *plan.objective.minimized;
    const std::optional<uint32_t> shared = summary.overall->best;
    json rows = json::array();
    for (uint32_t index = 0; index < std::min(summary.groups.size(), most_table_rows); ++index) {
        const Comparison& group = summary.groups[index];
        const auto outcome = [&](const std::optional<uint32_t>& setting) {
            return !setting ? json()
                            : json{{"setting", *setting},
                                   {"figure", group.figures[*setting].*column.figure},
                                   {"speedup", or_null(group.speedup_of(*setting))}};
        };
        rows.push_back({{"name", plan.group_label(index)}, {"own", outcome(group.best)}, {"shared", outcome(shared)}});
    }
    return {{"count", summary.groups.size()},      {"rows", rows},
            {"baseNote", summary.base_note},       {"typicalLoss", summary.loss.typical},
            {"largestLoss", summary.loss.largest}, {"largestLossIn", plan.group_label(summary.loss.largest_group)}};
}

} // namespace

std::string summary_page(const Plan& plan, const Summary& summary) {
    const std::string title =
        std::string(page_title_start) +
        (plan.is_suite() ? fmt::format("{} workloads", plan.workloads.size()) : plan.workloads.front().name);
    json head{{"title", title},
              {"description", plan.description},
              {"kernel", plan.kernel},
              {"points", plan.points()},
              {"executions", summary.executions},
              {"aim", plan.objective.text()},
              {"minimized", plan.objective.minimized->name},
              {"causes", summary.causes},
              {"axes", json::array()},
              {"groups", summary.overall ? best_for_each_json(plan, summary) : json()}};
    for (const Subspace::Dimension& dimension : plan.settings.dimensions()) {
        head["axes"].push_back(axis_json(plan.axes[dimension.axis], dimension));
    }
    std::string views = summary.overall ? "[" + view_text(plan, *summary.overall, std::nullopt) + "," : "[";
    for (uint32_t group = 0; group < std::min(plan.groups.size(), most_groups_in_detail); ++group) {
        views += view_text(plan, summary.groups[group], group) + ",";
    }
    views.back() = ']';
    return report::page_text(title, "sweep", with_member(head, "views", views));
}

} // namespace davsim::sweep
