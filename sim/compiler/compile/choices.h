// What davsim chose for a project, in words.
#pragma once

#include <string>
#include <vector>

#include "compiler/compile/program.h"

namespace davsim::compile {

/// A line for each choice. Unless `all`, those that leave no doubt are left out.
std::vector<std::string> describe_choices(const BuildOptions& options, bool all);

/// The errors of a build, followed by the hints that they call for and by its choices.
std::string with_choices(std::string errors, const BuildOptions& options);

/// As a user would type it from the current directory.
std::string shown(const std::filesystem::path& file);

} // namespace davsim::compile
