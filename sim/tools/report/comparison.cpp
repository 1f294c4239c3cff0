#include "tools/report/comparison.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/units.h"
#include "tools/report/line_changes.h"

namespace davsim::report {
namespace {

/// The largest first, and without those under a nanosecond or under a hundredth of the largest.
std::vector<Change> ranked(std::vector<Change> changes) {
    constexpr double least_us = 1e-3;
    const auto size_of = [](const Change& change) { return std::abs(change.after_us - change.before_us); };
    std::ranges::stable_sort(changes, std::greater{}, size_of);
    const double least = changes.empty() ? 0 : std::max(least_us, size_of(changes.front()) / 100);
    std::erase_if(changes, [&](const Change& change) { return size_of(change) < least; });
    return changes;
}

std::vector<Change> cause_changes(const Version& before, const Version& after) {
    std::map<std::string, Change> by_cause;
    for (const auto& [cause, us] : before.cause_us) {
        by_cause[cause].before_us = us;
    }
    for (const auto& [cause, us] : after.cause_us) {
        by_cause[cause].after_us = us;
    }
    std::vector<Change> changes;
    changes.reserve(by_cause.size());
    for (const auto& [cause, change] : by_cause) {
        changes.push_back({cause, change.before_us, change.after_us});
    }
    return changes;
}

/// A version that failed or launched nothing must not pass for a fast one.
std::string breach_of(const Version& version, const Version& baseline, double max_slowdown_percent) {
    if (!version.counts()) {
        return version.failure.empty() ? "it launches no kernel" : "it failed: " + version.failure;
    }
    const double percent = 100 * (version.time_us / baseline.time_us - 1);
    constexpr double rounding_percent = 1e-9;
    return percent <= max_slowdown_percent + rounding_percent
               ? ""
               : fmt::format("it takes {} and not {}, which is {:.1f} % slower; the limit is {:g} %",
                             format_time(version.time_us), format_time(baseline.time_us), percent,
                             max_slowdown_percent);
}

} // namespace

bool Comparison::passes() const { return std::ranges::all_of(versions, &std::string::empty, &Version::breach); }

Comparison compare(const std::vector<NamedReport>& reports, std::optional<double> max_slowdown_percent) {
    Comparison comparison{.max_slowdown_percent = max_slowdown_percent};
    std::vector<Version>& versions = comparison.versions;
    std::ranges::transform(reports, std::back_inserter(versions), version_of);
    if (max_slowdown_percent && (versions.size() < 2 || !versions.front().counts())) {
        throw InputError(versions.size() < 2 ? "--max-slowdown needs a baseline's report, and at least one more"
                                             : fmt::format("{} is no baseline: {}", versions.front().name,
                                                           breach_of(versions.front(), versions.front(), 0)));
    }
    const auto baseline = std::ranges::find_if(versions, &Version::counts);
    if (baseline == versions.end()) {
        return comparison;
    }
    comparison.baseline = baseline - versions.begin();
    for (Version& version : versions) {
        if (max_slowdown_percent) {
            version.breach = breach_of(version, *baseline, *max_slowdown_percent);
        }
        if (version.counts()) {
            version.speedup = baseline->time_us / version.time_us;
        }
        if (version.counts() && !version.cause_us.empty() && !baseline->cause_us.empty()) {
            version.line_changes = ranked(line_changes(baseline->lines, version.lines));
            version.cause_changes = ranked(cause_changes(*baseline, version));
        }
    }
    return comparison;
}

} // namespace davsim::report
