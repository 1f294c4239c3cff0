// From a launch file to a program, and the job to give it.
#pragma once

#include "common/protocol/plan.h"
#include "tools/driver/inputs.h"

namespace davsim::driver {

/// The launch file is the only input.
CompiledInputs compile_launch_file(const RunOptions& options, const config::Hardware& hardware);

/// With the options' defines, include directories and compiler.
compile::BuildOptions build_options(const RunOptions& options, const config::Hardware& hardware);

/// Runs a program that was built `with_entry`, to learn what its kernel takes.
protocol::Signature signature_of(const compile::Program& program, const config::Hardware& hardware);

/// Null if the entry has no build for the device.
const protocol::KernelEntry* kernel_of(const compile::Program& program, const protocol::Signature& signature);

} // namespace davsim::driver
