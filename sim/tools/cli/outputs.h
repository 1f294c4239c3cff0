// The files that a command writes.
#pragma once

#include "tools/cli/commands.h"

namespace davsim::cli {

/// Refuses, before the run, an output that cannot be written, and enters the others in the file ledger.
/// An empty name stands for a file that is not asked for.
void reserve_output_files(const std::vector<std::string>& files);

/// The same for all that `davsim run` writes.
void check_outputs(const RunCommand& command);

/// Each file appears whole or not at all.
void write_outputs(const RunCommand& command, const results::Run& run);

} // namespace davsim::cli
