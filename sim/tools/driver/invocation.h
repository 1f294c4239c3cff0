// How a run was asked for, as reports show it.
#pragma once

#include "tools/driver/run.h"

namespace davsim::driver {

/// The inputs, and those options that tell one run of them from another.
results::Invocation invocation_of(const RunOptions& options);

} // namespace davsim::driver
