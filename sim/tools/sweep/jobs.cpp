#include "tools/sweep/jobs.h"

#include <algorithm>
#include <numeric>

#include "tools/sweep/identity.h"

namespace davsim::sweep {
namespace {

/// A run keeps an energy for each of its launches and each of these.
constexpr size_t most_points_in_job = 128;

bool may_change_program(const std::string& key) {
    return changes_source(key) || key == "workload" || key == "hw" || key.starts_with("cores.") ||
           key.ends_with(".size");
}

} // namespace

std::string shelf_of(const Plan& plan, Job::Kind kind) {
    if (kind != Job::Kind::Base) {
        return kind == Job::Kind::Points ? ".points" : ".causes";
    }
    // What a base leaves unvaried depends on --for-each, which may differ from one command to the next.
    std::vector<std::string> names;
    for (const Subspace::Dimension& dimension : plan.groups.dimensions()) {
        names.push_back(plan.axes[dimension.axis].name());
    }
    return ".bases-" + digest_of(names);
}

std::vector<Job> jobs_to_do(const Plan& plan, const Store& store) {
    std::vector<size_t> timed;
    std::vector<size_t> priced;
    for (size_t axis = 0; axis < plan.axes.size(); ++axis) {
        (plan.axes[axis].sets_only_prices() ? priced : timed).push_back(axis);
    }
    // Neighbours are other programs where that can be, so that workers execute side by side and wait for no trace.
    std::ranges::reverse(timed);
    std::ranges::stable_sort(timed, {}, [&](size_t axis) {
        const std::vector<std::string>& keys = plan.axes[axis].keys;
        return int(std::ranges::any_of(keys, changes_source)) + int(std::ranges::any_of(keys, may_change_program));
    });
    const Subspace timings = plan.subspace(timed);
    const Subspace prices = plan.subspace(priced);

    std::vector<Job> jobs;
    const ResultIndex points(store, plan.points(), shelf_of(plan, Job::Kind::Points));
    for (uint32_t timing = 0; timing < timings.size(); ++timing) {
        size_t taken = 0;
        for (uint32_t price = 0; price < prices.size(); ++price) {
            if (const uint32_t point = timings.offset_of(timing) + prices.offset_of(price); !points.has(point)) {
                (taken++ % most_points_in_job == 0 ? jobs.emplace_back() : jobs.back()).points.push_back(point);
            }
        }
    }
    const ResultIndex bases(store, plan.points(), shelf_of(plan, Job::Kind::Base));
    for (uint32_t group = 0; plan.runs_bases() && group < plan.groups.size(); ++group) {
        if (!bases.has(plan.point_at(group, 0))) {
            jobs.push_back({Job::Kind::Base, {plan.point_at(group, 0)}});
        }
    }
    return jobs;
}

size_t results_of(std::span<const Job> jobs) {
    return std::accumulate(jobs.begin(), jobs.end(), size_t{0},
                           [](size_t sum, const Job& job) { return sum + job.points.size(); });
}

} // namespace davsim::sweep
