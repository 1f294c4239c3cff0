// Rules about what L2 holds.
#include <algorithm>

#include <fmt/core.h>

#include "common/base/units.h"
#include "model/analysis/advice/rule.h"
#include "model/analysis/explanation.h"

namespace davsim::analysis {
namespace {

/// A tensor whose traffic is less than this times its size counts as moved once.
constexpr double about_once = 1.1;

/// The shapes that reach global memory only in tensors for which `holds` is true.
Shapes shapes_within(const Evidence& evidence, bool bypassing, const std::function<bool(uint32_t)>& holds) {
    return evidence.shapes_where([&](uint32_t shape) {
        const std::vector<uint32_t>& allocations = evidence.use(shape).allocations;
        return !allocations.empty() && evidence.shape(shape).transfer.bypass_l2 == bypassing &&
               std::ranges::all_of(allocations, [&](uint32_t allocation) {
                   return !evidence.launch.allocations[allocation].on_host && holds(allocation);
               });
    });
}

double times_over(const Evidence& evidence, uint32_t allocation, uint64_t bytes) {
    return static_cast<double>(bytes) / static_cast<double>(evidence.launch.allocations[allocation].bytes);
}

/// What DRAM delivers again, of the tensors that go through L2.
uint64_t evicted_and_refetched_bytes(const Evidence& evidence) {
    uint64_t bytes = 0;
    for (size_t allocation = 0; allocation < evidence.timing.allocations.size(); ++allocation) {
        bytes +=
            evidence.timing.allocations[allocation].read_miss_bytes != 0 ? refetched_bytes(evidence, allocation) : 0;
    }
    return bytes;
}

/// The launch's time if global memory were as fast as the cores can use it.
double least_without_misses_us(const Evidence& evidence) {
    using enum Pipe;
    const Shapes accesses = evidence.shapes_where([&](uint32_t shape) { return evidence.use(shape).global; });
    const double waiting_us =
        evidence.critical_us(accesses, {timing::Cause::Work, timing::Cause::Latency, timing::Cause::ScalarAccess});
    return std::max({evidence.figures.time_us - waiting_us, evidence.needed_memory_floor_us(),
                     evidence.pipes_floor_us({Vector, Cube, Mte1, Mte2, Mte3, Fixpipe})});
}

std::function<std::optional<Trial>()> trial_with_bypass(const Shapes& shapes, bool bypass) {
    return [=] {
        Trial trial;
        for (const uint32_t shape : shapes) {
            trial.what_if.of(shape).bypass_l2 = bypass;
        }
        return std::optional(std::move(trial));
    };
}

} // namespace

std::optional<Proposal> refetched_tensors(const Evidence& evidence) {
    const timing::MemoryTraffic& memory = evidence.timing.memory;
    const uint64_t refetched = evicted_and_refetched_bytes(evidence);
    const Shapes loads = shapes_within(evidence, false, [&](uint32_t allocation) {
        return times_over(evidence, allocation, refetched_bytes(evidence, allocation)) > about_once - 1;
    });
    if (loads.empty() || 10 * refetched < memory.dram_read_bytes) {
        return std::nullopt;
    }
    uint64_t working_set = 0;
    for (size_t allocation = 0; allocation < evidence.timing.allocations.size(); ++allocation) {
        const timing::MemoryTraffic& traffic = evidence.timing.allocations[allocation];
        working_set +=
            traffic.read_bytes + traffic.write_bytes != 0 ? evidence.launch.allocations[allocation].bytes : 0;
    }
    const uint64_t l2_bytes = evidence.hardware.l2.size_bytes;
    return Proposal{
        .message = fmt::format(
            "L2 drops lines of {} before their next use, so DRAM delivers {} again: the kernel walks "
            "through {}, and L2 holds {}",
            evidence.tensors_of(loads), format_bytes(refetched), format_bytes(working_set), format_bytes(l2_bytes)),
        .fix = fmt::format("reorder the loops so that all cores together finish with a piece of about {} before "
                           "they start the next",
                           format_bytes(l2_bytes / 2)),
        .locations = evidence.lines_of(loads),
        .least_us = std::max(least_without_misses_us(evidence), evidence.start_us() + evidence.us(memory.l2_busy))};
}

std::optional<Proposal> streams_through_l2(const Evidence& evidence) {
    const timing::MemoryTraffic& memory = evidence.timing.memory;
    const uint64_t refetched = evicted_and_refetched_bytes(evidence);
    Shapes streams = shapes_within(evidence, false, [&](uint32_t allocation) {
        const timing::MemoryTraffic& traffic = evidence.timing.allocations[allocation];
        // An output is better left in L2, unless it pushes out what is read again.
        return traffic.read_bytes == 0
                   ? refetched != 0 && times_over(evidence, allocation, traffic.write_bytes) < about_once
                   : traffic.write_bytes == 0 && 10 * traffic.read_hit_bytes < traffic.read_miss_bytes &&
                         times_over(evidence, allocation, traffic.read_bytes) < about_once;
    });
    std::erase_if(streams, [&](uint32_t shape) { return !evidence.is_global_transfer(shape); });
    const uint64_t avoidable = refetched + memory.dram_write_bytes;
    if (streams.empty() || avoidable == 0) {
        return std::nullopt;
    }
    const double avoidable_share =
        static_cast<double>(avoidable) / static_cast<double>(evidence.figures.dram.traffic.bytes);
    const double time_us = evidence.figures.time_us;
    const std::string tensors = evidence.tensors_of(streams);
    return Proposal{
        .message =
            fmt::format("each byte of {} is used once, yet takes room in L2 and pushes out {}", tensors,
                        refetched > memory.dram_write_bytes
                            ? fmt::format("{} that must be fetched again", format_bytes(refetched))
                            : fmt::format("{} of output that must go to DRAM", format_bytes(memory.dram_write_bytes))),
        .fix = fmt::format("call SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE) on the GlobalTensor of {}, unless the "
                           "next kernel reads the same data",
                           tensors),
        .locations = evidence.lines_of(streams),
        .least_us = time_us - avoidable_share *
                                  (time_us - std::min(time_us, evidence.pipes_floor_us({Pipe::Vector, Pipe::Cube}))),
        .trial = trial_with_bypass(streams, true)};
}

std::optional<Proposal> reuse_past_l2(const Evidence& evidence) {
    const Shapes loads = shapes_within(evidence, true, [&](uint32_t allocation) {
        return times_over(evidence, allocation, evidence.timing.allocations[allocation].dram_read_bytes) > about_once;
    });
    if (loads.empty()) {
        return std::nullopt;
    }
    const std::string tensors = evidence.tensors_of(loads);
    return Proposal{
        .message =
            fmt::format("the kernel reads {} more than once but bypasses L2, so every read goes to DRAM", tensors),
        .fix = fmt::format("remove SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE) from the GlobalTensor of {}", tensors),
        .locations = in_turn({evidence.lines_deciding(Decision::L2Bypass, loads), evidence.lines_of(loads)}),
        .least_us = least_without_misses_us(evidence),
        .trial = trial_with_bypass(loads, false)};
}

} // namespace davsim::analysis
