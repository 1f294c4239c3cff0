#include "tools/sweep/run_command.h"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "common/base/text.h"

namespace davsim::sweep {
namespace {

std::string each_after(std::string_view option, const std::vector<std::string>& values) {
    std::string text;
    for (const std::string& value : values) {
        text += fmt::format("{} {}", option, shell_word(value));
    }
    return text;
}

/// The options that an axis can set.
std::string varied_options(const driver::RunOptions& options) {
    return (options.names_hardware ? " --hw " + shell_word(options.hardware) : "") +
           each_after(" --set", options.overrides) + each_after(" -D", options.defines) +
           each_after(" --param", options.parameters);
}

std::string fixed_options(const driver::RunOptions& options) {
    std::string text = each_after(" -I", options.include_dirs) + each_after(" -L", options.library_dirs) +
                       each_after(" -l", options.libraries);
    for (const auto& [is_given, option] :
         {std::pair<bool, std::string>(!options.compiler.empty(), " --cxx " + shell_word(options.compiler)),
          {options.warmup != 0, fmt::format(" --warmup {}", options.warmup)},
          {options.cold, " --cold"},
          {options.timing_only, " --timing-only"},
          {!options.check, " --no-check"},
          {!options.auto_sync, " --no-auto-sync"},
          {options.timeout_seconds != default_timeout_seconds, fmt::format(" --timeout {}", options.timeout_seconds)},
          {options.memory_limit.bytes != MemoryLimit{}.bytes,
           fmt::format(" --memory-limit {}", options.memory_limit.bytes)}}) {
        text += is_given ? option : "";
    }
    return text;
}

} // namespace

CommandFrame command_frame(const Plan& plan, uint32_t group) {
    driver::RunOptions options = plan.base_options_for(plan.point_at(group, 0));
    for (const Subspace::Dimension& dimension : plan.settings.dimensions()) {
        for (const std::string& key : plan.axes[dimension.axis].keys) {
            options.names_hardware = options.names_hardware && key != "hw";
            for (const auto& [prefix, list] : {std::pair(define_prefix, &options.defines),
                                               {parameter_prefix, &options.parameters},
                                               {"", &options.overrides}}) {
                std::erase_if(*list, [&, prefix = std::string(prefix)](const std::string& assignment) {
                    return prefix + assignment.substr(0, assignment.find('=')) == key;
                });
            }
        }
    }
    return {"davsim run" + each_after("", options.inputs) + fixed_options(options) + varied_options(options),
            options.program_arguments.empty() ? "" : " --" + each_after("", options.program_arguments)};
}

std::string options_of_step(const Plan& plan, uint32_t group, size_t axis, size_t step) {
    driver::RunOptions options{.inputs = plan.workloads[plan.workload_of(plan.point_at(group, 0))].inputs};
    plan.axes[axis].apply(step, options);
    return varied_options(options);
}

std::string run_command(const Plan& plan, uint32_t group, uint32_t setting) {
    auto [text, end] = command_frame(plan, group);
    for (const Subspace::Dimension& dimension : plan.settings.dimensions()) {
        text += options_of_step(plan, group, dimension.axis, dimension.step_of(setting));
    }
    return text + end;
}

} // namespace davsim::sweep
