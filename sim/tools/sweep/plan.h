// What a sweep runs: the product of its axes, for each of its workloads.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tools/driver/run.h"

namespace davsim::sweep {

constexpr uint64_t most_points = 100'000;
constexpr uint32_t most_warmups = 100; ///< Of any run

/// One key, or several that move together.
struct Axis {
    std::vector<std::string> keys;
    std::vector<std::vector<std::string>> steps; ///< A value for each key, as typed
    std::string place;                           ///< For messages: "--vary l2.size", "plan.yaml:4"

    std::string name() const;
    std::string label(size_t step) const;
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

    bool is_suite() const { return workloads.size() > 1; }
    uint32_t points() const;
    /// How far apart two points are that differ by one step of this axis.
    uint32_t stride(size_t axis) const;
    size_t step(uint32_t point, size_t axis) const { return point / stride(axis) % axes[axis].steps.size(); }
    size_t workload_of(uint32_t point) const { return is_suite() ? step(point, 0) : 0; }
    /// "l2.size=96MiB, cores.count=8", from axis `first` on.
    std::string label(uint32_t point, size_t first = 0) const;
    /// Those of the `davsim run` that the point equals.
    driver::RunOptions options_for(uint32_t point) const;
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
    bool names_warmup = false; ///< `run.warmup` was given, and goes over the plan's even if it is 0
};

/// The command line goes over the plan's file. Throws InputError for all that can be known without running.
Plan make_plan(const Request& request);

} // namespace davsim::sweep
