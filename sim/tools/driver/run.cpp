#include "tools/driver/run.h"

#include <algorithm>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "common/base/error.h"
#include "common/config/load.h"
#include "compiler/compile/chip_warnings.h"
#include "compiler/project/default_types.h"
#include "tools/driver/held_output.h"
#include "tools/driver/inputs.h"
#include "tools/driver/listener.h"
#include "tools/driver/operator_host.h"
#include "tools/driver/recording.h"
#include "tools/driver/steps.h"

namespace davsim::driver {
namespace {

results::Run attempt(const CompiledInputs& inputs, const config::Hardware& hardware, const RunOptions& given,
                     int output_descriptor = -1, int errors_descriptor = -1) {
    if (!inputs.steps.empty()) {
        return run_steps(inputs, hardware, given, output_descriptor, errors_descriptor);
    }
    make_values(inputs, given);
    const RunOptions options = staged(inputs, given);
    RunningProgram running(inputs.program, machine_of(hardware), options, output_descriptor, errors_descriptor);
    Collector collector = collector_for(inputs, hardware, options, [&running] {
        if (running.is_overdue()) {
            throw OutOfTime{};
        }
    });
    results::Run run =
        collector.guard([&] { return collector.finish(Listener(inputs, options, running, collector).listen()); });
    run.tiling = inputs.tiling;
    if (run.failed()) {
        explain_failure(inputs, options);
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
    if (options.is_trial) {
        const Descriptor nowhere(::open("/dev/null", O_WRONLY | O_CLOEXEC));
        return attempt(inputs, hardware, options, nowhere.number(), nowhere.number());
    }
    if (!options.timing_only) {
        return attempt(inputs, hardware, options);
    }
    // The program may turn out to need values and run again, so its output waits, and its input is then rewound.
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
    const CompiledInputs inputs = compile_inputs(with_types, hardware);
    compile::print_warnings(inputs.program);
    for (const Step& step : inputs.steps) {
        compile::print_warnings(step.inputs.program);
    }
}

} // namespace davsim::driver
