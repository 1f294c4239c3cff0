// The compiler options that an operator project's CMake files give an operator.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace davsim::project {

/// False if the last --cce-auto-sync for the operator, or failing that the last for ALL, is off.
bool has_auto_sync(const std::vector<std::filesystem::path>& cmake_files, const std::string& operator_name);

} // namespace davsim::project
