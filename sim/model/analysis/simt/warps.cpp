// Counts the active lanes, requests and bank conflicts of each warp instruction from the trace, and sums them by shape
// and by source line. The share of time that each shape took comes from the timing model.
#include "model/analysis/simt/warps.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

#include <fmt/core.h>

#include "common/base/units.h"
#include "model/analysis/ratio.h"
#include "model/timing/cache.h"
#include "model/timing/simt/access.h"

namespace davsim::analysis {
namespace {

using isa::WarpOpcode;

/// A part of the core that works for this share of its threads' time is their limit.
constexpr double limiting_share = 0.6;

WarpUse use_of(const config::Hardware& hardware, const isa::SimtTrace& trace, const isa::WarpInstruction& instruction) {
    const isa::WarpShape& shape = trace.shapes[instruction.shape];
    WarpUse use{.instructions = uint64_t{shape.opcode != WarpOpcode::Compute} + shape.operations + shape.divisions +
                                shape.routines};
    use.lanes = use.instructions * std::popcount(instruction.lanes);
    if (isa::is_access(shape.opcode) && shape.memory == Memory::Global) {
        const std::span<const uint64_t> offsets = trace.offsets_of(instruction);
        use.global_accesses = 1;
        use.requests = timing::Coalesced(instruction.address(), offsets).sectors().size();
        use.fewest_requests = ceil_div(timing::different_addresses(offsets) * shape.lane_bytes, timing::sector_bytes);
    } else if (shape.opcode == WarpOpcode::Load || shape.opcode == WarpOpcode::Store) {
        use.shared_accesses = 1;
        use.ways =
            timing::conflict_ways(instruction.address(), trace.offsets_of(instruction), hardware.simt.shared_banks);
    }
    if (shape.opcode == WarpOpcode::Atomic) {
        use.atomic_lanes = std::popcount(instruction.lanes);
        use.atomic_addresses = timing::different_addresses(trace.offsets_of(instruction));
    }
    return use;
}

} // namespace

WarpUse& WarpUse::operator+=(const WarpUse& other) {
    instructions += other.instructions;
    lanes += other.lanes;
    global_accesses += other.global_accesses;
    requests += other.requests;
    fewest_requests += other.fewest_requests;
    shared_accesses += other.shared_accesses;
    ways += other.ways;
    atomic_lanes += other.atomic_lanes;
    atomic_addresses += other.atomic_addresses;
    time_share += other.time_share;
    return *this;
}

results::WarpFigures WarpUse::figures() const {
    return {.instructions = instructions,
            .active_lanes = ratio_if_any(lanes, instructions).value_or(0),
            .time_share = time_share,
            .requests = ratio_if_any(requests, global_accesses),
            .fewest_requests = ratio_if_any(fewest_requests, global_accesses),
            .conflict_ways = ratio_if_any(ways, shared_accesses)};
}

std::vector<double> warp_time_shares(const timing::SimtTiming& timing) {
    const timing::Tick total = std::reduce(timing.warp_time.begin(), timing.warp_time.end());
    std::vector<double> shares(timing.warp_time.size());
    std::ranges::transform(timing.warp_time, shares.begin(),
                           [&](timing::Tick ticks) { return ratio_if_any(ticks, total).value_or(0); });
    return shares;
}

std::vector<WarpUse> warp_uses(const config::Hardware& hardware, const isa::Launch& launch,
                               const timing::SimtTiming& timing) {
    const isa::SimtTrace& trace = launch.simt;
    std::vector<WarpUse> uses(trace.shapes.size());
    // Most instructions differ from the last of their shape only by whole sectors, and so have the same counts.
    std::vector<std::pair<isa::WarpInstruction, WarpUse>> latest(trace.shapes.size());
    for (const isa::ThreadBlock& block : trace.blocks) {
        for (const isa::WarpInstruction& instruction : block.instructions) {
            auto& [last, use] = latest[instruction.shape];
            if (last.lanes != instruction.lanes || last.offsets != instruction.offsets ||
                (last.address_low - instruction.address_low) % timing::sector_bytes != 0) {
                last = instruction;
                use = use_of(hardware, trace, instruction);
            }
            uses[instruction.shape] += use;
        }
    }
    const std::vector<double> shares = warp_time_shares(timing);
    for (size_t shape = 0; shape < shares.size(); ++shape) {
        uses[shape].time_share = shares[shape];
    }
    return uses;
}

std::string warp_cause(const isa::WarpShape& shape) {
    switch (shape.opcode) {
    case WarpOpcode::Load:
    case WarpOpcode::Store: return shape.memory == Memory::Global ? "thread access to GM" : "thread access to UB";
    case WarpOpcode::Atomic: return "thread atomics";
    case WarpOpcode::Barrier: return "thread barrier";
    default: return "thread arithmetic";
    }
}

std::optional<results::SimtFigures> simt_figures(const config::Hardware& hardware, const isa::Launch& launch,
                                                 const timing::SimtTiming& timing) {
    const isa::SimtTrace& trace = launch.simt;
    if (trace.blocks.empty()) {
        return std::nullopt;
    }
    const std::vector<WarpUse> uses = warp_uses(hardware, launch, timing);
    WarpUse total;
    std::map<SourceLocation, WarpUse> lines;
    for (size_t shape = 0; shape < uses.size(); ++shape) {
        total += uses[shape];
        if (const uint32_t site = trace.shapes[shape].site;
            site < launch.sites.size() && !launch.sites[site].file.empty()) {
            lines[launch.sites[site]] += uses[shape];
        }
    }
    results::SimtFigures figures{
        .thread_blocks = trace.blocks.size(),
        .block_threads = std::ranges::max_element(trace.blocks, {}, &isa::ThreadBlock::threads)->threads,
        .shared_bytes = trace.shared_bytes,
        .cache_bytes = timing::data_cache_bytes(hardware, trace),
        .cache_hit_rate = ratio_if_any(timing.cache_hits, timing.cache_hits + timing.cache_misses),
        .total = total.figures()};
    for (const auto& [source, use] : lines) {
        figures.lines.emplace_back(use.figures()).source = source;
    }
    return figures;
}

bool runs_mostly_threads(const timing::LaunchTiming& timing) {
    std::array<timing::Tick, pipe_count> busy{};
    for (const timing::CoreTiming& core : timing.cores) {
        std::ranges::transform(busy, core.pipes, busy.begin(), std::plus{}, {}, &timing::PipeTiming::busy);
    }
    busy[static_cast<size_t>(Pipe::Vector)] -= timing.simt.running;
    return timing.simt.running > std::ranges::max(busy);
}

Bound simt_bound(const timing::LaunchTiming& launch, const Bound* busy_memory) {
    const timing::SimtTiming& timing = launch.simt;
    const auto share = [&](timing::Tick busy) { return std::min(1.0, ratio_if_any(busy, timing.running).value_or(0)); };
    const double issuing = share(timing.issuing);
    const double accessing = share(timing.global_requests + timing.shared_accesses);
    if (issuing >= std::max(limiting_share, accessing)) {
        return {"compute",
                fmt::format("the warp schedulers issue instructions {} of the time", format_percent(issuing))};
    }
    if (accessing >= limiting_share) {
        return {"memory", fmt::format("the threads' load-store unit is busy {} of the time, mostly with {}",
                                      format_percent(accessing),
                                      timing.global_requests > timing.shared_accesses ? "requests for global memory"
                                                                                      : "accesses to UB")};
    }
    if (busy_memory) {
        return *busy_memory;
    }
    const timing::Tick warp_time = std::reduce(timing.warp_time.begin(), timing.warp_time.end());
    if (const double atomics = ratio_if_any(timing.atomics, warp_time).value_or(0); atomics >= limiting_share) {
        return {"latency", fmt::format("warps spend {} of their time on atomics, which take turns at each 128 B",
                                       format_percent(atomics))};
    }
    return {"latency",
            fmt::format("warps mostly wait, and too few are ready to hide it: the schedulers issue {} of the time",
                        format_percent(issuing))};
}

} // namespace davsim::analysis
