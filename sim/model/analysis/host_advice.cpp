// Tries changes to the host's calls. It edits a copy of the list of steps, runs that on a new timeline, and takes the
// ratio of the two lengths as the gain. Reusing allocations and pinning buffers are timed in this way. For overlapping
// copies and for moving less it cannot know what the new calls would be, so it gives an upper bound.
#include "model/analysis/host_advice.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "common/base/units.h"

namespace davsim::analysis {
namespace {

using results::HostLane;

constexpr double least_host_speedup = 1.03;
constexpr size_t most_host_locations = 4;

bool crosses_link(const HostStep& step) {
    return lane_of(step) == HostLane::ToDevice || lane_of(step) == HostLane::ToHost;
}

/// The steps that a change concerns.
struct Blame {
    void add(const HostStep& step) {
        ++steps;
        seconds += step.seconds();
        seconds_by_site[step.event.site] += step.seconds();
    }

    uint64_t steps = 0;
    double seconds = 0;
    std::map<uint32_t, double> seconds_by_site;
};

/// The traces are gone, so launches cannot be timed side by side again. In a trial they take turns instead, each for
/// the time by which it outlasted those that began before it.
std::vector<HostStep> in_turns(std::vector<HostStep> steps) {
    std::vector<HostStep*> launches;
    for (HostStep& step : steps) {
        if (step.launch_seconds) {
            launches.push_back(&step);
        }
    }
    std::ranges::stable_sort(launches, {}, [](const HostStep* launch) { return launch->time.begin; });
    double covered_until = 0;
    for (HostStep* launch : launches) {
        launch->time.begin = std::clamp(covered_until, launch->time.begin, launch->time.end);
        launch->launch_seconds = launch->seconds();
        covered_until = std::max(covered_until, launch->time.end);
    }
    return steps;
}

class HostAdviser {
public:
    HostAdviser(const config::Hardware& hardware, const timing::HostTimeline& timeline,
                std::span<const SourceLocation> sites)
        : hardware_(hardware), steps_(in_turns(timeline.steps())), sites_(sites), total_seconds_(seconds_of(steps_)),
          figures_(HostAccount(timeline).figures()) {}

    /// An allocation of a size that the same line has freed before takes that one's place.
    results::Advice reuse_allocations() const {
        using Kind = std::tuple<uint32_t, bool, uint64_t>;
        std::map<uint64_t, Kind> live;
        std::multimap<Kind, const HostStep*> frees;
        std::set<const HostStep*> saved;
        for (const HostStep& step : steps_) {
            const isa::HostEvent& event = step.event;
            if (lane_of(step) == HostLane::Allocation && event.opcode == isa::HostOpcode::Free) {
                frees.emplace(live[event.address], &step);
            } else if (lane_of(step) == HostLane::Allocation) {
                const Kind& kind = live[event.address] = {event.site, event.pinned, event.bytes};
                if (const auto freed = frees.extract(kind)) {
                    saved.insert({freed.mapped(), &step});
                }
            }
        }
        std::vector<HostStep> changed;
        Blame blame;
        for (const HostStep& step : steps_) {
            if (saved.contains(&step)) {
                blame.add(step);
            } else {
                changed.push_back(step);
            }
        }
        return advice(blame, seconds_of(changed),
                      fmt::format("{} allocations and frees repeat earlier ones, and take {}", blame.steps,
                                  format_time(blame.seconds * 1e6)),
                      "allocate each buffer once, and keep it between calls");
    }

    /// Pinning costs more than one copy saves, so each line's buffer is charged for it.
    results::Advice pin_buffers() const {
        std::vector<HostStep> changed;
        std::set<std::pair<uint32_t, uint64_t>> pinned;
        Blame blame;
        for (HostStep step : steps_) {
            if (crosses_link(step) && !step.event.pinned) {
                blame.add(step);
                step.event.pinned = true;
                if (pinned.emplace(step.event.site, step.event.bytes).second) {
                    changed.push_back(
                        {{.opcode = isa::HostOpcode::Allocate, .pinned = true, .bytes = step.event.bytes}});
                }
            }
            changed.push_back(step);
        }
        return advice(blame, seconds_of(changed),
                      fmt::format("{} copies take pageable memory through a staging buffer, in {}", blame.steps,
                                  format_time(blame.seconds * 1e6)),
                      "keep the host's data in buffers from aclrtMallocHost");
    }

