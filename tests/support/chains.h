// A program that calls a library of templates.
#pragma once

#include <string>
#include <vector>

#include "support/paths.h"

namespace davsim::test {

/// The arguments that run it. `inlining` is the attribute of the library's functions.
inline std::vector<std::string> library_user(const std::string& inlining, const std::vector<std::string>& more) {
    const std::filesystem::path root = source_dir() / "tests/tools/cli/fixtures/chains";
    std::vector<std::string> arguments{root / "app/src/main.asc", "-I", root / "app/include",  "-I",
                                       root / "toolbox/include",  "-D", "INLINING=" + inlining};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return arguments;
}

} // namespace davsim::test
