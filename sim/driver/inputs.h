// From what the user named to a program that can run.
#pragma once

#include <string>
#include <vector>

#include "compile/program.h"
#include "config/hardware.h"
#include "driver/run.h"

namespace davsim::driver {

struct CompiledInputs {
    compile::Program program;
    /// What else decides the results: a launch file, and the data that it names. A sweep starts afresh if one changes.
    std::vector<std::string> data_files;
};

/// Throws InputError if the inputs are refused, a compile error included.
CompiledInputs compile_inputs(const RunOptions& options, const config::Hardware& hardware);

} // namespace davsim::driver
