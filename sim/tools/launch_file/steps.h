// A launch file with `steps` is several launch files in a row, which share parameters and tensors.
#pragma once

#include <string>
#include <vector>

#include "tools/launch_file/node.h"

namespace davsim::launch_file {

constexpr size_t most_steps = 4096;

struct StepFile {
    std::string name;
    Node stream;                         ///< Nothing for the default one
    Node root;                           ///< As a launch file of its own, with what the steps have in common
    std::vector<std::string> parameters; ///< Those of the command line that it has
};

/// `parameters` are NAME=VALUE.
std::vector<StepFile> split_steps(const Node& root, const std::vector<std::string>& parameters);

} // namespace davsim::launch_file
