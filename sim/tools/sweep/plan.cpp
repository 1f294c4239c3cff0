// A point's number is written in mixed radix: each axis is a digit, and the last changes fastest. In a suite, the
// workloads are one more axis, which comes first. The axes then fall into two subspaces. The workloads and the keys of
// `for_each` make the groups, and the others make the settings that are compared within each group.
#include "tools/sweep/plan.h"

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <set>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/base/units.h"
#include "common/config/hardware_file.h"
#include "tools/driver/recording.h"
#include "tools/report/style.h"
#include "tools/sweep/plan_file.h"

namespace davsim::sweep {
namespace {

/// Replaces an earlier NAME or NAME=VALUE.
void assign_named(std::vector<std::string>& list, const std::string& assignment) {
    const auto name_in = [](std::string_view text) { return text.substr(0, text.find('=')); };
    std::erase_if(list, [&](const std::string& other) { return name_in(other) == name_in(assignment); });
    list.push_back(assignment);
}

/// A comma within brackets is part of its value, as in a define of `Shape<8,8>` or `MAX(1,2)`.
std::vector<std::string> split_values(std::string_view list) {
    std::vector<std::string> values(1);
    int depth = 0;
    for (size_t i = 0; i < list.size(); ++i) {
        const char letter = list[i];
        const bool opens_template = letter == '<' && list.find('>', i) != std::string_view::npos;
        depth += opens_template || std::string_view("([{").find(letter) != std::string_view::npos ? 1 : 0;
        depth -= depth > 0 && std::string_view(")]}>").find(letter) != std::string_view::npos ? 1 : 0;
        if (letter == ',' && depth == 0) {
            values.emplace_back();
        } else {
            values.back().push_back(letter);
        }
    }
    return values;
}

Axis axis_of_option(std::string_view text) {
    const size_t equals = text.find('=');
    if (equals == std::string_view::npos) {
        throw InputError(fmt::format("--vary {}: expected KEY=A,B,C, such as l2.size=48MiB,96MiB", text));
    }
    Axis axis{.keys = {std::string(trim(text.substr(0, equals)))}};
    axis.place = "--vary " + axis.keys[0];
    for (const std::string& value : split_values(text.substr(equals + 1))) {
        axis.steps.push_back({std::string(trim(value))});
    }
    return axis;
}

void check_size(const Plan& plan) {
    double points = 1;
    std::vector<std::string> sizes;
    for (const Axis& axis : plan.axes) {
        points *= static_cast<double>(axis.steps.size());
        sizes.push_back(std::to_string(axis.steps.size()));
    }
    if (points > most_points) {
        throw InputError(
            fmt::format("the sweep has {:.15g} points ({}), and the limit is {}: vary fewer keys or values", points,
                        join(sizes, " x "), format_count(most_points)));
    }
}

void check_source_key(const Plan& plan, const Axis& axis, const std::string& key) {
    const std::string name = key.substr(key.find('.') + 1);
    if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 ||
        !std::ranges::all_of(name, [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; })) {
        throw InputError(fmt::format("{}: '{}' is not a name", axis.place, name));
    }
    const auto has_input = [&](const auto& test) {
        return std::ranges::any_of(plan.workloads, [&](const Workload& one) { return test(one.inputs.front()); });
    };
    if (has_input(driver::is_trace_file)) {
        throw InputError(fmt::format("{}: a trace has already run, so only its hardware can vary", axis.place));
    }
    if (key.starts_with(parameter_prefix) && !has_input(is_yaml)) {
        throw InputError(
            fmt::format("{}: only a launch file has parameters; for a macro, vary define.{}", axis.place, name));
    }
}

void check_values(const Plan& plan, const Axis& axis, size_t column) {
    const std::string& key = axis.keys[column];
    config::Hardware hardware;
    const config::KeyTable keys = config::keys_of(hardware);
    const config::Key* hardware_key = keys.find(key);
    if (changes_source(key)) {
        check_source_key(plan, axis, key);
    } else if (key != "hw" && hardware_key == nullptr) {
        try {
            config::refuse_unknown_key(axis.place, key, keys);
        } catch (const InputError& error) {
            throw InputError(fmt::format("{}\nFor a macro, vary define.{}", error.what(), key));
        }
    }
    for (const std::vector<std::string>& step : axis.steps) {
        try {
            if (step[column].empty()) {
                throw InputError("a value is empty");
            }
            if (key == "hw") {
                config::load_hardware(step[column]);
            } else if (hardware_key != nullptr) {
                hardware_key->assign(step[column]);
            }
        } catch (const InputError& error) {
            throw InputError(fmt::format("{}: {}", axis.place, error.what()));
        }
    }
}

void check_keys(const Plan& plan) {
    std::set<std::string> seen;
    for (const Axis& axis : plan.axes) {
        for (size_t column = 0; column < axis.keys.size(); ++column) {
            if (!seen.insert(axis.keys[column]).second) {
                throw InputError(fmt::format("{}: {} is varied twice", axis.place, axis.keys[column]));
            }
            check_values(plan, axis, column);
        }
    }
    config::Hardware hardware = config::load_hardware(plan.base.hardware);
    const config::KeyTable keys = config::keys_of(hardware);
    for (const std::string& text : plan.base.overrides) {
        config::assign(config::parse_override(text, keys), keys);
    }
    // Values that conflict would do so at every point, unless a varied key mends that.
    if (std::ranges::none_of(seen, [&](const std::string& key) { return key == "hw" || keys.find(key) != nullptr; })) {
        config::load_hardware(plan.base.hardware, plan.base.overrides);
    }
}

void check_inputs(const Plan& plan) {
    if (plan.workloads.empty()) {
        throw InputError("name the sources, a launch file or a trace to sweep, or a plan that has workloads");
    }
    for (const Workload& workload : plan.workloads) {
        for (const std::string& input : workload.inputs) {
            if (std::error_code error; !std::filesystem::is_regular_file(input, error)) {
                throw InputError(
                    fmt::format("cannot read {}: {}", input, error ? error.message() : "it is not a file"));
            }
        }
    }
}

void add_objective(Plan& plan, const Request& request) {
    std::string place = "--minimize";
    try {
        if (request.minimize) {
            plan.objective.minimized = &column_named(trim(*request.minimize));
        }
        for (const std::string_view text : request.limits) {
            place = fmt::format("--limit {}", text);
            const size_t equals = text.find('=');
            if (equals == std::string_view::npos) {
                throw InputError("expected COLUMN=MAX, such as power_w=8W");
            }
            plan.objective.add_limit(trim(text.substr(0, equals)), trim(text.substr(equals + 1)));
        }
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", place, error.what()));
    }
}

void divide_axes(Plan& plan) {
    std::vector<bool> makes_groups(plan.axes.size());
    makes_groups[0] = plan.is_suite();
    for (const auto& [key, place] : plan.for_each) {
        const auto axis = std::ranges::find_if(
            plan.axes, [&key = key](const Axis& one) { return std::ranges::count(one.keys, key) != 0; });
        if (axis != plan.axes.end()) {
            makes_groups[axis - plan.axes.begin()] = true;
        } else if (key != "workload") {
            std::vector<std::string> names;
            std::ranges::transform(plan.axes, std::back_inserter(names), &Axis::name);
            throw InputError(
                fmt::format("{}: '{}' is not varied; the keys that are: {}", place, key, join(names, ", ")));
        }
    }
    std::vector<size_t> of_groups;
    std::vector<size_t> of_settings;
    for (size_t axis = 0; axis < plan.axes.size(); ++axis) {
        (makes_groups[axis] ? of_groups : of_settings).push_back(axis);
    }
    plan.groups = plan.subspace(of_groups);
    plan.settings = plan.subspace(of_settings);
}

std::string assignments_text(const Plan& plan, const Subspace& subspace, uint32_t member) {
    std::vector<std::string> parts;
    for (const Subspace::Dimension& dimension : subspace.dimensions()) {
        const Axis& axis = plan.axes[dimension.axis];
        for (size_t column = 0; column < axis.keys.size(); ++column) {
            const std::string& key = axis.keys[column];
            parts.push_back((key == "workload" ? "" : key + "=") + axis.steps[dimension.step_of(member)][column]);
        }
    }
    return join(parts, ", ");
}

void apply_steps(const Plan& plan, const Subspace& subspace, uint32_t point, driver::RunOptions& options) {
    for (const Subspace::Dimension& dimension : subspace.dimensions()) {
        plan.axes[dimension.axis].apply(plan.step(point, dimension.axis), options);
    }
}

} // namespace

