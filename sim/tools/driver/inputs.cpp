#include "tools/driver/inputs.h"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "common/base/error.h"
#include "common/base/file_ledger.h"
#include "common/base/text.h"
#include "common/base/units.h"
#include "tools/driver/launching.h"

namespace davsim::driver {

bool CompiledInputs::is_launch_file() const { return job || !steps.empty(); }

void check_source_name(const std::string& input) {
    const std::string extension = lower_case(std::filesystem::path(input).extension().string());
    const std::array known = {".asc", ".cpp", ".cc", ".cxx", ".cce"};
    if (std::error_code error; std::filesystem::is_directory(input, error) && extension.empty()) {
        throw InputError(
            fmt::format("{0} is a directory. To run an operator, write a launch file with `davsim init {0}`", input));
    }
    if (std::ranges::find(known, extension) == known.end()) {
        if (std::error_code error; !std::filesystem::exists(input, error)) {
            throw InputError(fmt::format("there is no file or directory {}", input));
        }
        throw InputError(fmt::format("{} is not a source file: its name must end in .asc or .cpp", input));
    }
}

CompiledInputs compile_inputs(const RunOptions& options, const config::Hardware& hardware) {
    if (std::ranges::any_of(options.inputs, launch_file::is_launch_file)) {
        if (options.inputs.size() > 1) {
            throw InputError("a launch file is the only input of its run, and names its sources itself");
        }
        return compile_launch_file(options, hardware);
    }
    if (!options.parameters.empty()) {
        throw InputError(
            fmt::format("only a launch file has parameters, such as {}. Sources take -D", options.parameters[0]));
    }
    std::ranges::for_each(options.inputs, check_source_name);
    compile::BuildOptions build = build_options(options, hardware);
    build.sources = options.inputs;
    compile::Program program = compile::build_program(build);
    options.announce("");
    spdlog::debug("program {} has {} kernels", program.executable.string(), program.kernels.size());
    return {std::move(program)};
}

void prepare_outputs(const CompiledInputs& inputs, const RunOptions& options) {
    std::vector<launch_file::Job*> jobs(inputs.job ? 1 : 0, inputs.job.get());
    for (const Step& step : inputs.steps) {
        jobs.push_back(step.inputs.job.get());
    }
    std::vector<std::string> read = inputs.data_files;
    std::ranges::copy(inputs.program.user_files, std::back_inserter(read));
    bool has_skipped = false;
    for (launch_file::Job* job : jobs) {
        const bool saved = (options.timing_only || !options.saves_outputs) && job->drop_saves();
        has_skipped |= options.timing_only && (job->drop_expectations() || saved);
        job->prepare_saves(read);
    }
    if (has_skipped) {
        fmt::print(stderr, "davsim: --timing-only skips 'expect' and 'save'\n");
    }
}

void make_values(const CompiledInputs& inputs, const RunOptions& options) {
    // A run for timing alone makes no larger copy.
    constexpr uint64_t most_real_bytes = 64 * KiB;
    if (inputs.job) {
        inputs.job->make_values(options.timing_only ? most_real_bytes : UINT64_MAX);
    }
}

RunOptions staged(const CompiledInputs& inputs, RunOptions options, const launch_file::SharedValues& shared) {
    if (inputs.job) {
        options.program_arguments = inputs.job->stage(shared);
        options.auto_sync &= inputs.auto_sync;
    }
    return options;
}

std::vector<results::Finding> finish_outputs(const CompiledInputs& inputs, const RunOptions& options, int status) {
    if (!inputs.job || status != 0) {
        return {};
    }
    launch_file::Job::Verdict verdict = inputs.job->finish(options.is_trial);
    fmt::print(stdout, "{}", options.is_trial ? "" : verdict.text);
    std::fflush(stdout);
    return std::move(verdict.findings);
}

void explain_failure(const CompiledInputs& inputs, const RunOptions& options) {
    if (!inputs.job || options.timing_only || options.is_trial) {
        return;
    }
    for (const std::string& note : inputs.job->suspicions) {
        fmt::print(stderr, "{}\n", note);
    }
}

} // namespace davsim::driver
