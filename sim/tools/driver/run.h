// One run, from the user's input to results.
#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/memory_limit.h"
#include "common/results/run.h"

namespace davsim::config {
struct Hardware;
struct Repricing;
} // namespace davsim::config

namespace davsim::driver {

struct CompiledInputs;

struct RunOptions {
    std::vector<std::string> inputs; ///< As the user typed them, which is how findings name them
    std::vector<std::string> program_arguments;

    std::string hardware = "ascend910b1"; ///< A chip's name or a file
    std::vector<std::string> overrides;   ///< KEY=VALUE

    std::vector<std::string> defines; ///< NAME or NAME=VALUE
    std::vector<std::string> include_dirs;
    std::vector<std::string> libraries; ///< As after -l
    std::vector<std::string> library_dirs;
    std::string compiler; ///< For the host's code. If empty: DAVSIM_CXX or g++

    double timeout_seconds = 0; ///< 0 for none
    MemoryLimit memory_limit;
    bool cold = false;   ///< Each launch finds L2 empty
    uint32_t warmup = 0; ///< Unless `cold`: time each launch this often first
    bool gdb = false;
    bool auto_sync = true;
    bool check = true; ///< Look for races and undefined bytes
    /// Skip arithmetic and bulk data, unless the program turns out to need them. The times are the same.
    bool timing_only = false;
    bool advice = true;         ///< Find the critical path, and try what would shorten it
    bool critical_path = false; ///< Find it even without advice
    bool schedules = false;     ///< Keep when each instruction ran, for timelines
    bool counters = false;      ///< Keep what each block did on each core, for the profiler's tables
    std::string record_file;    ///< Where to write the trace; empty for nowhere
    /// NAME=VALUE, for the parameters of a launch file
    std::vector<std::string> parameters;
    bool saves_outputs = true; ///< False to ignore a launch file's `save`
    config::Repricing* repricing = nullptr;
    /// One of a search's many: it prints nothing, and warns of any output that is partly unwritten.
    bool is_trial = false;

    bool names_hardware = false; ///< `hardware` was chosen. Otherwise a trace is timed on the chip that it came from.
    std::vector<std::string> environment; ///< NAME=VALUE, for the program
    std::function<bool()> before_start;   ///< As in `Command`

    /// Told what davsim turns to: "compiling", "timing add_custom". An empty text means that the user's program has
    /// the terminal. Called on the caller's thread.
    std::function<void(std::string_view activity)> progress;

    void announce(std::string_view activity) const {
        if (progress) {
            progress(activity);
        }
    }
};

/// davsim itself has failed, in either process.
class OwnFault : public std::runtime_error {
public:
    OwnFault(const std::string& cause, results::Run so_far) : runtime_error(cause), so_far(std::move(so_far)) {}

    results::Run so_far; ///< With a finding that says so
};

/// Throws InputError if the input is refused, a compile error included. What goes wrong later is in the findings,
/// unless it is an OwnFault.
results::Run run(const RunOptions& options);

/// The part of `run` that follows compiling. The options' own hardware is not read.
results::Run execute(const CompiledInputs& inputs, const config::Hardware& hardware, const RunOptions& options);

/// Compiles into the cache and runs nothing. The sources need no `main`.
void build(const RunOptions& options);

} // namespace davsim::driver
