// A launch file that names a kernel and gives each of its arguments.
#pragma once

#include <string>
#include <vector>

#include "tools/launch_file/job.h"

namespace davsim::launch_file {

/// "scale(GM_ADDR x, half* y, float alpha)"
std::string signature_text(const protocol::Signature& signature);

/// Refuses what it can tell is wrong before anything is compiled. Gives the arguments that are tensors, or the first
/// tensor of a list, each under its argument's name and by its position.
std::map<size_t, Tensor> survey_arguments(const LaunchFile& file);

/// Checks each argument against its parameter.
Job bind_arguments(const LaunchFile& file, const protocol::Signature& signature);

/// The items of an argument's `list`, as "x.0", "x.1".
std::string list_item_name(const std::string& name, size_t index);

} // namespace davsim::launch_file
