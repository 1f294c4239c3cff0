// Child processes. They start without a shell, and none outlives davsim or the thread that started it.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/base/descriptor.h"

namespace davsim {

struct Command {
    std::vector<std::string> arguments;   ///< The first names the program, by path or on PATH
    std::vector<std::string> environment; ///< NAME=VALUE, over davsim's own
    std::filesystem::path directory;      ///< davsim's own if empty
    std::string input;
    /// The child uses davsim's standard streams and terminal. Otherwise it reads `input` and its output is kept.
    bool shares_streams = false;
    int output_descriptor = -1; ///< If it shares them: in place of the standard output
    int errors_descriptor = -1; ///< Likewise
    int passed_descriptor = -1; ///< Stays open in the child, under the same number
    /// Called in the child, which has no other threads. If it gives false, `errno` says why the program cannot start.
    std::function<bool()> before_start;
};

struct Outcome {
    int status = 0; ///< As a shell gives it: 128 + `signal` after a signal
    int signal = 0;
    std::string output;
    std::string errors;
    double cpu_seconds = 0;  ///< With the children that it waited for
    uint64_t peak_bytes = 0; ///< Resident, in the largest of those processes
};

class Process {
public:
    /// Throws InputError if the program cannot be started.
    explicit Process(const Command& command);
    /// Kills the child unless it was waited for.
    ~Process();
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;

    pid_t id() const { return id_; }
    bool ends_within(std::chrono::duration<double> limit) const;
    void send_signal(int signal) const;
    /// Call it once.
    Outcome wait();

private:
    pid_t id_ = 0;
    pid_t signal_target_ = 0; ///< The child, or minus its group
    Descriptor output_;
    Descriptor errors_;
};

Outcome run_process(const Command& command);

/// Runs as many at a time as there are processors, and calls `on_end` for each.
std::vector<Outcome> run_processes(const std::vector<Command>& commands, const std::function<void()>& on_end = {});

/// An executable file, by path or on PATH.
std::optional<std::filesystem::path> find_program(const std::string& name);

} // namespace davsim
