// Why a key changed nothing. Each reason rests on something that was measured at every point that succeeded.
#include <algorithm>

#include <fmt/core.h>

#include "common/base/text.h"
#include "common/base/units.h"
#include "tools/sweep/summary.h"

namespace davsim::sweep {
namespace {

constexpr double negligible_spread = 1.01;
constexpr double negligible_hit_rate = 0.001;

bool starts_with_any(const std::string& key, std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return key.starts_with(start); });
}

std::string reason_in_source(const std::string& key, const WorkloadSummary& workload) {
    const std::string name = key.substr(key.find('.') + 1);
    if (key.starts_with(parameter_prefix)) {
        return fmt::format("the kernels take as long whatever {} is", name);
    }
    return workload.was_executed && !workload.defines_used.contains(key)
               ? fmt::format("no source uses the define {}", name)
               : fmt::format("a source has the define {}, but the kernels take as long whatever it is. A #define of "
                             "its own, without #ifndef, would replace the value",
                             name);
}

std::string reason_in_memory(const std::string& key, const Signs& signs) {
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
        return "the program's buffers do not grow with it, so vary a tile size together with it";
    }
    return "";
}

std::string reason_for(const std::string& key, const Effect& effect, const WorkloadSummary& workload) {
    const Signs& signs = workload.signs;
    if (changes_source(key)) {
        return reason_in_source(key, workload);
    }
    if (key.starts_with("host.")) {
        return effect.largest_total_spread > 1
                   ? fmt::format("it acts on the host's calls and copies, which are not in a launch's time; total_us "
                                 "changes by up to {:.2f}x",
                                 effect.largest_total_spread)
                   : "the program makes no host call that it acts on";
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
    const std::string reason = reason_in_memory(key, signs);
    return reason.empty()
               ? "the kernels do not use it, or it is hidden behind what limits them; `davsim run` names that"
               : reason;
}

} // namespace

std::string explanation_of(const Effect& effect, const Axis& axis, const WorkloadSummary& workload) {
    if (axis.steps.size() == 1) {
        return "it has only one value";
    }
    const std::string decided = effect.decides_failure ? "it decided which points failed" : "";
    if (effect.lines == 0) {
        return decided + (decided.empty() ? "" : ", and ") + "no two of its values succeeded with the other keys equal";
    }
    if (effect.largest_spread >= negligible_spread) {
        return decided.empty() ? "" : decided + ", too";
    }
    std::vector<std::string> reasons;
    for (const std::string& key : axis.keys) {
        const std::string reason = reason_for(key, effect, workload);
        reasons.push_back(axis.keys.size() > 1 ? fmt::format("for {}, {}", key, reason) : reason);
    }
    const char* change = effect.largest_spread == 1 ? "nothing" : "the time by under 1 %";
    if (effect.decides_failure) {
        return fmt::format("{}. Where they succeeded, it {}: {}", decided,
                           effect.largest_spread == 1 ? "left the time as it was" : "moved the time by under 1 %",
                           join(reasons, "; "));
    }
    return fmt::format("it changed {}{}: {}", change,
                       workload.failures.empty() ? "" : " among the points that succeeded", join(reasons, "; "));
}

} // namespace davsim::sweep