bool changes_source(const std::string& key) {
    return key.starts_with(define_prefix) || key.starts_with(parameter_prefix);
}

std::string Axis::name() const { return join(keys, " + "); }

std::string Axis::label(size_t step) const { return join(steps[step], ", "); }

bool Axis::sets_only_prices() const { return std::ranges::all_of(keys, config::is_about_energy_or_area); }

std::vector<double> Axis::positions() const {
    static config::Hardware hardware;
    static const config::KeyTable table = config::keys_of(hardware);
    const config::Key* key = table.find(keys.front());
    std::vector<double> all;
    try {
        for (const std::vector<std::string>& step : steps) {
            all.push_back(config::parse_quantity(step.front(), key != nullptr ? key->unit : config::Unit::None));
        }
    } catch (const InputError&) {
        return {};
    }
    return all;
}

std::vector<uint32_t> Axis::order() const {
    std::vector<uint32_t> all(steps.size());
    std::iota(all.begin(), all.end(), 0);
    if (const std::vector<double> places = positions(); !places.empty()) {
        std::ranges::stable_sort(all, {}, [&](uint32_t step) { return places[step]; });
    }
    return all;
}

void Axis::apply(size_t step, driver::RunOptions& options) const {
    for (size_t column = 0; column < keys.size(); ++column) {
        const std::string& key = keys[column];
        const std::string assignment = fmt::format("{}={}", key, steps[step][column]);
        if (key == "hw") {
            options.hardware = steps[step][column];
            options.names_hardware = true;
        } else if (key.starts_with(define_prefix)) {
            assign_named(options.defines, assignment.substr(define_prefix.size()));
        } else if (!key.starts_with(parameter_prefix) && key != "workload") {
            options.overrides.push_back(assignment);
        } else if (key != "workload" && is_yaml(options.inputs.front())) {
            assign_named(options.parameters, assignment.substr(parameter_prefix.size()));
        }
    }
}

