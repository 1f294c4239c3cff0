// Made-up results.
#pragma once

#include <vector>

#include "results/run.h"

namespace davsim::test {

/// With an explanation, whose lines are the first four of src/k.asc.
results::LaunchFigures vector_launch();
results::LaunchFigures mixed_launch();
/// Every figure that can be missing is.
results::LaunchFigures idle_launch();

std::vector<results::Finding> some_findings();
results::Run run_of(std::vector<results::LaunchFigures> launches);

} // namespace davsim::test
