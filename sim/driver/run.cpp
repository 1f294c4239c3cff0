#include "driver/run.h"

#include <algorithm>
#include <cstring>
#include <future>

#include <spdlog/spdlog.h>
#include <unistd.h>

#include "analysis/simulation.h"
#include "base/error.h"
#include "base/text.h"
#include "check/races.h"
#include "compile/program.h"
#include "config/load.h"
#include "driver/line_table.h"
#include "driver/running_program.h"

namespace davsim::driver {
namespace {

void announce(const RunOptions& options, std::string_view activity) {
    if (options.progress) {
        options.progress(activity);
    }
}

compile::Program compile_inputs(const RunOptions& options, const config::Hardware& hardware) {
    for (const std::string& input : options.inputs) {
        const std::string extension = lower_case(std::filesystem::path(input).extension().string());
        const std::array known = {".asc", ".cpp", ".cc", ".cxx", ".cce"};
        if (std::ranges::find(known, extension) == known.end()) {
            throw InputError(fmt::format("{} is not a source file: its name must end in .asc or .cpp", input));
        }
    }
    const auto on_compile = [&] {
        spdlog::debug("the cache has no current build of {}", options.inputs.front());
        announce(options, "compiling");
    };
    compile::Program program = compile::build_program({.sources = options.inputs,
                                                       .defines = options.defines,
                                                       .include_dirs = options.include_dirs,
                                                       .compiler = options.compiler,
                                                       .soc = hardware.soc,
                                                       .for_debugger = options.gdb,
                                                       .on_compile = on_compile});
    announce(options, "");
    spdlog::debug("program {} has {} kernels", program.executable.string(), program.kernels.size());
    return program;
}

link::Machine machine_of(const config::Hardware& hardware) {
    return {.soc = hardware.soc,
            .cube_cores = hardware.cores.count,
            .vector_cores = hardware.cores.count * hardware.cores.vectors_per_cube,
            .memory_bytes = hardware.memory_bytes,
            .l2_bytes = hardware.l2.size_bytes,
            .queue_depth = hardware.sync.queue_depth};
}

/// Thrown out of the timing or the check of a launch when the run's time limit has passed.
struct OutOfTime {};

/// Turns what a program says, and how it ends, into results.
class Collector {
public:
    Collector(const compile::Program& program, const config::Hardware& hardware, const RunOptions& options,
              const RunningProgram& running)
        : options_(options), running_(running), lines_(program),
          simulation_(hardware, {.cold = options.cold,
                                 .warmup = options.warmup,
                                 .advice = options.advice,
                                 .schedules = options.schedules,
                                 .progress = [this](double done) {
                                     keep_time_limit();
                                     announce(options_, fmt::format("timing {}: {:.0f} %", kernel_, 100 * done));
                                 }}) {
        run_.chip = hardware.name;
        for (config::Setting& setting : config::settings_of(hardware)) {
            run_.hardware.push_back({std::move(setting.key), std::move(setting.text), std::move(setting.value)});
        }
    }

    void operator()(link::HostMessage& message) {
        isa::HostEvent& event = message.event;
        const auto [known, is_new] = host_site_numbers_.try_emplace(message.code, host_sites_.size());
        if (is_new) {
            host_sites_.push_back(message.code);
        }
        event.site = known->second;
        simulation_.host_event(event);
        if (event.opcode == isa::HostOpcode::ReadElapsed) {
            running_.answer(simulation_.elapsed_seconds(event.source, event.event));
        }
    }

    void operator()(const link::StoppedMessage& /*message*/) { stopped_ = true; }

    void operator()(link::FindingMessage& message) {
        std::vector<SourceLocation> sources = lines_.resolve(message.code);
        std::vector<results::FindingLocation>& locations = message.finding.locations;
        locations.resize(sources.size());
        for (size_t i = 0; i < sources.size(); ++i) {
            locations[i].source = std::move(sources[i]);
        }
        std::erase_if(locations, [](const auto& one) { return one.source.file.empty() && one.note.empty(); });
        results::merge(run_.findings, std::move(message.finding));
    }

