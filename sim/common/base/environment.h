#pragma once

#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

namespace davsim {

/// The runtime's `getenv` looks for a file with the variable's name below this path. There is none, but a sweep sees
/// the attempt, and so learns what the results depend on.
constexpr const char* environment_path = "/proc/self/environ";

/// The entries of a variable that separates them by colons, as PATH does. Some may be empty.
inline std::vector<std::string> listed_in(const char* variable) {
    const char* value = std::getenv(variable);
    std::istringstream list(value != nullptr ? value : "");
    std::vector<std::string> entries;
    for (std::string entry; std::getline(list, entry, ':');) {
        entries.push_back(entry);
    }
    return entries;
}

} // namespace davsim
