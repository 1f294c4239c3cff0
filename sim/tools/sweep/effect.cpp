// Walks each line of an axis once. Its spread, and its largest gain and slowdown, come from comparing each point with
// those before it. Ratios are averaged over the lines as logarithms, which gives geometric means.
#include "tools/sweep/effect.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "tools/report/style.h"
#include "tools/sweep/summary.h"

namespace davsim::sweep {
namespace {

constexpr std::array spread_figures{&PointFigures::time_us,  &PointFigures::total_us, &PointFigures::energy_j,
                                    &PointFigures::area_mm2, &PointFigures::blocks,   &PointFigures::buffer_bytes};

/// Less than this is rounding, in square millimetres or watts.
constexpr double least_cost = 1e-6;

using Figures = std::vector<PointFigures>;
using Line = std::vector<uint32_t>;

double spread_of(const Figures& figures, const Line& line, double PointFigures::* figure) {
    const auto [least, most] =
        std::ranges::minmax(line, {}, [&](uint32_t setting) { return figures[setting].*figure; });
    return figures[least].*figure > 0 ? figures[most].*figure / figures[least].*figure : 1;
}

/// Each point is set against the slowest and the fastest before it.
void find_changes(const Figures& figures, const Line& line, Change& gain, Change& slowdown) {
    const auto time_of = [&](uint32_t setting) { return figures[setting].time_us; };
    uint32_t slowest = line.front();
    uint32_t fastest = line.front();
    for (const uint32_t setting : line) {
        if (time_of(setting) <= 0) {
            return;
        }
        if (const double speedup = time_of(slowest) / time_of(setting); speedup > gain.speedup) {
            gain = {slowest, setting, speedup};
        }
        if (const double speedup = time_of(fastest) / time_of(setting); speedup < slowdown.speedup) {
            slowdown = {fastest, setting, speedup};
        }
        slowest = time_of(setting) >= time_of(slowest) ? setting : slowest;
        fastest = time_of(setting) <= time_of(fastest) ? setting : fastest;
    }
}

std::optional<Return> return_of(const Figures& figures, const Subspace::Dimension& dimension,
                                std::vector<uint32_t> order) {
    std::vector<bool> succeeds(dimension.steps);
    for (uint32_t setting = 0; setting < figures.size(); ++setting) {
        succeeds[dimension.step_of(setting)] = succeeds[dimension.step_of(setting)] || figures[setting].succeeded();
    }
    std::erase_if(order, [&](uint32_t step) { return !succeeds[step]; });
    if (order.size() < 2) {
        return std::nullopt;
    }
    const auto log_ratio = [](double one, double other) { return one > 0 && other > 0 ? std::log(one / other) : 0; };
    Return sum{order.front(), order.back(), 0, 0};
    double lines = 0;
    for (uint32_t start = 0; start < figures.size(); ++start) {
        if (dimension.step_of(start) != 0) {
            continue;
        }
        const PointFigures& from = figures[start + sum.from_step * dimension.stride];
        const PointFigures& to = figures[start + sum.to_step * dimension.stride];
        if (from.succeeded() && to.succeeded()) {
            ++lines;
            sum.speedup += log_ratio(from.time_us, to.time_us);
            sum.energy_ratio += log_ratio(to.energy_j, from.energy_j);
            sum.added_mm2 += to.area_mm2 - from.area_mm2;
            sum.added_w += to.power_w - from.power_w;
        }
    }
    if (lines == 0) {
        return std::nullopt;
    }
    return Return{
        sum.from_step,         sum.to_step,        std::exp(sum.speedup / lines), std::exp(sum.energy_ratio / lines),
        sum.added_mm2 / lines, sum.added_w / lines};
}

Effect effect_of(const Axis& axis, const Subspace::Dimension& dimension, const Figures& figures,
                 const std::vector<std::string>& causes) {
    const std::vector<uint32_t> order = axis.order();
    Effect effect{.dimension = dimension, .ends = return_of(figures, dimension, order)};
    for (const auto figure : spread_figures) {
        effect.largest_spread.*figure = 1;
    }
    Change gain;
    Change slowdown;
    double log_sum = 0;
    for (uint32_t start = 0; start < figures.size(); ++start) {
        if (dimension.step_of(start) != 0) {
            continue;
        }
        Line good;
        bool has_failure = false;
        for (const uint32_t step : order) {
            if (const uint32_t setting = start + step * dimension.stride; figures[setting].succeeded()) {
                good.push_back(setting);
            } else {
                const std::string& cause = causes[figures[setting].cause];
                has_failure = has_failure || !(cause.starts_with("lost:") || cause.starts_with("fault:"));
            }
        }
        effect.decides_failure = effect.decides_failure || (!good.empty() && has_failure);
        if (good.size() < 2) {
            continue;
        }
        ++effect.lines;
        log_sum += std::log(spread_of(figures, good, &PointFigures::time_us));
        for (const auto figure : spread_figures) {
            effect.largest_spread.*figure = std::max(effect.largest_spread.*figure, spread_of(figures, good, figure));
        }
        find_changes(figures, good, gain, slowdown);
    }
    effect.typical_spread = std::exp(log_sum / std::max(effect.lines, 1U));
    for (const Change& change : {gain, slowdown}) {
        if (std::max(change.speedup, 1 / change.speedup) >= negligible_spread) {
            effect.changes.push_back(change);
        }
    }
    return effect;
}

/// "2.30x slower"
std::string direction_text(double speedup) {
    const std::string ratio = report::speedup_text(std::max(speedup, 1 / speedup));
    return ratio == report::speedup_text(1) ? "as fast" : ratio + (speedup > 1 ? " faster" : " slower");
}

} // namespace

std::optional<double> Return::gain_per_mm2() const {
    return added_mm2 > least_cost ? std::optional((speedup - 1) / added_mm2) : std::nullopt;
}

std::optional<double> Return::gain_per_w() const {
    return added_w > least_cost ? std::optional((speedup - 1) / added_w) : std::nullopt;
}

std::vector<Effect> effects_in(const Plan& plan, const Comparison& comparison, const std::vector<std::string>& causes) {
    if (comparison.ranking.empty()) {
        return {};
    }
    std::vector<Effect> effects;
    for (const Subspace::Dimension& dimension : plan.settings.dimensions()) {
        const Axis& axis = plan.axes[dimension.axis];
        Effect& effect = effects.emplace_back(effect_of(axis, dimension, comparison.figures, causes));
        effect.explanation = explanation_of(effect, axis, comparison);
    }
    std::ranges::stable_sort(effects, std::greater{}, &Effect::typical_spread);
    return effects;
}

std::string change_text(const Plan& plan, const Effect& effect, const Change& change) {
    const Axis& axis = plan.axes[effect.dimension.axis];
    return fmt::format("{} to {}: {}: {}", axis.label(effect.dimension.step_of(change.from)),
                       axis.label(effect.dimension.step_of(change.to)), direction_text(change.speedup), change.cause);
}

} // namespace davsim::sweep
