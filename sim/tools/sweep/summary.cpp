#include "tools/sweep/summary.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "common/results/coverage.h"

namespace davsim::sweep {
namespace {

template <typename Rate>
std::optional<double> mean_by_time(const std::vector<LaunchRow>& launches, Rate LaunchRow::* rate) {
    double sum = 0;
    double time_us = 0;
    for (const LaunchRow& launch : launches) {
        if (const std::optional<double> value = launch.*rate) {
            sum += *value * launch.time_us;
            time_us += launch.time_us;
        }
    }
    return time_us > 0 ? std::optional(sum / time_us) : std::nullopt;
}

PointFigures figures_of(const PointResult& result) {
    PointFigures figures{.total_us = result.total_us,
                         .l2_hit_rate = mean_by_time(result.launches, &LaunchRow::l2_hit_rate),
                         .overlap = mean_by_time(result.launches, &LaunchRow::overlap),
                         .dram_utilization = mean_by_time(result.launches, &LaunchRow::dram_utilization).value_or(0)};
    results::Coverage side_by_side;
    for (const LaunchRow& launch : result.launches) {
        if (launch.start_us) {
            side_by_side.add(*launch.start_us, *launch.start_us + launch.time_us);
        } else {
            figures.time_us += launch.time_us;
        }
    }
    figures.time_us += side_by_side.time_us();
    return figures;
}

double spread_of(const std::vector<PointFigures>& line, double PointFigures::* time) {
    const auto [least, most] = std::ranges::minmax(line, {}, time);
    return least.*time > 0 ? most.*time / least.*time : 1;
}

Effect effect_of(const Plan& plan, size_t axis, const Summary& summary, const WorkloadSummary& workload) {
    const size_t steps = plan.axes[axis].steps.size();
    const uint32_t stride = plan.stride(axis);
    Effect effect{.axis = axis};
    double log_sum = 0;
    for (uint32_t start = workload.first; start < workload.first + workload.count; ++start) {
        if (plan.step(start, axis) != 0) {
            continue;
        }
        std::vector<PointFigures> good;
        bool has_failure = false;
        for (size_t step = 0; step < steps; ++step) {
            if (const PointFigures& point = summary.points[start + step * stride]; point.succeeded()) {
                good.push_back(point);
            } else {
                const std::string& cause = summary.causes[point.cause];
                has_failure = has_failure || !(cause.starts_with("lost:") || cause.starts_with("fault:"));
            }
        }
        effect.decides_failure = effect.decides_failure || (!good.empty() && has_failure);
        if (good.size() >= 2) {
            const double spread = spread_of(good, &PointFigures::time_us);
            ++effect.lines;
            log_sum += std::log(spread);
            effect.largest_spread = std::max(effect.largest_spread, spread);
            effect.largest_total_spread =
                std::max(effect.largest_total_spread, spread_of(good, &PointFigures::total_us));
        }
    }
    effect.typical_spread = std::exp(log_sum / std::max(effect.lines, 1U));
    effect.explanation = explanation_of(effect, plan.axes[axis], workload);
    return effect;
}

void rank(const Plan& plan, const Summary& summary, WorkloadSummary& workload) {
    for (uint32_t point = workload.first; point < workload.first + workload.count; ++point) {
        (summary.points[point].succeeded() ? workload.ranking : workload.failures).push_back(point);
    }
    const auto time_of = [&](uint32_t point) { return summary.points[point].time_us; };
    std::ranges::stable_sort(workload.ranking, {}, time_of);
    if (!workload.ranking.empty()) {
        workload.best = workload.ranking.front();
        workload.worst = std::ranges::max(workload.ranking, {}, time_of);
        workload.spread = time_of(*workload.best) > 0 ? time_of(*workload.worst) / time_of(*workload.best) : 1;
    }
    for (size_t axis = plan.is_suite() ? 1 : 0; workload.best && axis < plan.axes.size(); ++axis) {
        workload.effects.push_back(effect_of(plan, axis, summary, workload));
    }
    std::ranges::stable_sort(workload.effects, std::greater{}, &Effect::typical_spread);
}

std::optional<uint32_t> best_for_suite(const Summary& summary) {
    std::optional<uint32_t> best;
    double least_us = INFINITY;
    for (uint32_t setting = 0; setting < summary.workloads.front().count; ++setting) {
        double sum_us = 0;
        for (const WorkloadSummary& workload : summary.workloads) {
            const PointFigures& point = summary.points[workload.first + setting];
            sum_us += point.succeeded() ? point.time_us : INFINITY;
        }
        if (sum_us < least_us) {
            least_us = sum_us;
            best = setting;
        }
    }
    return best;
}

} // namespace

Summary summarise(const Plan& plan, const ResultIndex& results) {
    Summary summary;
    const auto each = static_cast<uint32_t>(plan.points() / plan.workloads.size());
    for (uint32_t first = 0; first < plan.points(); first += each) {
        summary.workloads.push_back({first, each});
    }
    summary.points.reserve(plan.points());
    std::map<std::string, uint32_t> cause_numbers{{"", 0}};
    for (uint32_t point = 0; point < plan.points(); ++point) {
        const PointResult result = results.at(point);
        const auto [cause, is_new] = cause_numbers.try_emplace(result.failure, summary.causes.size());
        if (is_new) {
            summary.causes.push_back(result.failure);
        }
        summary.points.emplace_back(figures_of(result)).cause = cause->second;
        summary.executions += result.executed ? 1 : 0;
        WorkloadSummary& workload = summary.workloads[plan.workload_of(point)];
        workload.signs.include(result.signs);
        workload.defines_used.insert(result.defines_used.begin(), result.defines_used.end());
        workload.was_executed = workload.was_executed || result.executed;
    }
    for (WorkloadSummary& workload : summary.workloads) {
        rank(plan, summary, workload);
    }
    summary.best_for_suite = plan.is_suite() ? best_for_suite(summary) : std::nullopt;
    return summary;
}

} // namespace davsim::sweep
