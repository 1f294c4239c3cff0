// From what the user named to a program that can run.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/config/hardware.h"
#include "compiler/compile/program.h"
#include "tools/driver/run.h"

namespace davsim::launch_file {
class Job;
} // namespace davsim::launch_file

namespace davsim::driver {

struct CompiledInputs {
    compile::Program program;
    /// What else decides the results: a launch file, and the data that it names. A sweep starts afresh if one changes.
    std::vector<std::string> data_files;
    std::shared_ptr<launch_file::Job> job;   ///< For a launch file
    bool auto_sync = true;                   ///< False if an operator's project turns it off
    SourceLocation blocks_line{};            ///< An operator's SetBlockDim
    std::optional<results::Tiling> tiling{}; ///< An operator's
};

// The steps that a launch file adds to a run. They do nothing for sources.
/// Refuses a `save` that cannot be done, or drops what the options rule out.
void prepare_outputs(const CompiledInputs& inputs, const RunOptions& options);
/// The options that start the program, with its data ready.
RunOptions staged(const CompiledInputs& inputs, RunOptions options);
/// Compares and saves, if the program ended with status 0.
std::vector<results::Finding> finish_outputs(const CompiledInputs& inputs, int status);
/// Prints what the file left to defaults.
void explain_failure(const CompiledInputs& inputs);

/// Throws InputError unless it ends as a source does.
void check_source_name(const std::string& input);

/// Throws InputError if the inputs are refused, a compile error included.
CompiledInputs compile_inputs(const RunOptions& options, const config::Hardware& hardware);

} // namespace davsim::driver
