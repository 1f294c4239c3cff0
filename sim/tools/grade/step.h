// One step of grading, such as compiling or one run. It is a davsim process of its own, which gets a request on its
// standard input and replies on its standard output, so its sandbox shares no file with the grader or another step.
#pragma once

#include <string_view>

#include "compiler/compile/program.h"
#include "tools/grade/key.h"

namespace davsim::grade {

/// The hidden command that calls `serve_step`.
constexpr const char* step_command = "grade-step";

struct File {
    std::string name;
    std::string contents;
};

/// A `compile::Program` with the contents of its files.
struct Binaries {
    std::string executable;
    std::vector<std::string> modules; ///< None, one for both kinds of core, or one for each
    std::vector<protocol::KernelEntry> kernels;
    std::vector<compile::Warning> warnings;
    std::vector<std::string> user_files;
};

/// Throws InputError if it has no `main`.
Binaries binaries_of(const compile::Program& program);

struct Request {
    enum class Action : uint8_t {
        Probe,   ///< Only shows that a step can run
        Compile, ///< The first of `sources`. Gives `binaries`
        Run,     ///< Gives the script as `data`
        Replay,  ///< The script in `data`, on the `key`'s fresh inputs and with no host code. Gives the results
        Judge,   ///< The lesson's own program checks the results in `data`
    };

    Action action = Action::Probe;
    bool is_sandboxed = false;
    uint64_t memory_bytes = 0;
    std::string chip{};
    std::vector<std::string> overrides{};
    std::vector<File> sources{};
    Binaries binaries{};
    std::vector<std::string> arguments{};
    uint64_t seed = 0;
    bool wants_advice = false;
    std::string data{};
    Key key{};
};

struct Reply {
    std::string refusal{}; ///< Why the step was not done to its end
    bool succeeded = false;
    std::string output{};
    std::string errors{}; ///< With the findings
    std::string report{};
    Binaries binaries{};
    std::string data{};
};

std::string bytes_of_request(const Request& request);
/// Throws InputError if they are damaged.
Reply read_reply(std::string_view bytes);

/// Works in the current directory, which must be empty.
void serve_step();

} // namespace davsim::grade
