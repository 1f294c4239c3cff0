// Converts the model's ticks and byte counts to times, rates and shares. Rates are over the time that the cores run,
// without the launch's overhead. A pipe's figures are means over the cores of one kind.
#include "model/analysis/figures.h"

#include <algorithm>

#include "common/base/names.h"
#include "common/base/units.h"
#include "model/analysis/bound.h"
#include "model/analysis/buffers.h"
#include "model/analysis/confidence.h"
#include "model/analysis/ratio.h"
#include "model/analysis/registers.h"
#include "model/analysis/simt/warps.h"
#include "model/analysis/timeline.h"
#include "model/timing/cache.h"
#include "model/timing/costs.h"

namespace davsim::analysis {
namespace {

using timing::Tick;

results::Traffic traffic_of(uint64_t bytes, double seconds, double peak_bytes_per_second) {
    const double rate = seconds > 0 ? static_cast<double>(bytes) / seconds : 0;
    return {bytes, rate, peak_bytes_per_second, std::min(1.0, rate / peak_bytes_per_second)};
}

std::optional<results::CoreFigures> core_figures(const config::Hardware& hardware, const timing::LaunchTiming& timing,
                                                 CoreKind kind, Tick (*busy_of)(const timing::PipeTiming&)) {
    uint32_t used = 0;
    Tick shortest = timing::never;
    Tick longest = 0;
    Tick running = 0;
    std::array<Tick, pipe_count> busy{};
    for (const timing::CoreTiming& core : timing.cores) {
        if (core.kind != kind) {
            continue;
        }
        ++used;
        shortest = std::min(shortest, core.running);
        longest = std::max(longest, core.running);
        running += core.running;
        for (size_t pipe = 0; pipe < pipe_count; ++pipe) {
            busy[pipe] += busy_of(core.pipes[pipe]);
        }
    }
    if (used == 0) {
        return std::nullopt;
    }
    const auto us = [&](Tick ticks) { return timing::microseconds_of(ticks, hardware.clock_hz); };
    results::CoreFigures figures{.used = used,
                                 .available = hardware.cores.count *
                                              (kind == CoreKind::Vector ? hardware.cores.vectors_per_cube : 1),
                                 .shortest_us = us(shortest),
                                 .mean_us = us(running) / used,
                                 .longest_us = us(longest),
                                 .balance = ratio_if_any(running, longest * used).value_or(1)};
    for (const timing::CoreTiming& core : timing.cores) {
        if (core.kind == kind) {
            results::CoreTime& time = figures.each.emplace_back(results::CoreTime{core.index, us(core.running)});
            std::ranges::transform(core.pipes, time.busy_us.begin(), us, busy_of);
        }
    }
    for (const Pipe pipe : pipes_of(kind, timing)) {
        const Tick ticks = busy[index_of(pipe)];
        figures.pipes.push_back({pipe, us(ticks) / used, ratio_if_any(ticks, running).value_or(0)});
    }
    return figures;
}

/// Of the time that could hide behind each core's busiest pipe, the share that does overlap.
std::optional<double> overlap_of(const timing::LaunchTiming& timing) {
    Tick hidden = 0;
    Tick could_hide = 0;
    for (const timing::CoreTiming& core : timing.cores) {
        Tick sum = 0;
        Tick busiest = 0;
        for (size_t pipe = index_of(Pipe::Scalar) + 1; pipe < pipe_count; ++pipe) {
            sum += core.pipes[pipe].busy;
            busiest = std::max(busiest, core.pipes[pipe].busy);
        }
        hidden += sum - core.any_busy;
        could_hide += sum - busiest;
    }
    return ratio_if_any(hidden, could_hide);
}

results::L2Figures l2_figures(const config::Hardware& hardware, const timing::MemoryTraffic& memory, double seconds) {
    const uint64_t read = memory.read_hit_bytes + memory.read_miss_bytes;
    const uint64_t written = memory.write_hit_bytes + memory.write_miss_bytes;
    return {traffic_of(read + written, seconds, hardware.l2.bytes_per_second),
            ratio_if_any(memory.read_hit_bytes, read), ratio_if_any(memory.write_hit_bytes, written),
            ratio_if_any(memory.read_hit_bytes + memory.write_hit_bytes, read + written)};
}

std::vector<results::PathFigures> path_figures(const config::Hardware& hardware, const Work& work,
                                               const results::LaunchFigures& figures, double seconds) {
    const std::array<uint32_t, 2> used{figures.vector_cores ? figures.vector_cores->used : 0,
                                       figures.cube_cores ? figures.cube_cores->used : 0};
    std::vector<results::PathFigures> paths;
    for (size_t from = 0; from < memory_count; ++from) {
        for (size_t to = 0; to < memory_count; ++to) {
            uint64_t bytes = 0;
            uint32_t cores = 0;
            for (size_t kind = 0; kind < used.size(); ++kind) {
                bytes += work.cores[kind].path_bytes[from][to];
                cores += work.cores[kind].path_bytes[from][to] != 0 ? used[kind] : 0;
            }
            if (bytes != 0) {
                results::PathFigures& path = paths.emplace_back();
                path.from = static_cast<Memory>(from);
                path.to = static_cast<Memory>(to);
                const double width = timing::path_bytes_per_cycle(hardware, path.from, path.to);
                path.traffic = traffic_of(bytes, seconds, cores * width * hardware.clock_hz);
            }
        }
    }
    return paths;
}

} // namespace

std::span<const Pipe> pipes_of(CoreKind kind, const timing::LaunchTiming& timing) {
    using enum Pipe;
    static constexpr std::array vector_core{Scalar, Mte2, Vector, Mte3};
    static constexpr std::array cube_core{Scalar, Mte2, Mte1, Cube, Fixpipe, Mte3};
    static constexpr std::array unified_core{Scalar, Mte2, Mte1, Cube, Fixpipe, Vector, Mte3};
    if (kind == CoreKind::Vector) {
        return vector_core;
    }
    return timing.is_unified ? std::span<const Pipe>(unified_core) : cube_core;
}

results::LaunchFigures figures_of(const config::Hardware& hardware, const isa::Launch& launch, const Work& work,
                                  const timing::LaunchTiming& timing) {
    const timing::MemoryTraffic& memory = timing.memory;
    results::LaunchFigures figures{.kernel = launch.kernel,
                                   .blocks = launch.blocks,
                                   .cores_used = static_cast<uint32_t>(timing.cores.size()),
                                   .instructions = work.instructions,
                                   .flops = work.flops,
                                   .cycles = ceil_div(timing.duration, timing::ticks_per_cycle),
                                   .overhead_us = timing::microseconds_of(timing.overhead, hardware.clock_hz)};
    const double seconds = static_cast<double>(figures.cycles) / hardware.clock_hz;
    figures.time_us = seconds * 1e6 + figures.overhead_us;
    figures.stream = launch.host_stream;
    figures.flops_per_second = seconds > 0 ? static_cast<double>(work.flops) / seconds : 0;
    const auto count_pipes = [&](Tick (*busy_of)(const timing::PipeTiming&)) {
        figures.vector_cores = core_figures(hardware, timing, CoreKind::Vector, busy_of);
        figures.cube_cores = core_figures(hardware, timing, CoreKind::Cube, busy_of);
    };
    count_pipes([](const timing::PipeTiming& pipe) { return pipe.busy; });
    figures.overlap = overlap_of(timing);
    figures.l2 = l2_figures(hardware, memory, seconds);
    figures.dram = {
        traffic_of(memory.dram_read_bytes + memory.dram_write_bytes, seconds, hardware.dram.bytes_per_second),
        memory.dram_read_bytes, memory.dram_write_bytes,
        memory.owed_write_bytes - std::min(memory.owed_write_bytes, memory.dram_write_bytes)};
    if (const uint64_t bytes = std::max(memory.host_read_bytes, memory.host_write_bytes); bytes != 0) {
        figures.host_link = traffic_of(bytes, seconds, hardware.host.bytes_per_second);
    }
    figures.paths = path_figures(hardware, work, figures, seconds);
    figures.simt = simt_figures(hardware, launch, timing.simt);
    if (figures.simt && figures.vector_cores) {
        const auto through_ports = [&](uint64_t requests, double cycles_each) {
            const double peak = figures.vector_cores->used * timing::sector_bytes / cycles_each * hardware.clock_hz;
            return traffic_of(requests * timing::sector_bytes, seconds, peak);
        };
        figures.simt->loads = through_ports(timing.simt.sent_loads, hardware.simt.load_cycles);
        figures.simt->stores = through_ports(timing.simt.sent_stores, hardware.simt.store_cycles);
    }
    figures.registers = register_figures(hardware, launch, work);
    figures.buffers = buffer_figures(hardware, launch);
    figures.timelines = timelines_of(hardware, timing);

    Bound bound = bound_of(hardware, work, timing, figures);
    figures.bound = std::move(bound.kind);
    figures.bound_reason = std::move(bound.reason);
    figures.confidence = confidence_of(hardware, figures);
    // The bound was found from real work alone. Reports also count the waits that the chip's profiler takes for work.
    count_pipes([](const timing::PipeTiming& pipe) { return pipe.busy + pipe.counted_waits; });
    return figures;
}

} // namespace davsim::analysis
