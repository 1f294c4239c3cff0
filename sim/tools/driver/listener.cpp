#include "tools/driver/listener.h"

#include <cstring>

#include <spdlog/spdlog.h>

#include "common/base/error.h"
#include "tools/driver/mentions.h"

namespace davsim::driver {

Listener::Listener(const CompiledInputs& inputs, const RunOptions& options, RunningProgram& running,
                   Collector& collector, std::function<void(isa::Launch)> take_launch)
    : inputs_(inputs), options_(options), running_(running), collector_(collector),
      take_launch_(std::move(take_launch)), lines_(inputs.program), placer_(lines_, inputs.blocks_line) {}

void Listener::operator()(protocol::HostMessage& message) {
    isa::HostEvent& event = message.event;
    if (take_launch_ && event.opcode != isa::HostOpcode::Query) {
        return;
    }
    const auto [known, is_new] = host_site_numbers_.try_emplace(message.code, host_sites_.size());
    if (is_new) {
        host_sites_.push_back(message.code);
    }
    event.site = known->second;
    collector_.add(event);
    if (event.opcode == isa::HostOpcode::ReadElapsed) {
        running_.answer(collector_.elapsed_seconds(event));
    }
}

void Listener::operator()(const protocol::OwnFaultMessage& message) {
    // The wait also brings the last of its output. Status 2 means that a limit of the system kept it from starting.
    if (running_.wait().outcome.status == 2) {
        throw InputError(message.cause);
    }
    throw std::runtime_error(message.cause);
}

void Listener::operator()(protocol::FindingMessage& message) {
    std::vector<SourceLocation> sources = lines_.resolve(message.code);
    std::vector<results::FindingLocation>& locations = message.finding.locations;
    locations.resize(sources.size());
    for (size_t i = 0; i < sources.size(); ++i) {
        locations[i].source = std::move(sources[i]);
    }
    std::erase_if(locations, [](const auto& one) { return one.source.file.empty() && one.note.empty(); });
    if (message.finding.kind == Fault::Precision) {
        collector_.add_suspect(std::move(message.finding));
    } else {
        collector_.add(std::move(message.finding));
    }
}

void Listener::operator()(protocol::LaunchMessage& message) {
    isa::Launch& launch = message.launch;
    spdlog::debug("launch of {}: {} blocks{}", launch.kernel, launch.blocks, launch.completed ? "" : ", stopped");
    if (launch.completed) {
        placer_.place(message);
        take_launch_ ? take_launch_(std::move(launch)) : collector_.add(std::move(launch));
    }
}

isa::Ending Listener::listen() {
    for (const compile::Warning& warning : inputs_.program.warnings) {
        collector_.add({Fault::Unsupported, Severity::Warning, warning.message, warning.fix, {{warning.line}}});
    }
    isa::Ending ending{.cut_short = true};
    if (hears_it_out()) {
        const RunningProgram::Ending waited = running_.wait();
        for (results::Finding& finding : finish_outputs(inputs_, options_, waited.outcome.status)) {
            collector_.add(std::move(finding));
        }
        ending = ending_of(waited);
    } else {
        running_.stop();
    }
    if (options_.advice || options_.schedules || !options_.record_file.empty()) {
        ending.host_sites = lines_.resolve(host_sites_);
    }
    return ending;
}

bool Listener::hears_it_out() {
    try {
        while (collector_.has_room()) {
            std::optional<protocol::Message> message = running_.next_message();
            if (!message) {
                return true;
            }
            std::visit(*this, *message);
        }
    } catch (const OutOfTime&) {
        collector_.note_out_of_time();
    }
    return false;
}

isa::Ending Listener::ending_of(const RunningProgram::Ending& ending) {
    const int signal = ending.outcome.signal;
    spdlog::debug("the program ended with status {}", ending.outcome.status);
    if (!stopped_ && signal == 0) {
        return {.exited = true, .status = static_cast<uint8_t>(ending.outcome.status)};
    }
    if (!stopped_ && ending.overran) {
        collector_.add({.kind = Fault::Timeout,
                        .message = fmt::format("the program ran past its limit of {} s", options_.timeout_seconds),
                        .fix = "raise --timeout, or look for a loop that never ends"});
    } else if (!stopped_) {
        collector_.add({.kind = Fault::Crash,
                        .message = fmt::format("the program was ended by signal {} ({})", signal, strsignal(signal)),
                        .fix = signal == SIGKILL ? "the system does this when memory runs out"
                                                 : "run it with --gdb to see where"});
    }
    const bool from_outside = signal == SIGKILL || signal == SIGINT || signal == SIGTERM || signal == SIGHUP;
    return {.cut_short = from_outside && !ending.overran};
}

Collector collector_for(const CompiledInputs& inputs, const config::Hardware& hardware, const RunOptions& options,
                        std::function<void()> keep_time_limit) {
    return {hardware, options, std::move(keep_time_limit),
            !options.record_file.empty() && mentions(inputs.program.user_files, options.defines, "SOC_VERSION"),
            inputs.program.device_compiler};
}

} // namespace davsim::driver
