// Tells a library's headers from the user's own, by where they lie. docs/findings.md states the rule.
#pragma once

#include <string>
#include <vector>

#include "compiler/compile/program.h"

namespace davsim::compile {

/// Those of `-I`, then those of the environment.
std::vector<std::string> include_dirs_of(const BuildOptions& options);

/// The real paths of the include directories, and of DAVSIM_LIBRARIES, that are not the sources' own. Each ends in a
/// slash.
std::vector<std::string> library_header_dirs(const BuildOptions& options);

/// Those of the files that lie in one of these directories.
std::vector<std::string> library_headers_among(const std::vector<std::string>& files, const BuildOptions& options);

} // namespace davsim::compile
