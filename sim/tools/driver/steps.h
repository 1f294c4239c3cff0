// Runs a launch file's steps, each as a program of its own, and times them as one host program that queues them all.
#pragma once

#include "tools/driver/inputs.h"

namespace davsim::driver {

/// The descriptors are as for a RunningProgram.
results::Run run_steps(const CompiledInputs& inputs, const config::Hardware& hardware, const RunOptions& options,
                       int output_descriptor, int errors_descriptor);

} // namespace davsim::driver
