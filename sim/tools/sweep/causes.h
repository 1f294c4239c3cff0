// Names the cause of each change in time that a sweep reports.
#pragma once

#include <functional>

#include "tools/sweep/jobs.h"
#include "tools/sweep/summary.h"

namespace davsim::sweep {

/// Gives each change of each effect its cause. `run` does the jobs for those critical paths that the store lacks.
void add_causes(const Plan& plan, const Store& store, const ResultIndex& points, Summary& summary,
                const std::function<void(std::span<const Job>)>& run);

} // namespace davsim::sweep
