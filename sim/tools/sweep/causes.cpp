// Why one point is slower than another: the parts of the critical path that differ most between them. Finding a
// critical path slows a timing pass, so only the two ends of each change that is reported get one.
#include "tools/sweep/causes.h"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "common/base/text.h"
#include "common/base/units.h"

namespace davsim::sweep {
namespace {

/// A second cause is named if the first explains less of the difference than this.
constexpr double enough_share = 0.7;
/// Of its peak bandwidth. Turning between reads and writes keeps even a saturated DRAM well below 1.
constexpr double heavy_use = 0.5;
constexpr double nearly_all = 0.9;
constexpr double notable_traffic_ratio = 1.25;
constexpr size_t most_groups_named = 6;
constexpr double notable_hit_rate_change = 0.1;

/// Where a change is looked at. Over all groups, that is in the one that moves most in its direction.
struct Witness {
    Change* change = nullptr;
    const Axis* axis = nullptr;
    uint32_t group = 0;
    bool names_group = false;
};

std::vector<Witness> witnesses_in(const Plan& plan, Summary& summary) {
    std::vector<Witness> witnesses;
    const auto add = [&](Comparison& comparison, std::optional<uint32_t> group) {
        for (Effect& effect : comparison.effects) {
            for (Change& change : effect.changes) {
                const auto movement = [&](const Comparison& one) {
                    return std::log(one.figures[change.from].time_us / one.figures[change.to].time_us) *
                           std::log(change.speedup);
                };
                const auto most = [&] { return std::ranges::max_element(summary.groups, {}, movement); };
                witnesses.push_back({&change, &plan.axes[effect.dimension.axis],
                                     group ? *group : uint32_t(most() - summary.groups.begin()), !group});
            }
        }
    };
    for (uint32_t group = 0; group < summary.groups.size(); ++group) {
        add(summary.groups[group], group);
    }
    if (summary.overall) {
        add(*summary.overall, std::nullopt);
    }
    return witnesses;
}

/// Of the traffic that the faster point spares DRAM, the share that is only put off: writes that L2 still holds when
/// the launches end. 0 if that traffic is too little to explain the difference in time.
double share_of_held_writes(const PointResult& slow, const PointResult& fast, const Axis& axis) {
    const double held =
        std::min(fast.dram.held_bytes - slow.dram.held_bytes, slow.dram.written_bytes - fast.dram.written_bytes);
    if (held <= 0) {
        return 0;
    }
    const double spared = held + std::max(0.0, slow.dram.read_bytes - fast.dram.read_bytes);
    // These keys act through nothing but what L2 keeps.
    const bool is_capacity = std::ranges::all_of(axis.keys, [](const std::string& key) {
        return key == "l2.size" || key == "l2.ways" || key == "l2.replacement";
    });
    const double slow_us = figures_of(slow).time_us;
    const double spared_us = slow_us * spared / slow.dram.moved_bytes();
    const bool explains = figures_of(slow).dram_utilization >= heavy_use &&
                          figures_of(fast).dram_utilization < 1.1 * figures_of(slow).dram_utilization &&
                          slow_us - figures_of(fast).time_us <= 1.25 * spared_us;
    return is_capacity || explains ? held / spared : 0;
}

/// "MTE2 transfer" alone does not say whether the core, L2 or DRAM was the limit.
std::string memory_remark(const PointResult& from, const PointResult& to, const PointResult& slow,
                          const PointResult& fast) {
    const auto hit_rate = [](const PointResult& result) { return figures_of(result).l2_hit_rate.value_or(0); };
    if (hit_rate(fast) - hit_rate(slow) >= notable_hit_rate_change) {
        return fmt::format(", as L2's hits go from {} to {}", format_percent(hit_rate(from)),
                           format_percent(hit_rate(to)));
    }
    if (slow.dram.moved_bytes() > notable_traffic_ratio * fast.dram.moved_bytes() &&
        slow.signs.dram_utilization >= heavy_use / 2) {
        return fmt::format(", as DRAM's traffic goes from {} to {}", format_bytes(uint64_t(from.dram.moved_bytes())),
                           format_bytes(uint64_t(to.dram.moved_bytes())));
    }
    const auto [busiest, level] =
        std::max(std::pair(slow.signs.dram_utilization, "DRAM"), std::pair(slow.signs.l2_utilization, "L2"),
                 [](const auto& one, const auto& other) { return one.first < other.first; });
    return busiest < heavy_use ? "" : fmt::format(", with {} {} busy at the slower", level, format_percent(busiest));
}

/// `place` follows the name of the cause.
std::string cause_between(const PointResult& from, const PointResult& to, const Axis& axis, const std::string& place) {
    if (from.path_us.empty() || to.path_us.empty()) {
        return "the cause is not known, since timing a point again failed";
    }
    const bool is_gain = figures_of(to).time_us < figures_of(from).time_us;
    const PointResult& slow = is_gain ? from : to;
    const PointResult& fast = is_gain ? to : from;
    const double held_share = share_of_held_writes(slow, fast, axis);
    if (held_share >= nearly_all) {
        return is_gain ? fmt::format("only writes still held in L2{}: DRAM has yet to take {} more", place,
                                     format_bytes(uint64_t(fast.dram.held_bytes - slow.dram.held_bytes)))
                       : "only fewer writes still held in L2" + place;
    }
    std::vector<std::pair<double, std::string>> added_us;
    added_us.reserve(slow.path_us.size());
    for (const auto& [cause, us] : slow.path_us) {
        added_us.emplace_back(us - (fast.path_us.contains(cause) ? fast.path_us.at(cause) : 0), cause);
    }
    std::ranges::sort(added_us, std::greater{});
    std::string text = added_us[0].second;
    const double difference_us = figures_of(slow).time_us - figures_of(fast).time_us;
    if (added_us[0].first < enough_share * difference_us && added_us.size() > 1) {
        text += " and " + added_us[1].second;
    }
    const auto mentions = [&](const char* word) { return text.find(word) != std::string::npos; };
    const bool is_of_memory = std::ranges::any_of(std::array{"MTE2", "MTE3", "FixPipe", "memory", "GM"}, mentions);
    text += place;
    if (is_of_memory) {
        text += memory_remark(from, to, slow, fast);
    }
    if (is_gain && held_share >= 0.1) {
        text += fmt::format("; {} of what DRAM is spared is writes still held in L2", format_percent(held_share));
    }
    return text;
}

/// A mean over groups would hide that some of its gain is only put off.
std::string groups_that_hold_writes(const Plan& plan, const ResultIndex& points, const Summary& summary,
                                    const Witness& witness) {
    const Change& change = *witness.change;
    std::vector<std::string> names;
    for (uint32_t group = 0; change.speedup > 1 && group < summary.groups.size(); ++group) {
        const std::vector<PointFigures>& figures = summary.groups[group].figures;
        if (group != witness.group && figures[change.from].time_us >= negligible_spread * figures[change.to].time_us &&
            share_of_held_writes(points.at(plan.point_at(group, change.from)),
                                 points.at(plan.point_at(group, change.to)), *witness.axis) >= nearly_all) {
            names.push_back(plan.group_label(group));
        }
    }
    return names.empty() ? ""
                         : fmt::format(". In {}, the gain is only writes still held in L2",
                                       names.size() > most_groups_named ? fmt::format("{} others", names.size())
                                                                        : join(names, ", "));
}

} // namespace

void add_causes(const Plan& plan, const Store& store, const ResultIndex& points, Summary& summary,
                const std::function<void(std::span<const Job>)>& run) {
    const std::vector<Witness> witnesses = witnesses_in(plan, summary);
    std::map<uint32_t, PointResult> ends;
    for (const Witness& witness : witnesses) {
        for (const uint32_t setting : {witness.change->from, witness.change->to}) {
            ends[plan.point_at(witness.group, setting)] = points.at(plan.point_at(witness.group, setting));
        }
    }
    const auto fill_from_store = [&] {
        const ResultIndex observed(store, plan.points(), shelf_of(plan, Job::Kind::Causes));
        std::vector<Job> missing;
        for (auto& [point, result] : ends) {
            if (result.path_us.empty() && observed.has(point)) {
                result.path_us = observed.at(point).path_us;
            } else if (result.path_us.empty()) {
                missing.push_back({Job::Kind::Causes, {point}});
            }
        }
        return missing;
    };
    if (const std::vector<Job> missing = fill_from_store(); !missing.empty()) {
        run(missing);
        fill_from_store();
    }
    for (const Witness& witness : witnesses) {
        const auto& [change, axis, group, names_group] = witness;
        change->cause =
            cause_between(ends.at(plan.point_at(group, change->from)), ends.at(plan.point_at(group, change->to)), *axis,
                          names_group ? ", most of all in " + plan.group_label(group) : "");
        if (names_group) {
            change->cause += groups_that_hold_writes(plan, points, summary, witness);
        }
    }
}

} // namespace davsim::sweep
