// Whether stored results still hold: digests of a sweep's settings, and of the files that its programs read.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "tools/sweep/plan.h"

namespace davsim::sweep {

/// Each part's length counts too, so no two lists have the same text.
std::string digest_of(const std::vector<std::string>& parts);

/// Of a file's contents or its absence, and of where a link leads. A directory's names count only if the path ends in
/// "/.".
std::string digest_of_file(const std::filesystem::path& path);

/// Of each variable's value, by its name.
std::map<std::string, std::string> digests_of_environment();

/// Those that are short enough to be sources or scripts.
std::vector<std::string> small_files_among(std::vector<std::string> files);

/// Of a point's inputs, arguments, defines and parameters: all but the hardware.
std::string digest_of_program(const driver::RunOptions& options);

/// Of all that decides the results, apart from what programs read. That includes davsim itself.
std::string digest_of_plan(const Plan& plan);

} // namespace davsim::sweep
