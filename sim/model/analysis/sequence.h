// What only a program's launches together can show.
#pragma once

#include "common/results/run.h"
#include "model/timing/host_timeline.h"

namespace davsim::analysis {

/// Gives launches whose starts are known their shares and the gaps before them, and the run their totals.
void add_sequence_figures(results::Run& run);

/// The `fuse-launches` rule, after those figures. The largest gain comes first.
std::vector<results::Advice> fusion_advice(const config::Hardware& hardware, const results::Run& run,
                                           const timing::HostTimeline& timeline);

} // namespace davsim::analysis
