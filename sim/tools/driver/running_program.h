// The user's program as a child process, and the channel to it.
#pragma once

#include <chrono>
#include <csignal>
#include <optional>

#include "common/base/process.h"
#include "common/config/hardware.h"
#include "common/protocol/messages.h"
#include "compiler/compile/program.h"
#include "tools/driver/run.h"
#include "tools/driver/stopwatch.h"

namespace davsim::driver {

protocol::Machine machine_of(const config::Hardware& hardware);

/// The answer to a question that only the program's code and the chip's name decide. `ask` runs it the first time.
std::string recall_answer(const compile::Program& program, const config::Hardware& hardware,
                          const std::string& question, const std::function<std::string()>& ask);

class RunningProgram {
public:
    /// It starts in the caller's directory, with the caller's standard streams or the descriptors given for them.
    RunningProgram(const compile::Program& program, const protocol::Machine& machine, const RunOptions& options,
                   int output_descriptor = -1, int errors_descriptor = -1);
    ~RunningProgram();
    RunningProgram(const RunningProgram&) = delete;
    RunningProgram& operator=(const RunningProgram&) = delete;

    /// Empty once the program has no more to say.
    std::optional<protocol::Message> next_message();

    void answer(double seconds) const;

    struct Ending {
        Outcome outcome;
        bool overran = false; ///< It ignored its time limit, and was killed
    };
    Ending wait();
    /// Kills it instead.
    void stop();

    /// The time limit has passed, and so has the time that the program had to report it. For any thread.
    bool is_overdue() const;

private:
    /// The reading of the stopwatch at which a wait that begins now is given up.
    Stopwatch::Seconds end_of_patience() const;
    void kill_for_overrun();

    double timeout_seconds_;
    Descriptor channel_;
    std::optional<Process> process_;
    Stopwatch stopwatch_;                           ///< After the process, which its alarm uses
    std::optional<sighandler_t> interrupt_handler_; ///< To restore after gdb
    bool overran_ = false;
};

} // namespace davsim::driver