    /// At best the link's two directions and the chip all hide behind the busiest of them.
    results::Advice overlap_copies() const {
        std::map<std::optional<HostLane>, double> lanes;
        Blame blame;
        uint64_t launches = 0;
        uint64_t copies_between_launches = 0;
        uint64_t copies_since_launch = 0;
        for (const HostStep& step : steps_) {
            lanes[lane_of(step)] += step.seconds();
            if (crosses_link(step)) {
                blame.add(step);
                copies_since_launch += launches != 0 ? 1 : 0;
            } else if (step.launch_seconds) {
                ++launches;
                copies_between_launches += std::exchange(copies_since_launch, 0);
            }
        }
        const double busiest = std::max({lanes[HostLane::ToDevice], lanes[HostLane::ToHost], lanes[HostLane::Device]});
        const double summed = lanes[HostLane::ToDevice] + lanes[HostLane::ToHost] + lanes[HostLane::Device];
        const double taken = (figures_.kernels_us + figures_.transfers_us) / 1e6;
        const bool take_turns = copies_between_launches != 0 && summed - taken < (summed - busiest) / 2;
        return bound(advice(blame, take_turns ? busiest + figures_.allocation_us / 1e6 : total_seconds_,
                            fmt::format("{} of copies and {} of kernels take turns", format_time(blame.seconds * 1e6),
                                        format_time(figures_.kernels_us)),
                            "copy with aclrtMemcpyAsync from pinned memory, and give alternate calls to two streams"));
    }

    results::Advice move_less() const {
        Blame blame;
        std::vector<HostStep> changed;
        for (const HostStep& step : steps_) {
            if (crosses_link(step)) {
                blame.add(step);
            } else {
                changed.push_back(step);
            }
        }
        return bound(advice(blame, figures_.transfers_us > figures_.kernels_us ? seconds_of(changed) : total_seconds_,
                            fmt::format("{} {} in {}, and the kernels take {}",
                                        format_bytes(figures_.to_device_bytes + figures_.to_host_bytes),
                                        hardware_.host.shares_memory ? "are copied within DRAM" : "cross the host link",
                                        format_time(blame.seconds * 1e6), format_time(figures_.kernels_us)),
                            "move less: keep data on the device between kernels, or send fewer or narrower values"));
    }

private:
    double seconds_of(const std::vector<HostStep>& steps) const {
        timing::LaunchQueue chip;
        timing::HostTimeline timeline(hardware_, chip);
        for (const HostStep& step : steps) {
            timeline.add(step);
        }
        timeline.finish();
        return timeline.end();
    }

    static results::Advice bound(results::Advice advice) {
        advice.is_upper_bound = true;
        return advice;
    }

    results::Advice advice(const Blame& blame, double new_seconds, std::string message, std::string fix) const {
        results::Advice advice{"host-transfer", std::move(message), std::move(fix), total_seconds_ / new_seconds};
        std::vector<std::pair<uint32_t, double>> costliest(blame.seconds_by_site.begin(), blame.seconds_by_site.end());
        std::ranges::stable_sort(costliest, std::greater{}, &std::pair<uint32_t, double>::second);
        for (const auto& [site, seconds] : costliest) {
            if (advice.locations.size() < most_host_locations && site < sites_.size() && !sites_[site].file.empty() &&
                std::ranges::find(advice.locations, sites_[site]) == advice.locations.end()) {
                advice.locations.push_back(sites_[site]);
            }
        }
        return advice;
    }

    const config::Hardware& hardware_;
    std::vector<HostStep> steps_;
    std::span<const SourceLocation> sites_;
    double total_seconds_;
    results::HostFigures figures_;
};

} // namespace

std::vector<results::Advice> host_advice(const config::Hardware& hardware, const timing::HostTimeline& timeline,
                                         std::span<const SourceLocation> sites) {
    const HostAdviser adviser(hardware, timeline, sites);
    const auto is_small = [](const results::Advice& advice) { return !(advice.speedup >= least_host_speedup); };
    std::vector<results::Advice> advice{adviser.reuse_allocations(), adviser.pin_buffers()};
    std::erase_if(advice, is_small);
    std::ranges::stable_sort(advice, std::greater{}, &results::Advice::speedup);
    for (const auto bound : {&HostAdviser::overlap_copies, &HostAdviser::move_less}) {
        if (advice.empty()) {
            advice.push_back((adviser.*bound)());
            std::erase_if(advice, is_small);
        }
    }
    return advice;
}

} // namespace davsim::analysis
