// What the CMake files of an operator's repository say about its build.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace davsim::project {

struct CMakeOptions {
    /// False if the last --cce-auto-sync for the operator, or failing that the last for ALL, is off.
    bool auto_sync = true;
    std::vector<std::string> kernel_defines;
    /// Those that exist. The operator's own come first.
    std::vector<std::filesystem::path> kernel_include_dirs;
    std::vector<std::filesystem::path> host_include_dirs;
    /// The git repositories that the build downloads, and its submodules.
    std::vector<std::string> downloads;
};

/// Reads the CMakeLists.txt of each directory from the repository's top down to `own_dirs`, of which the first is the
/// operator's, and the files that those include.
CMakeOptions read_cmake_options(const std::vector<std::filesystem::path>& own_dirs, const std::string& operator_name,
                                std::string_view compute_unit);

} // namespace davsim::project
