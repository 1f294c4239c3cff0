// Only in the shared runtime, so that a test can link the rest and make a device of its own.
#include <array>
#include <cerrno>
#include <cstdio>
#include <string_view>

#include <unistd.h>

#include "common/base/environment.h"
#include "runtime/execute/process/program.h"

namespace {

[[gnu::constructor]] void start_runtime() { davsim::execute::connect_to_davsim(); }

} // namespace

/// In the place of the C library's, to show a sweep which variables the program asks for.
extern "C" [[gnu::visibility("default")]] char* getenv(const char* name) noexcept {
    const int error = errno;
    std::array<char, 256> path{};
    std::snprintf(path.data(), path.size(), "%s/%s", davsim::environment_path, name);
    [[maybe_unused]] const int failure = ::access(path.data(), F_OK);
    errno = error;
    for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
        if (const std::string_view text(*entry), wanted(name);
            text.starts_with(wanted) && text.substr(wanted.size()).starts_with('=')) {
            return *entry + wanted.size() + 1;
        }
    }
    return nullptr;
}
