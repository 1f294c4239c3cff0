// What a sweep's results say: the best point, and how much each key matters.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tools/sweep/plan.h"
#include "tools/sweep/store.h"

namespace davsim::sweep {

/// Over the launches that count. Rates are means, weighted by time.
struct PointFigures {
    double time_us = 0;
    double total_us = 0;
    std::optional<double> l2_hit_rate;
    std::optional<double> overlap;
    double dram_utilization = 0;
    uint32_t cause = 0; ///< In `Summary::causes`

    bool succeeded() const { return cause == 0; }
};

/// A line is the points that differ only in this axis. Its spread is its slowest time over its fastest.
struct Effect {
    size_t axis = 0;
    uint32_t lines = 0;        ///< That have at least two good points
    double typical_spread = 1; ///< The geometric mean
    double largest_spread = 1;
    double largest_total_spread = 1; ///< The same for the time with the host's copies
    bool decides_failure = false;    ///< A line has good points, and one that would fail again
    std::string explanation;         ///< That, and why it changed nothing if it did not
};

struct WorkloadSummary {
    uint32_t first = 0; ///< Its points follow one another
    uint32_t count = 0;
    std::optional<uint32_t> best;
    std::optional<uint32_t> worst;
    double spread = 1;             ///< The worst time over the best
    std::vector<uint32_t> ranking; ///< The good points, the fastest first
    std::vector<uint32_t> failures;
    std::vector<Effect> effects; ///< The largest first
    Signs signs;
    std::set<std::string> defines_used;
    bool was_executed = false;
};

struct Summary {
    std::vector<PointFigures> points;
    std::vector<std::string> causes{"ok"};
    std::vector<WorkloadSummary> workloads;
    /// Among the first workload's points: the one whose settings give the least time over all workloads.
    std::optional<uint32_t> best_for_suite;
    uint32_t executions = 0;
};

Summary summarise(const Plan& plan, const ResultIndex& results);

/// Empty for a key that moved the time and made no point fail.
std::string explanation_of(const Effect& effect, const Axis& axis, const WorkloadSummary& workload);

} // namespace davsim::sweep