    void operator()(link::LaunchMessage& message) {
        isa::Launch& launch = message.launch;
        spdlog::debug("launch of {}: {} blocks{}", launch.kernel, launch.blocks, launch.completed ? "" : ", stopped");
        if (!launch.completed) {
            return;
        }
        launch.sites = lines_.resolve(message.code);
        kernel_ = launch.kernel;
        // Checking and timing only read the trace, so they run side by side.
        auto races = std::async(std::launch::async, [&] {
            return options_.check ? check::find_races(launch, options_.auto_sync, [this] { keep_time_limit(); })
                                  : std::vector<results::Finding>{};
        });
        try {
            run_.launches.push_back(simulation_.launch(launch));
        } catch (const InputError& hang) {
            results::merge(run_.findings, {.kind = Fault::Deadlock, .message = hang.what()});
        }
        for (results::Finding& finding : races.get()) {
            results::merge(run_.findings, std::move(finding));
        }
        announce(options_, "");
    }

    results::Run finish(const RunningProgram::Ending& ending) {
        const int signal = ending.outcome.signal;
        spdlog::debug("the program ended with status {}", ending.outcome.status);
        if (!stopped_ && signal == 0) {
            run_.program_status = ending.outcome.status;
        } else if (!stopped_ && ending.overran) {
            results::merge(run_.findings,
                           {.kind = Fault::Timeout,
                            .message = fmt::format("the program ran past its limit of {} s", options_.timeout_seconds),
                            .fix = "raise --timeout, or look for a loop that never ends"});
        } else if (!stopped_) {
            results::merge(run_.findings, {.kind = Fault::Crash,
                                           .message = fmt::format("the program was ended by signal {} ({})", signal,
                                                                  strsignal(signal)),
                                           .fix = signal == SIGKILL ? "the system does this when memory runs out"
                                                                    : "run it with --gdb to see where"});
        }
        return finished_run();
    }

    results::Run finish_out_of_time() {
        results::merge(run_.findings, {.kind = Fault::Timeout,
                                       .message = fmt::format(
                                           "the time limit of {:g} s ran out while davsim was timing and checking {}",
                                           options_.timeout_seconds, kernel_),
                                       .fix = "raise --timeout, or run a smaller problem"});
        return finished_run();
    }

private:
    results::Run finished_run() {
        const bool names_lines = options_.advice || options_.schedules;
        simulation_.finish(run_, names_lines ? lines_.resolve(host_sites_) : std::vector<SourceLocation>{});
        return std::move(run_);
    }

    void keep_time_limit() const {
        if (running_.is_overdue()) {
            throw OutOfTime{};
        }
    }

    const RunOptions& options_;
    const RunningProgram& running_;
    LineTable lines_;
    analysis::Simulation simulation_;
    results::Run run_;
    std::vector<link::CodeSite> host_sites_;
    std::map<link::CodeSite, uint32_t> host_site_numbers_;
    std::string kernel_; ///< The one being timed
    bool stopped_ = false;
};

struct Attempt {
    results::Run run;
    Outcome outcome;
};

Attempt attempt(const compile::Program& program, const config::Hardware& hardware, const RunOptions& options) {
    RunningProgram running(program, machine_of(hardware), options);
    Collector collector(program, hardware, options, running);
    try {
        while (auto message = running.next_message()) {
            std::visit(collector, *message);
        }
    } catch (const OutOfTime&) {
        return {collector.finish_out_of_time(), running.stop()};
    }
    RunningProgram::Ending ending = running.wait();
    results::Run run = collector.finish(ending);
    return {std::move(run), std::move(ending.outcome)};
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
    const config::Hardware hardware = config::load_hardware(options.hardware, options.overrides);
    const compile::Program program = compile_inputs(options, hardware);
    if (program.executable.empty()) {
        throw InputError(fmt::format("{} has no main function: name the host's source too", options.inputs.front()));
    }
    if (!options.timing_only) {
        return attempt(program, hardware, options).run;
    }
    const off_t input_offset = ::lseek(STDIN_FILENO, 0, SEEK_CUR);
    Attempt quick = attempt(program, hardware, options);
    if (const std::string reason = reason_for_values(quick.run); !reason.empty()) {
        fmt::print(stderr, "davsim: {}, so the program runs again with values\n", reason);
        ::lseek(STDIN_FILENO, input_offset, SEEK_SET);
        RunOptions with_values = options;
        with_values.timing_only = false;
        return attempt(program, hardware, with_values).run;
    }
    fmt::print(stdout, "{}", quick.outcome.output);
    std::fflush(stdout);
    fmt::print(stderr, "{}", quick.outcome.errors);
    quick.run.values_skipped = !quick.run.launches.empty();
    return std::move(quick.run);
}

void build(const RunOptions& options) {
    compile_inputs(options, config::load_hardware(options.hardware, options.overrides));
}

} // namespace davsim::driver
