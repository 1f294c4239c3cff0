// What a sweep's results say: the best point, the Pareto front, and what each key does.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tools/sweep/effect.h"
#include "tools/sweep/plan.h"
#include "tools/sweep/store.h"

namespace davsim::sweep {

/// Later groups get a best point and a front, but no effects.
constexpr uint32_t most_groups_in_detail = 64;

/// Every setting, in one group or over all groups. Lists hold settings.
struct Comparison {
    /// By setting. Over all groups, times and energy are geometric means, and the rest are the largest.
    std::vector<PointFigures> figures;
    std::optional<PointFigures> base; ///< Only in a sweep with groups

    /// The good ones: those within the limits, the best first, and then the others, the nearest first.
    std::vector<uint32_t> ranking;
    std::vector<uint32_t> failures;
    std::vector<uint32_t> front; ///< The fastest first
    uint32_t over_limit = 0;
    std::optional<uint32_t> best;
    std::optional<uint32_t> slowest;
    double spread = 1; ///< The slowest time over the best point's

    std::vector<Effect> effects; ///< The largest first
    Signs signs;
    std::set<std::string> defines_used;
    bool was_executed = false;

    /// Both are against the base, and empty without one or for a setting that failed.
    std::optional<double> speedup_of(uint32_t setting) const;
    std::optional<double> relative_energy_of(uint32_t setting) const;
};

/// A setting's minimised figure over that of each group's own best.
struct Loss {
    double typical = 1; ///< The geometric mean
    double largest = 1;
    uint32_t largest_group = 0;
};

struct Summary {
    std::vector<std::string> causes{"ok"};
    std::vector<Comparison> groups;
    std::optional<Comparison> overall; ///< Only in a sweep with groups
    Loss loss;                         ///< Of the best setting over all
    std::string base_note;             ///< What speed-ups are against, as a sentence
    uint32_t executions = 0;
};

/// The changes of its effects have no causes yet.
Summary summarise(const Plan& plan, const ResultIndex& points, const ResultIndex& bases);

} // namespace davsim::sweep
