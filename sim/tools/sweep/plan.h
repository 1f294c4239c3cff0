// What a sweep runs: the product of its axes, for each of its workloads.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tools/driver/run.h"
#include "tools/sweep/objective.h"
#include "tools/sweep/subspace.h"

namespace davsim::sweep {

constexpr uint64_t most_points = 100'000;
constexpr uint32_t most_warmups = 100;          ///< Of any run
constexpr double default_timeout_seconds = 600; ///< Likewise

/// One key, or several that move together.
struct Axis {
    std::vector<std::string> keys;
    std::vector<std::vector<std::string>> steps; ///< A value for each key, as typed
    std::string place;                           ///< For messages: "--vary l2.size", "plan.yaml:4"

    std::string name() const;
    std::string label(size_t step) const;
    /// Its keys are of energy and area alone, so they change no time.
    bool sets_only_prices() const;
    /// Where the first key's values lie on a number line; empty if any is not a number.
    std::vector<double> positions() const;
    /// Its steps from the least value to the greatest, or as they were typed if they are not numbers.
    std::vector<uint32_t> order() const;
    /// The options must have their inputs.
    void apply(size_t step, driver::RunOptions& options) const;
};

struct Workload {
    std::string name;
    std::vector<std::string> inputs;
    std::vector<std::string> arguments;
    std::vector<std::string> defines;    ///< NAME=VALUE
    std::vector<std::string> parameters; ///< Likewise
};

struct Plan {
    std::string description;
    driver::RunOptions base;
    std::string kernel; ///< Only its launches count; empty for all
    std::vector<Workload> workloads;
    /// The last changes fastest. With several workloads, the first has the key "workload".
    std::vector<Axis> axes;

    Objective objective;
    std::vector<std::pair<std::string, std::string>> for_each; ///< Each key, and the place that names it
    /// A group is a workload and a value of each key of `for_each`, and a setting is a value of each other key.
    Subspace groups;
    Subspace settings;

    bool has_groups() const { return !groups.dimensions().empty(); }
    /// Where no key is left to vary, a group's only point is its base.
    bool runs_bases() const { return has_groups() && !settings.dimensions().empty(); }
    uint32_t point_at(uint32_t group, uint32_t setting) const {
        return groups.offset_of(group) + settings.offset_of(setting);
    }
    Subspace subspace(const std::vector<size_t>& some_axes) const;
    bool is_suite() const { return workloads.size() > 1; }
    uint32_t points() const;
    /// How far apart two points are that differ by one step of this axis.
    uint32_t stride(size_t axis) const;
    size_t step(uint32_t point, size_t axis) const { return point / stride(axis) % axes[axis].steps.size(); }
    size_t workload_of(uint32_t point) const { return is_suite() ? step(point, 0) : 0; }
    /// "l2.size=96MiB, cores.count=8"
    std::string label(uint32_t point) const;
    std::string setting_label(uint32_t setting) const;
    /// "gemm.asc", "param.rows=64" or "gemm.asc, param.rows=64"
    std::string group_label(uint32_t group) const;
    /// "6 workloads", "3 values of param.rows"
    std::string groups_label() const;
    /// Those of the `davsim run` that the point equals.
    driver::RunOptions options_for(uint32_t point) const;
    /// The same with nothing varied but what makes its group.
    driver::RunOptions base_options_for(uint32_t point) const;
};

constexpr std::string_view define_prefix = "define.";
constexpr std::string_view parameter_prefix = "param.";

/// Whether each of its values is another program, whatever the trace says.
bool changes_source(const std::string& key);

struct Request {
    driver::RunOptions run;
    std::vector<std::string> vary; ///< KEY=A,B,C
    std::string plan_file;
    std::string kernel;
    std::optional<std::string> minimize;
    std::vector<std::string> limits; ///< COLUMN=MAX
    std::vector<std::string> for_each;
    bool names_warmup = false; ///< `run.warmup` was given, and goes over the plan's even if it is 0
};

/// The command line goes over the plan's file. Throws InputError for all that can be known without running.
Plan make_plan(const Request& request);

} // namespace davsim::sweep
