// `davsim init`: launch files for what is at a path, or a starter where there is nothing.
#pragma once

#include <string>
#include <vector>

#include "tools/driver/run.h"

namespace davsim::driver {

struct InitOptions {
    RunOptions build; ///< Its one input is the path
    std::string name; ///< A kernel's or an operator's; empty for all that are there
    std::string output;
    std::string new_operator; ///< The name of one to start, in CamelCase
};

/// Gives the files that it wrote, with a launch file last. It replaces none. Throws InputError.
std::vector<std::string> init(const InitOptions& options);

} // namespace davsim::driver
