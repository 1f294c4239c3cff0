// The header of davsim's that stands for one which host code takes from the vendor's toolkit.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace davsim::project {

/// For a name that only the toolkit has.
std::optional<std::filesystem::path> toolkit_header(std::string_view name);

/// For a name that a project or its support library may have too, and then that one is meant.
std::optional<std::filesystem::path> customary_header(std::string_view name);

/// Whether a support library has this name in one of its include directories. A repository's file of that name is then
/// included with its folder, and is not meant.
bool is_librarys_first(std::string_view name);

} // namespace davsim::project
