// A sweep as a Slurm job array. Each task is the same command again, with one more option, over the shared directory.
#pragma once

#include "tools/sweep/pool.h"
#include "tools/sweep/sweep.h"

namespace davsim::sweep {

/// Returns when each point has a result, or the array has ended. Throws InputError if Slurm ran nothing.
void run_on_slurm(const Plan& plan, const Store& store, std::span<const Job> jobs, const SweepOptions& options,
                  const PointsDone& progress);

/// Runs the share of the points that SLURM_ARRAY_TASK_ID names.
void run_slurm_task(Plan plan, const Store& store);

} // namespace davsim::sweep
