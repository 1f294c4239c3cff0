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

/// The vendor's builds search opbase before their own shared folders. That matters for the names that both have, whose
/// repository's copy is included by its whole path.
bool is_librarys_first(std::string_view name);

} // namespace davsim::project
