#include "tools/driver/run.h"
#include "compiler/project/default_types.h"

#include <algorithm>
#include <cstring>

#include <spdlog/spdlog.h>
#include <unistd.h>

#include "common/base/error.h"
#include "common/config/load.h"
#include "compiler/compile/chip_warnings.h"
#include "tools/driver/collector.h"
#include "tools/driver/held_output.h"
#include "tools/driver/inputs.h"
#include "tools/driver/launch_placer.h"
#include "tools/driver/mentions.h"
#include "tools/driver/operator_host.h"
#include "tools/driver/recording.h"
#include "tools/driver/running_program.h"

namespace davsim::driver {
namespace {

/// Puts the user's lines to what a program says, and hands it to the collector.
class Listener {
public:
    Listener(const CompiledInputs& inputs, const config::Hardware& hardware, const RunOptions& options,
             RunningProgram& running)
        : options_(options), running_(running), lines_(inputs.program), placer_(lines_, inputs.blocks_line),
          collector_(
              hardware, options,
              [&running] {
                  if (running.is_overdue()) {
                      throw OutOfTime{};
                  }
              },
              !options.record_file.empty() && mentions(inputs.program.user_files, options.defines, "SOC_VERSION"),
              inputs.program.device_compiler) {}

    void operator()(protocol::HostMessage& message) {
        isa::HostEvent& event = message.event;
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

    void operator()(const protocol::StoppedMessage& /*message*/) { stopped_ = true; }

    [[noreturn]] void operator()(const protocol::OwnFaultMessage& message) {
        running_.wait(); // For the last of its output
        throw std::runtime_error(message.cause);
    }

    void operator()(protocol::FindingMessage& message) {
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

    void operator()(protocol::LaunchMessage& message) {
        isa::Launch& launch = message.launch;
        spdlog::debug("launch of {}: {} blocks{}", launch.kernel, launch.blocks, launch.completed ? "" : ", stopped");
        if (launch.completed) {
            placer_.place(message);
            collector_.add(std::move(launch));
        }
    }

    results::Run listen(const CompiledInputs& inputs) {
        return collector_.guard([&] {
            for (const compile::Warning& warning : inputs.program.warnings) {
                collector_.add({Fault::Unsupported, Severity::Warning, warning.message, warning.fix, {{warning.line}}});
            }
            if (!hears_it_out()) {
                running_.stop();
                return finished_run({.cut_short = true});
            }
            const RunningProgram::Ending ending = running_.wait();
            for (results::Finding& finding : finish_outputs(inputs, ending.outcome.status)) {
                collector_.add(std::move(finding));
            }
            return finish(ending);
        });
    }

private:
    /// False if davsim reaches a limit first.
    bool hears_it_out() {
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

    results::Run finish(const RunningProgram::Ending& ending) {
        const int signal = ending.outcome.signal;
        spdlog::debug("the program ended with status {}", ending.outcome.status);
        if (!stopped_ && signal == 0) {
            return finished_run({.exited = true, .status = static_cast<uint8_t>(ending.outcome.status)});
        }
        if (!stopped_ && ending.overran) {
            collector_.add({.kind = Fault::Timeout,
                            .message = fmt::format("the program ran past its limit of {} s", options_.timeout_seconds),
                            .fix = "raise --timeout, or look for a loop that never ends"});
        } else if (!stopped_) {
            collector_.add(
                {.kind = Fault::Crash,
                 .message = fmt::format("the program was ended by signal {} ({})", signal, strsignal(signal)),
                 .fix = signal == SIGKILL ? "the system does this when memory runs out"
                                          : "run it with --gdb to see where"});
        }
        const bool from_outside = signal == SIGKILL || signal == SIGINT || signal == SIGTERM || signal == SIGHUP;
        return finished_run({.cut_short = from_outside && !ending.overran});
    }

    results::Run finished_run(isa::Ending ending) {
        if (options_.advice || options_.schedules || !options_.record_file.empty()) {
            ending.host_sites = lines_.resolve(host_sites_);
        }
        return collector_.finish(ending);
    }

    const RunOptions& options_;
    RunningProgram& running_;
    LineTable lines_;
    LaunchPlacer placer_;
    Collector collector_;
    std::vector<protocol::CodeSite> host_sites_;
    std::map<protocol::CodeSite, uint32_t> host_site_numbers_;
    bool stopped_ = false;
};

results::Run attempt(const CompiledInputs& inputs, const config::Hardware& hardware, const RunOptions& given,
                     int output_descriptor = -1, int errors_descriptor = -1) {
    const RunOptions options = staged(inputs, given);
    RunningProgram running(inputs.program, machine_of(hardware), options, output_descriptor, errors_descriptor);
    results::Run run = Listener(inputs, hardware, options, running).listen(inputs);
    run.tiling = inputs.tiling;
    if (run.failed() && !options.timing_only) {
        explain_failure(inputs);
    }
    return run;
}

/// Why a run that skipped values does not count; empty if it does. A crash may be an `assert` on its results.
std::string reason_for_values(const results::Run& run) {
    const auto cause = std::ranges::find_if(run.findings, [](const results::Finding& finding) {
        return finding.kind == Fault::Uninitialized || finding.kind == Fault::Crash;
    });
    if (cause == run.findings.end()) {
        return "";
    }
    if (cause->locations.empty()) {
        return cause->message;
    }
    const SourceLocation& source = cause->locations.front().source;
    return fmt::format("{}:{}: {}", source.file, source.line, cause->message);
}

} // namespace

results::Run run(const RunOptions& options) {
    if (std::ranges::any_of(options.inputs, is_trace_file)) {
        const Recording recording = open_recording(options);
        return recording.replay(recording.hardware_for(options), options);
    }
    const config::Hardware hardware = config::load_hardware(options.hardware, options.overrides);
    return execute(compile_inputs(options, hardware), hardware, options);
}

results::Run execute(const CompiledInputs& inputs, const config::Hardware& hardware, const RunOptions& options) {
    if (inputs.program.executable.empty()) {
        throw InputError(
            fmt::format("{0} has no main function: name the host's source too, or write a launch file with "
                        "`davsim init {0}`",
                        options.inputs.front()));
    }
    prepare_outputs(inputs, options);
    if (!options.timing_only) {
        return attempt(inputs, hardware, options);
    }
    const off_t input_offset = ::lseek(STDIN_FILENO, 0, SEEK_CUR);
    HeldOutput errors(stderr, options.memory_limit.held_output_bytes());
    HeldOutput output(stdout, options.memory_limit.held_output_bytes());
    results::Run quick = attempt(inputs, hardware, options, output.descriptor(), errors.descriptor());
    const std::string reason = reason_for_values(quick);
    if (reason.empty()) {
        return quick;
    }
    quick = {};
    const bool hid_output = output.discard();
    const bool hid_errors = errors.discard();
    fmt::print(stderr, "davsim: {}, so the program runs again with values{}\n", reason,
               hid_output && hid_errors ? "" : "; its first output was too long to hold back");
    ::lseek(STDIN_FILENO, input_offset, SEEK_SET);
    RunOptions with_values = options;
    with_values.timing_only = false;
    return attempt(inputs, hardware, with_values);
}

void build(const RunOptions& options) {
    const config::Hardware hardware = config::load_hardware(options.hardware, options.overrides);
    if (options.inputs.size() == 1 && project::is_operator_path(options.inputs.front())) {
        build_operators(options.inputs.front(), hardware, options);
        return;
    }
    RunOptions with_types = options;
    with_types.defines = project::with_default_types(
        {.sources = options.inputs, .defines = options.defines, .include_dirs = options.include_dirs});
    compile::print_warnings(compile_inputs(with_types, hardware).program);
}

} // namespace davsim::driver
