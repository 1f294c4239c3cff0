// Puts the user's lines to what a running program says, and hands it to the collector.
#pragma once

#include <functional>
#include <map>

#include "tools/driver/collector.h"
#include "tools/driver/inputs.h"
#include "tools/driver/launch_placer.h"
#include "tools/driver/running_program.h"

namespace davsim::driver {

class Listener {
public:
    /// With `take_launch`, the program is one step of a longer one. Its launch goes there, and of its host's calls only
    /// the questions about the chip count.
    Listener(const CompiledInputs& inputs, const RunOptions& options, RunningProgram& running, Collector& collector,
             std::function<void(isa::Launch)> take_launch = nullptr);

    /// Until the program ends. Then it compares and saves a launch file's outputs.
    isa::Ending listen();

    void operator()(protocol::HostMessage& message);
    void operator()(const protocol::StoppedMessage& /*message*/) { stopped_ = true; }
    [[noreturn]] void operator()(const protocol::OwnFaultMessage& message);
    void operator()(protocol::FindingMessage& message);
    void operator()(protocol::LaunchMessage& message);

private:
    /// False if davsim reaches a limit first.
    bool hears_it_out();
    isa::Ending ending_of(const RunningProgram::Ending& ending);

    const CompiledInputs& inputs_;
    const RunOptions& options_;
    RunningProgram& running_;
    Collector& collector_;
    std::function<void(isa::Launch)> take_launch_;
    LineTable lines_;
    LaunchPlacer placer_;
    std::vector<protocol::CodeSite> host_sites_;
    std::map<protocol::CodeSite, uint32_t> host_site_numbers_;
    bool stopped_ = false;
};

/// `keep_time_limit` is as for a Collector.
Collector collector_for(const CompiledInputs& inputs, const config::Hardware& hardware, const RunOptions& options,
                        std::function<void()> keep_time_limit);

} // namespace davsim::driver
