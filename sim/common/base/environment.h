#pragma once

namespace davsim {

/// The runtime's `getenv` looks for a file with the variable's name below this path. There is none, but a sweep sees
/// the attempt, and so learns what the results depend on.
constexpr const char* environment_path = "/proc/self/environ";

} // namespace davsim
