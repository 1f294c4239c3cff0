// Made-up results.
#pragma once

#include <vector>

#include "common/results/run.h"

namespace davsim::test {

/// With an explanation, whose lines are the first four of src/k.asc.
results::LaunchFigures vector_launch();
results::LaunchFigures mixed_launch();
/// Every figure that can be missing is.
results::LaunchFigures idle_launch();

/// `vector_launch` with a schedule. In each microsecond each core loads for 0.6, and after a flag adds for 0.3.
/// Core 1 has the critical path.
results::LaunchFigures scheduled_launch(uint32_t cores, uint32_t rounds);

std::vector<results::Finding> some_findings();
results::Run run_of(std::vector<results::LaunchFigures> launches);
/// Two launches of 5 us, the second 2 us after the first.
results::Run side_by_side();

} // namespace davsim::test
