// Worker processes on this machine. SystemC is a global, so threads would not do.
#pragma once

#include <functional>
#include <span>

#include "tools/sweep/jobs.h"

namespace davsim::sweep {

/// Told now and then how many of the jobs' results are done.
using PointsDone = std::function<void(size_t)>;

/// Runs the jobs in this order, on so many processes, or with 0 on one for each processor. A job whose worker dies
/// fails, and the rest go on. The caller must have no other threads.
void run_in_workers(const Plan& plan, const Store& store, std::span<const Job> jobs, unsigned processes,
                    const PointsDone& progress);

} // namespace davsim::sweep
