// From what the timing model observed to the figures of a report.
#pragma once

#include <span>

#include "common/config/hardware.h"
#include "common/isa/trace.h"
#include "common/results/figures.h"
#include "model/analysis/work.h"
#include "model/timing/launch_timing.h"

namespace davsim::analysis {

/// In the order of reports.
std::span<const Pipe> pipes_of(CoreKind kind, const timing::LaunchTiming& timing);

results::LaunchFigures figures_of(const config::Hardware& hardware, const isa::Launch& launch, const Work& work,
                                  const timing::LaunchTiming& timing);

} // namespace davsim::analysis
