// What one axis does. A line is the settings that differ only in it, from its least value to its greatest.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/sweep/plan.h"

namespace davsim::sweep {

struct Comparison;

/// A ratio of times below this is not worth a word.
constexpr double negligible_spread = 1.01;

/// A move forward along a line.
struct Change {
    uint32_t from = 0; ///< Settings
    uint32_t to = 0;
    double speedup = 1; ///< Below 1 for a slowdown
    std::string cause{};
};

/// From the first value that ever succeeds to the last, over the lines in which both do. Ratios are geometric means,
/// and differences plain ones.
struct Return {
    uint32_t from_step = 0;
    uint32_t to_step = 0;
    double speedup = 1;
    double energy_ratio = 1;
    double added_mm2 = 0;
    double added_w = 0;

    /// The share of speed that is gained for each unit of the cost. Empty unless the cost rises.
    std::optional<double> gain_per_mm2() const;
    std::optional<double> gain_per_w() const;
};

/// A spread is a line's largest figure over its least.
struct Effect {
    Subspace::Dimension dimension;
    uint32_t lines = 0;           ///< That have at least two good points
    double typical_spread = 1;    ///< Of the time: the geometric mean
    PointFigures largest_spread;  ///< Of each figure that is not a rate
    bool decides_failure = false; ///< A line has good points, and one that would fail again
    std::vector<Change> changes;  ///< The largest gain and the largest slowdown of any line, if they are worth a word
    std::optional<Return> ends;
    std::string explanation; ///< Of failures, and of a time that did not move
};

/// The largest first. `causes` are those of failures.
std::vector<Effect> effects_in(const Plan& plan, const Comparison& comparison, const std::vector<std::string>& causes);

/// Empty for a key that moved the time and made no point fail.
std::string explanation_of(const Effect& effect, const Axis& axis, const Comparison& comparison);

/// "8 to 32: 2.30x slower: launch overhead"
std::string change_text(const Plan& plan, const Effect& effect, const Change& change);

} // namespace davsim::sweep
