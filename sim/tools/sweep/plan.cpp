#include "tools/sweep/plan.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/base/units.h"
#include "common/config/hardware_file.h"
#include "tools/driver/recording.h"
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

} // namespace

bool changes_source(const std::string& key) {
    return key.starts_with(define_prefix) || key.starts_with(parameter_prefix);
}

std::string Axis::name() const { return join(keys, " + "); }

std::string Axis::label(size_t step) const { return join(steps[step], ", "); }

uint32_t Plan::points() const { return stride(0) * axes[0].steps.size(); }

uint32_t Plan::stride(size_t axis) const {
    uint32_t product = 1;
    for (size_t later = axis + 1; later < axes.size(); ++later) {
        product *= axes[later].steps.size();
    }
    return product;
}

std::string Plan::label(uint32_t point, size_t first) const {
    std::vector<std::string> parts;
    for (size_t axis = first; axis < axes.size(); ++axis) {
        for (size_t column = 0; column < axes[axis].keys.size(); ++column) {
            parts.push_back(axes[axis].keys[column] + "=" + axes[axis].steps[step(point, axis)][column]);
        }
    }
    return join(parts, ", ");
}

driver::RunOptions Plan::options_for(uint32_t point) const {
    const Workload& workload = workloads[workload_of(point)];
    driver::RunOptions options = base;
    options.inputs = workload.inputs;
    options.program_arguments = base.program_arguments.empty() ? workload.arguments : base.program_arguments;
    options.defines = workload.defines;
    options.parameters = workload.parameters;
    std::ranges::for_each(base.defines, [&](const auto& one) { assign_named(options.defines, one); });
    std::ranges::for_each(base.parameters, [&](const auto& one) { assign_named(options.parameters, one); });
    for (size_t axis = is_suite() ? 1 : 0; axis < axes.size(); ++axis) {
        for (size_t column = 0; column < axes[axis].keys.size(); ++column) {
            const std::string& key = axes[axis].keys[column];
            const std::string& value = axes[axis].steps[step(point, axis)][column];
            const std::string assignment = fmt::format("{}={}", key, value);
            if (key == "hw") {
                options.hardware = value;
                options.names_hardware = true;
            } else if (key.starts_with(define_prefix)) {
                assign_named(options.defines, assignment.substr(define_prefix.size()));
            } else if (!key.starts_with(parameter_prefix)) {
                options.overrides.push_back(assignment);
            } else if (is_yaml(workload.inputs.front())) {
                assign_named(options.parameters, assignment.substr(parameter_prefix.size()));
            }
        }
    }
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
    if (plan.axes.empty()) {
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
    return plan;
}

} // namespace davsim::sweep
