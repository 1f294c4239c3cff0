// From what the user named to a program that can run.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/config/hardware.h"
#include "compiler/compile/program.h"
#include "tools/driver/run.h"
#include "tools/launch_file/job.h"

namespace davsim::driver {

struct Step;

struct CompiledInputs {
    compile::Program program; ///< With steps, it only names the files of them all
    /// What else decides the results: a launch file, and the data that it names. A sweep starts afresh if one changes.
    std::vector<std::string> data_files;
    std::shared_ptr<launch_file::Job> job;   ///< For a launch file
    bool auto_sync = true;                   ///< False if an operator's project turns it off
    SourceLocation blocks_line{};            ///< An operator's SetBlockDim
    std::optional<results::Tiling> tiling{}; ///< An operator's
    std::vector<Step> steps;

    bool is_launch_file() const;
};

struct Step {
    std::string name;
    uint32_t stream = 0;
    CompiledInputs inputs;
};

// What a launch file adds to a run. These do nothing for sources.
/// Refuses a `save` that cannot be done, or drops what the options rule out.
void prepare_outputs(const CompiledInputs& inputs, const RunOptions& options);
/// Reads or generates the values of its tensors.
void make_values(const CompiledInputs& inputs, const RunOptions& options);
/// After `make_values`: completes the program's data, and gives the options that start it.
RunOptions staged(const CompiledInputs& inputs, RunOptions options, const launch_file::SharedValues& shared = {});
/// Compares and saves, if the program ended with status 0.
std::vector<results::Finding> finish_outputs(const CompiledInputs& inputs, const RunOptions& options, int status);
/// Prints what the file left to defaults, for a run that has values.
void explain_failure(const CompiledInputs& inputs, const RunOptions& options);

/// Throws InputError unless it ends as a source does.
void check_source_name(const std::string& input);

/// Throws InputError if the inputs are refused, a compile error included.
CompiledInputs compile_inputs(const RunOptions& options, const config::Hardware& hardware);

} // namespace davsim::driver
