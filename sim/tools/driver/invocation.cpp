#include "tools/driver/invocation.h"

#include "common/base/text.h"

namespace davsim::driver {

results::Invocation invocation_of(const RunOptions& options) {
    std::vector<std::string> given;
    for (const auto& [option, values] :
         {std::pair("-D ", &options.defines), {"--param ", &options.parameters}, {"--set ", &options.overrides}}) {
        for (const std::string& value : *values) {
            given.push_back(option + value);
        }
    }
    for (const auto& [is_given, option] :
         {std::pair<bool, std::string>(options.cold, "--cold"),
          {options.warmup != 0, "--warmup " + std::to_string(options.warmup)},
          {!options.auto_sync, "--no-auto-sync"},
          {!options.check, "--no-check"},
          {!options.program_arguments.empty(), "-- " + join(options.program_arguments, " ")}}) {
        if (is_given) {
            given.push_back(option);
        }
    }
    return {options.inputs, given};
}

} // namespace davsim::driver
