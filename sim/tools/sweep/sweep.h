// A sweep, from its request to its files.
#pragma once

#include <functional>

#include "tools/report/style.h"
#include "tools/sweep/plan.h"

namespace davsim::sweep {

struct SweepOptions {
    Request request;
    std::string directory;
    unsigned jobs = 0; ///< Processes, or Slurm's tasks; 0 for the usual number

    bool slurm = false;
    std::vector<std::string> sbatch_options;
    std::vector<std::string> arguments; ///< davsim's own, which Slurm's tasks repeat
    std::string task_store;             ///< Given in such a task

    report::Style style;
    std::function<void(std::string_view)> progress; ///< A line that replaces the last
    std::function<void(std::string_view)> notice;   ///< A line that stays
};

struct SweepOutcome {
    std::string text;
    bool any_succeeded = false;
    bool any_qualifies = false; ///< A point succeeded and is within the limits
    bool all_refused = false;   ///< No program ran, as when the source does not compile
    std::string first_cause;
};

/// Writes results.csv and report.html. Throws InputError if it cannot start or cannot write.
SweepOutcome run_sweep(const SweepOptions& options);

} // namespace davsim::sweep
