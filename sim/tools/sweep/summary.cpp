// Ranks the settings within each group: those within the limits by the objective, and after them the others by how far
// they are over. Over all groups, a setting has the geometric mean of its times and energies and the largest of its
// other figures, and is ranked in the same way. The winner's loss is its ratio to each group's own best.
#include "tools/sweep/summary.h"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "tools/sweep/pareto.h"

namespace davsim::sweep {
namespace {

/// `figures_in` gives the figures in each group. A failure in any is a failure over all, and so is a limit.
template <typename FiguresIn>
PointFigures over_all(const std::vector<Comparison>& groups, FiguresIn figures_in) {
    using F = PointFigures;
    constexpr std::array means{&F::time_us, &F::total_us, &F::energy_j};
    PointFigures all;
    for (const Comparison& group : groups) {
        const PointFigures& one = figures_in(group);
        if (!one.succeeded()) {
            return {.cause = one.cause};
        }
        for (const auto mean : means) {
            all.*mean += std::log(one.*mean);
        }
        for (const auto peak : {&F::power_w, &F::area_mm2, &F::dram_utilization}) {
            all.*peak = std::max(all.*peak, one.*peak);
        }
        all.blocks += one.blocks;
        all.buffer_bytes += one.buffer_bytes;
        all.is_over_limit = all.is_over_limit || one.is_over_limit;
        all.is_over_cap = all.is_over_cap || one.is_over_cap;
    }
    for (const auto mean : means) {
        all.*mean = std::exp(all.*mean / static_cast<double>(groups.size()));
    }
    return all;
}

/// `load_of` tells how near to the limits a setting is.
template <typename LoadOf>
void rank(const Objective& objective, Comparison& comparison, LoadOf load_of) {
    std::vector<PointFigures>& figures = comparison.figures;
    std::vector<double> excess(figures.size());
    for (uint32_t setting = 0; setting < figures.size(); ++setting) {
        (figures[setting].succeeded() ? comparison.ranking : comparison.failures).push_back(setting);
        if (figures[setting].is_over_limit) {
            excess[setting] = load_of(setting);
            ++comparison.over_limit;
        }
    }
    std::ranges::stable_sort(comparison.ranking, [&](uint32_t one, uint32_t other) {
        return excess[one] != excess[other] ? excess[one] < excess[other]
                                            : objective.prefers(figures[one], figures[other]);
    });
    comparison.front = pareto_front(figures);
    for (const uint32_t setting : comparison.front) {
        figures[setting].is_on_front = true;
    }
    if (comparison.ranking.empty()) {
        return;
    }
    const auto time_of = [&](uint32_t setting) { return figures[setting].time_us; };
    comparison.slowest = std::ranges::max(comparison.ranking, {}, time_of);
    if (const uint32_t first = comparison.ranking.front(); figures[first].qualifies()) {
        comparison.best = first;
        comparison.spread = time_of(first) > 0 ? time_of(*comparison.slowest) / time_of(first) : 1;
    }
}

void read_points(const Plan& plan, const ResultIndex& points, Summary& summary) {
    summary.groups.resize(plan.groups.size(), {.figures = std::vector<PointFigures>(plan.settings.size())});
    std::map<std::string, uint32_t> cause_numbers{{"", 0}};
    for (uint32_t point = 0; point < plan.points(); ++point) {
        const PointResult result = points.at(point);
        const auto [cause, is_new] = cause_numbers.try_emplace(result.failure, summary.causes.size());
        if (is_new) {
            summary.causes.push_back(result.failure);
        }
        Comparison& group = summary.groups[plan.groups.member_at(point)];
        PointFigures& figures = group.figures[plan.settings.member_at(point)] = figures_of(result);
        figures.cause = cause->second;
        figures.is_over_limit = plan.objective.load_of(figures) > 1;
        summary.executions += result.executed ? 1 : 0;
        group.signs.include(result.signs);
        group.defines_used.insert(result.defines_used.begin(), result.defines_used.end());
        group.was_executed = group.was_executed || result.executed;
    }
}

Comparison overall_comparison(const Plan& plan, const std::vector<Comparison>& groups) {
    Comparison overall;
    for (uint32_t setting = 0; setting < plan.settings.size(); ++setting) {
        overall.figures.push_back(over_all(groups, [&](const Comparison& group) { return group.figures[setting]; }));
    }
    for (const Comparison& group : groups) {
        overall.signs.include(group.signs);
        overall.defines_used.insert(group.defines_used.begin(), group.defines_used.end());
        overall.was_executed = overall.was_executed || group.was_executed;
    }
    rank(plan.objective, overall, [&](uint32_t setting) {
        double load = 0;
        for (const Comparison& group : groups) {
            load = std::max(load, plan.objective.load_of(group.figures[setting]));
        }
        return load;
    });
    return overall;
}

/// Where the plan's own chip fails in any group, the first setting that succeeds in all stands in for it.
void set_bases(const Plan& plan, const ResultIndex& bases, Summary& summary) {
    std::string failure;
    std::set<std::string> chips;
    for (uint32_t group = 0; group < summary.groups.size(); ++group) {
        const PointResult base = bases.at(plan.point_at(group, 0));
        summary.executions += base.executed && plan.runs_bases() ? 1 : 0;
        summary.groups[group].base = figures_of(base);
        chips.insert(base.chip);
        if (failure.empty() && !base.failure.empty()) {
            failure = fmt::format("with nothing varied, {} fails ({})", plan.group_label(group), base.failure);
        }
    }
    Comparison& overall = *summary.overall;
    summary.base_note =
        fmt::format("The base is {}, with nothing varied.", chips.size() == 1 ? *chips.begin() : "each one's own chip");
    if (!failure.empty()) {
        const auto good = std::ranges::find_if(overall.figures, &PointFigures::succeeded);
        const auto setting = static_cast<uint32_t>(good - overall.figures.begin());
        const bool has_stand_in = good != overall.figures.end();
        for (Comparison& group : summary.groups) {
            group.base = has_stand_in ? std::optional(group.figures[setting]) : std::nullopt;
        }
        if (!has_stand_in) {
            summary.base_note = fmt::format("There is no base: {}.", failure);
            return;
        }
        summary.base_note = fmt::format("The base is {}, since {}.", plan.setting_label(setting), failure);
    }
    overall.base = over_all(summary.groups, [](const Comparison& group) { return *group.base; });
}

Loss loss_of(const Plan& plan, const std::vector<Comparison>& groups, uint32_t setting) {
    const auto figure = plan.objective.minimized->figure;
    Loss loss;
    for (uint32_t index = 0; index < groups.size(); ++index) {
        const Comparison& group = groups[index];
        const double least = group.figures[*group.best].*figure;
        const double ratio = least > 0 ? group.figures[setting].*figure / least : 1;
        loss.typical *= std::pow(ratio, 1 / static_cast<double>(groups.size()));
        if (ratio > loss.largest) {
            loss.largest = ratio;
            loss.largest_group = index;
        }
    }
    return loss;
}

} // namespace

std::optional<double> Comparison::speedup_of(uint32_t setting) const {
    const double time_us = figures[setting].time_us;
    return base && time_us > 0 ? std::optional(base->time_us / time_us) : std::nullopt;
}

std::optional<double> Comparison::relative_energy_of(uint32_t setting) const {
    const PointFigures& own = figures[setting];
    return base && base->energy_j > 0 && own.succeeded() ? std::optional(own.energy_j / base->energy_j) : std::nullopt;
}

Summary summarise(const Plan& plan, const ResultIndex& points, const ResultIndex& bases) {
    Summary summary;
    read_points(plan, points, summary);
    for (uint32_t index = 0; index < summary.groups.size(); ++index) {
        Comparison& group = summary.groups[index];
        rank(plan.objective, group, [&](uint32_t setting) { return plan.objective.load_of(group.figures[setting]); });
        if (index < most_groups_in_detail) {
            group.effects = effects_in(plan, group, summary.causes);
        }
    }
    if (plan.has_groups()) {
        Comparison& overall = summary.overall.emplace(overall_comparison(plan, summary.groups));
        overall.effects = effects_in(plan, overall, summary.causes);
        set_bases(plan, bases, summary);
        summary.loss = overall.best ? loss_of(plan, summary.groups, *overall.best) : Loss{};
    }
    return summary;
}

} // namespace davsim::sweep
