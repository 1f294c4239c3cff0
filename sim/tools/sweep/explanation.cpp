// Why a key left the time alone. Each reason rests on something that was measured at every point that succeeded.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "common/base/text.h"
#include "common/base/units.h"
#include "common/config/key.h"
#include "tools/sweep/summary.h"

namespace davsim::sweep {
namespace {

constexpr double negligible_hit_rate = 0.001;

bool starts_with_any(const std::string& key, std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return key.starts_with(start); });
}

std::string reason_in_source(const std::string& key, const Comparison& comparison) {
    const std::string name = key.substr(key.find('.') + 1);
    if (key.starts_with(parameter_prefix)) {
        return fmt::format("the kernels take as long whatever {} is", name);
    }
    return comparison.was_executed && !comparison.defines_used.contains(key)
               ? fmt::format("no source uses the define {}", name)
               : fmt::format("a source has the define {}, but the kernels take as long whatever it is. A #define of "
                             "its own, without #ifndef, would replace the value",
                             name);
}

std::string reason_in_memory(const std::string& key, const Effect& effect, const Signs& signs) {
    if (starts_with_any(key, {"l2.size", "l2.ways", "l2.replacement"})) {
        return signs.read_hit_rate < negligible_hit_rate
                   ? "no read hits L2: the data is a cold stream, read once, or too large for any of these. --warmup 1 "
                     "times a second pass"
                   : "L2 keeps the data that is read again equally well at each of these values";
    }
    if (key.starts_with("dram.") && key != "dram.size" && signs.dram_read_bytes == 0) {
        return "every read hits L2, so none waits for DRAM";
    }
    if (key == "dram.bandwidth" || key == "l2.bandwidth") {
        const bool is_dram = key == "dram.bandwidth";
        const double busiest = is_dram ? signs.dram_utilization : signs.l2_utilization;
        return fmt::format("{} is never more than {} busy, so something else limits the kernel",
                           is_dram ? "DRAM" : "L2", format_percent(busiest));
    }
    if (key.ends_with(".size") && !key.ends_with(".cache.size")) {
        return effect.largest_spread.buffer_bytes > 1
                   ? "the program's buffers grow with it, but the kernels gain nothing from that"
                   : "the program's buffers do not grow with it, so vary a tile size together with it";
    }
    return "";
}

bool moves_costs(const Effect& effect) {
    return effect.largest_spread.energy_j > 1 || effect.largest_spread.area_mm2 > 1;
}

std::string reason_in_prices(const std::string& key, const Effect& effect) {
    if (key == "power.cap") {
        return "times are those at the full clock, whatever the cap. --limit power_w=MAX keeps to a budget";
    }
    if (moves_costs(effect)) {
        return "it only sets energy or area";
    }
    return key.starts_with("energy.")    ? "no launch does what it prices"
           : key.starts_with("voltage.") ? "the cores' voltage at their clock is the same for each of its values"
                                         : "the chip has none of what it prices";
}

/// ", but from 48MiB to 96MiB it adds 30.1 mm2 and adds 12 % to the energy"
std::string costs_clause(const Effect& effect, const Axis& axis) {
    const Return ends = effect.ends.value_or(Return{});
    std::vector<std::string> parts;
    if (ends.added_mm2 != 0) {
        parts.push_back((ends.added_mm2 > 0 ? "adds " : "saves ") + area_text(std::abs(ends.added_mm2)));
    }
    if (const double share = std::abs(ends.energy_ratio - 1); share > 0) {
        parts.push_back(fmt::format("{} {} of energy", ends.energy_ratio > 1 ? "adds" : "saves",
                                    share < 0.001 ? "under 0.1 %" : format_percent(share)));
    }
    return parts.empty() ? ", but it moves the energy or the area"
                         : fmt::format(", but from {} to {} it {}", axis.label(ends.from_step),
                                       axis.label(ends.to_step), join(parts, " and "));
}

std::string reason_for(const std::string& key, const Effect& effect, const Comparison& comparison) {
    const Signs& signs = comparison.signs;
    if (changes_source(key)) {
        return reason_in_source(key, comparison);
    }
    if (config::is_about_energy_or_area(key)) {
        return reason_in_prices(key, effect);
    }
    if (key.starts_with("host.")) {
        return effect.largest_spread.total_us > 1
                   ? fmt::format("it acts on the host's calls and copies, which are not in a launch's time; total_us "
                                 "changes by up to {:.2f}x",
                                 effect.largest_spread.total_us)
                   : "the program makes no host call that it acts on";
    }
    if (key == "cores.count" && effect.largest_spread.blocks > 1) {
        return "the block count grows with it, but something that the cores share limits the kernels";
    }
    if (key == "cores.count" && !signs.queues_blocks) {
        return fmt::format("the block count, at most {}, fits the fewest cores, so the others stay idle: take it from "
                           "GetCoreNumAiv() or GetCoreNumAic(), or vary it together with the cores",
                           signs.blocks);
    }
    if (!signs.uses_cube && starts_with_any(key, {"cube.", "l0", "l1.", "paths.l1", "paths.l0", "paths.gm_to_l1",
                                                  "paths.fixpipe", "transfer.cube", "bias_table", "fixpipe"})) {
        return "no launch uses a Cube core";
    }
    if (!signs.uses_vector && starts_with_any(key, {"vector.", "ub.", "simt.", "paths.ub", "paths.gm_to_ub",
                                                    "transfer.vector", "cores.vectors"})) {
        return "no launch uses a Vector core";
    }
    const std::string reason = reason_in_memory(key, effect, signs);
    return reason.empty()
               ? "the kernels do not use it, or it is hidden behind what limits them; `davsim run` names that"
               : reason;
}

} // namespace

std::string explanation_of(const Effect& effect, const Axis& axis, const Comparison& comparison) {
    if (axis.steps.size() == 1) {
        return "it has only one value";
    }
    const std::string decided = effect.decides_failure ? "it decided which points failed" : "";
    if (effect.lines == 0) {
        return decided + (decided.empty() ? "" : ", and ") + "no two of its values succeeded with the other keys equal";
    }
    if (effect.largest_spread.time_us >= negligible_spread) {
        return decided.empty() ? "" : decided + ", too";
    }
    std::vector<std::string> reasons;
    for (const std::string& key : axis.keys) {
        const std::string reason = reason_for(key, effect, comparison);
        reasons.push_back(axis.keys.size() > 1 ? fmt::format("for {}, {}", key, reason) : reason);
    }
    const bool is_same = effect.largest_spread.time_us == 1;
    const std::string time = is_same ? "left the time as it was" : "moved the time by under 1 %";
    const std::string costs = moves_costs(effect) ? costs_clause(effect, axis) : "";
    if (effect.decides_failure) {
        return fmt::format("{}. Where they succeeded, it {}{}: {}", decided, time, costs, join(reasons, "; "));
    }
    const bool changed_nothing = is_same && costs.empty() && effect.largest_spread.total_us == 1;
    return fmt::format("it {}{}{}: {}", changed_nothing ? "changed nothing" : time,
                       comparison.failures.empty() ? "" : " among the points that succeeded", costs,
                       join(reasons, "; "));
}

} // namespace davsim::sweep
