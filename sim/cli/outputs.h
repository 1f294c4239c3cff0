// The files that `davsim run` writes.
#pragma once

#include "cli/commands.h"

namespace davsim::cli {

/// Refuses, before the run, an output that cannot be written, that is an input, or that is another output too.
void check_outputs(const RunCommand& command);

/// Each file appears whole or not at all.
void write_outputs(const RunCommand& command, const results::Run& run);

} // namespace davsim::cli
