// Worker processes on this machine. SystemC is a global, so threads would not do.
#pragma once

#include <functional>
#include <span>

#include "tools/sweep/plan.h"
#include "tools/sweep/store.h"

namespace davsim::sweep {

/// Told now and then how many of the points are done.
using PointsDone = std::function<void(size_t)>;

/// Runs the points in this order, on `jobs` processes or one for each processor. A point whose worker dies fails, and
/// the rest go on. The caller must have no other threads.
void run_in_workers(const Plan& plan, const Store& store, std::span<const uint32_t> points, unsigned jobs,
                    const PointsDone& progress);

} // namespace davsim::sweep
