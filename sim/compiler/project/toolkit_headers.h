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

/// Whether a library's header of this name wins over the repository's own. The vendor's builds search opbase before
/// their shared folders, and a source that means the repository's copy includes it by its whole path.
bool is_librarys_first(std::string_view name);

} // namespace davsim::project