uint32_t Plan::points() const { return stride(0) * axes[0].steps.size(); }

uint32_t Plan::stride(size_t axis) const {
    uint32_t product = 1;
    for (size_t later = axis + 1; later < axes.size(); ++later) {
        product *= axes[later].steps.size();
    }
    return product;
}

Subspace Plan::subspace(const std::vector<size_t>& some_axes) const {
    std::vector<Subspace::Dimension> dimensions;
    dimensions.reserve(some_axes.size());
    for (const size_t axis : some_axes) {
        dimensions.push_back({axis, static_cast<uint32_t>(axes[axis].steps.size()), stride(axis)});
    }
    return Subspace(std::move(dimensions));
}

std::string Plan::label(uint32_t point) const {
    return (has_groups() ? group_label(groups.member_at(point)) + ": " : "") + setting_label(settings.member_at(point));
}

std::string Plan::setting_label(uint32_t setting) const {
    return settings.dimensions().empty() ? "the only setting" : assignments_text(*this, settings, setting);
}

std::string Plan::group_label(uint32_t group) const {
    return has_groups() ? assignments_text(*this, groups, group) : workloads.front().name;
}

std::string Plan::groups_label() const {
    std::vector<std::string> parts;
    for (const Subspace::Dimension& dimension : groups.dimensions()) {
        const std::string name = axes[dimension.axis].name();
        parts.push_back(name == "workload" ? report::counted(dimension.steps, name)
                                           : report::counted(dimension.steps, "value") + " of " + name);
    }
    return join(parts, " and ");
}

driver::RunOptions Plan::base_options_for(uint32_t point) const {
    const Workload& workload = workloads[workload_of(point)];
    driver::RunOptions options = base;
    options.inputs = workload.inputs;
    options.program_arguments = base.program_arguments.empty() ? workload.arguments : base.program_arguments;
    options.defines = workload.defines;
    options.parameters = workload.parameters;
    std::ranges::for_each(base.defines, [&](const auto& one) { assign_named(options.defines, one); });
    std::ranges::for_each(base.parameters, [&](const auto& one) { assign_named(options.parameters, one); });
    apply_steps(*this, groups, point, options);
    return options;
}

driver::RunOptions Plan::options_for(uint32_t point) const {
    driver::RunOptions options = base_options_for(point);
    apply_steps(*this, settings, point, options);
    return options;
}

Plan make_plan(const Request& request) {
    Plan plan{.base = request.run, .kernel = request.kernel};
    plan.base.advice = false;
    if (!request.plan_file.empty()) {
        add_plan_file(plan, request.plan_file);
    }
    if (request.names_warmup) {
        plan.base.warmup = request.run.warmup;
    }
    if (!request.run.inputs.empty()) {
        plan.workloads = {{std::filesystem::path(request.run.inputs.front()).filename(), request.run.inputs}};
    }
    for (const std::string& text : request.vary) {
        plan.axes.push_back(axis_of_option(text));
    }
    if (plan.axes.empty() && !plan.is_suite()) {
        throw InputError("there is nothing to vary: give --vary KEY=A,B,C, or a --plan with 'vary' or 'together'");
    }
    check_inputs(plan);
    check_size(plan);
    check_keys(plan);
    if (plan.is_suite()) {
        Axis suite{.keys = {"workload"}};
        for (const Workload& workload : plan.workloads) {
            suite.steps.push_back({workload.name});
        }
        plan.axes.insert(plan.axes.begin(), std::move(suite));
        check_size(plan);
    }
    add_objective(plan, request);
    for (const std::string& key : request.for_each) {
        plan.for_each.emplace_back(trim(key), "--for-each");
    }
    divide_axes(plan);
    return plan;
}

} // namespace davsim::sweep
