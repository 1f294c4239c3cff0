// A script is all that a program's host code asks of the device, with the bytes that it passes. From it the program
// can run again without its host code, which is how an answer is graded. Both ends come from one build.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "common/isa/trace.h"

namespace davsim::protocol {

/// Names the file to which the program adds each step of its script.
constexpr const char* script_variable = "DAVSIM_SCRIPT";
/// Names a file of bytes. The program's copies from the device take them in turn, and it runs no kernel.
constexpr const char* results_variable = "DAVSIM_RESULTS";
/// A number that changes all that `host::random` gives, unless it is 0.
constexpr const char* seed_variable = "DAVSIM_SEED";

struct KernelCall {
    uint32_t kernel = 0; ///< Its place in `Setup::kernels`
    int64_t blocks = 0;
    uint32_t stream = 0;
    std::vector<std::string> arguments;

    bool has_threads = false;
    std::array<uint32_t, 3> grid{};
    std::array<uint32_t, 3> block{};
    uint64_t dynamic_bytes = 0;
    uint64_t stack_bytes = 0;
};

struct ScriptStep {
    enum class Kind : uint8_t {
        Call,       ///< `event`. A copy to or from the device has its `data`, and a fill has its byte there
        Launch,     ///< `launch`
        Writes,     ///< The launch before has `written` these bytes
        Random,     ///< `host::random` gives `data`
        Comparison, ///< The program calls `host::compare`
    };

    Kind kind = Kind::Call;
    isa::HostEvent event{};
    std::string data{};
    uint64_t pinned_address = 0; ///< Of a copy's side on the host, if that is pinned
    KernelCall launch{};
    std::vector<isa::ByteRange> written{};

    bool is(isa::HostOpcode opcode) const { return kind == Kind::Call && event.opcode == opcode; }
};

using Script = std::vector<ScriptStep>;

/// A script's bytes are those of its steps, one after another.
std::string bytes_of_step(const ScriptStep& step);
/// Throws InputError if they are damaged.
Script read_script(std::string_view bytes);

} // namespace davsim::protocol
