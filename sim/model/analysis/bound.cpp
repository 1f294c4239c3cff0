// Names a launch's limit by a list of rules, of which the first that holds wins. A launch that spends over half of its
// time starting is bound by latency. One that uses the host link more than any memory or unit is bound by that. One
// that mostly runs threads has the rules of simt/warps.cpp. Otherwise the limit is an arithmetic unit or a level of
// memory that is saturated, or failing that a unit, a level or a copy engine that is dominant. If nothing is, the pipes
// mostly wait, and the limit is latency.
#include "model/analysis/bound.h"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "common/base/names.h"
#include "common/base/units.h"
#include "model/analysis/simt/warps.h"

namespace davsim::analysis {
namespace {

/// A unit that works for this share of the time is the limit, whatever else is busy.
constexpr double saturated = 0.8;
/// The busiest unit is the limit if it works for this share of the time; below that, waiting is.
constexpr double dominant = 0.6;

struct BusyPipe {
    CoreKind core = CoreKind::Vector;
    results::PipeFigures figures;
    uint32_t cores = 0;
};

bool computes(Pipe pipe) { return pipe == Pipe::Vector || pipe == Pipe::Cube; }

template <typename Filter>
BusyPipe busiest_pipe(const results::LaunchFigures& figures, Filter wanted) {
    BusyPipe busiest;
    for (const CoreKind kind : {CoreKind::Vector, CoreKind::Cube}) {
        const auto& cores = kind == CoreKind::Vector ? figures.vector_cores : figures.cube_cores;
        if (!cores) {
            continue;
        }
        for (const results::PipeFigures& pipe : cores->pipes) {
            if (wanted(pipe.pipe) && pipe.busy_us > busiest.figures.busy_us) {
                busiest = {kind, pipe, cores->used};
            }
        }
    }
    return busiest;
}

std::string how_busy(const BusyPipe& pipe) {
    return fmt::format("{} is busy {} of the time", unit_name(pipe.figures.pipe),
                       format_percent(pipe.figures.utilization));
}

Bound compute_bound(const BusyPipe& pipe, const timing::LaunchTiming& timing) {
    std::string reason = how_busy(pipe);
    double conflicts = 0;
    double busy = 0;
    for (const timing::CoreTiming& core : timing.cores) {
        conflicts += timing::cycles_of(core.bank_conflicts);
        busy += timing::cycles_of(core.pipes[index_of(Pipe::Vector)].busy);
    }
    if (pipe.figures.pipe == Pipe::Vector && conflicts > 0.1 * busy) {
        reason += fmt::format(", and loses {} of that to bank conflicts in UB", format_percent(conflicts / busy));
    }
    return {"compute", reason};
}

Bound transfer_bound(const config::Hardware& hardware, const Work& work, const BusyPipe& pipe) {
    const PipeWork& moved = work.cores[index_of(pipe.core)].pipes[index_of(pipe.figures.pipe)];
    const double of_peak = moved.cycles_at_peak / (pipe.figures.busy_us * 1e-6 * hardware.clock_hz * pipe.cores);
    const std::string busy = how_busy(pipe);
    // A third of a path's width is about what large transfers from DRAM reach on one core.
    if (of_peak >= 0.3) {
        return {"memory", fmt::format("{}, moving data at {} of its path's peak", busy, format_percent(of_peak))};
    }
    return {"latency",
            fmt::format("{}, but mostly waits: its transfers of {} on average reach {} of its path's peak", busy,
                        format_bytes(moved.bytes / std::max<uint64_t>(1, moved.transfers)), format_percent(of_peak))};
}

Bound find_bound(const config::Hardware& hardware, const Work& work, const timing::LaunchTiming& timing,
                 const results::LaunchFigures& figures) {
    const double start_us = figures.overhead_us + timing::microseconds_of(timing.startup, hardware.clock_hz);
    if (timing.duration == 0 || start_us > figures.time_us / 2) {
        return {"latency", fmt::format("the kernel is so short that starting it takes {} of the time{}",
                                       format_percent(start_us < figures.time_us ? start_us / figures.time_us : 1),
                                       2 * timing.cold_fetching > timing.startup + timing.overhead
                                           ? ", mostly to fetch its code; --warmup 1 times a later launch"
                                           : "")};
    }
    if (figures.host_link &&
        figures.host_link->utilization > std::max({figures.dram.traffic.utilization, figures.l2.traffic.utilization,
                                                   busiest_pipe(figures, [](Pipe pipe) {
                                                       return computes(pipe) || pipe == Pipe::Scalar;
                                                   }).figures.utilization})) {
        return {"host link",
                fmt::format("the kernel reaches {} of the host's memory, at {} of the link's peak",
                            format_bytes(figures.host_link->bytes), format_percent(figures.host_link->utilization))};
    }
    const auto share = [&](timing::Tick busy) {
        return std::min(1.0, static_cast<double>(busy) / static_cast<double>(timing.duration));
    };
    const bool dram_leads = timing.memory.dram_busy >= timing.memory.l2_busy;
    const double level_share = share(dram_leads ? timing.memory.dram_busy : timing.memory.l2_busy);
    Bound level_bound{"memory",
                      fmt::format("{} is busy {} of the time, moving {}", dram_leads ? "DRAM" : "L2",
                                  format_percent(level_share),
                                  format_bytes(dram_leads ? figures.dram.traffic.bytes : figures.l2.traffic.bytes))};

    const BusyPipe arithmetic = busiest_pipe(figures, computes);
    if (runs_mostly_threads(timing)) {
        return level_share >= saturated ? level_bound
                                        : simt_bound(timing, level_share >= dominant ? &level_bound : nullptr);
    }
    if (arithmetic.figures.utilization >= std::max(saturated, level_share)) {
        return compute_bound(arithmetic, timing);
    }
    if (level_share >= saturated) {
        return level_bound;
    }
    const BusyPipe busiest = busiest_pipe(figures, [](Pipe) { return true; });
    const Pipe pipe = busiest.figures.pipe;
    const std::string utilization = format_percent(busiest.figures.utilization);
    if (busiest.figures.utilization >= dominant && computes(pipe)) {
        return compute_bound(busiest, timing);
    }
    if (busiest.figures.utilization >= dominant && pipe == Pipe::Scalar) {
        return {"scalar",
                fmt::format("the scalar unit is busy {} of the time, with C++ and library calls", utilization)};
    }
    if (level_share >= dominant) {
        return level_bound;
    }
    if (busiest.figures.utilization >= dominant) {
        return transfer_bound(hardware, work, busiest);
    }
    return {"latency", fmt::format("the pipes mostly wait: the busiest, {}, works only {} of the time", unit_name(pipe),
                                   utilization)};
}

} // namespace

std::string unit_name(Pipe pipe) {
    switch (pipe) {
    case Pipe::Scalar: return "the scalar unit";
    case Pipe::Vector: return "the Vector unit";
    case Pipe::Cube: return "the Cube";
    case Pipe::Fixpipe: return "FixPipe";
    default: return std::string(name_of(pipe));
    }
}

Bound bound_of(const config::Hardware& hardware, const Work& work, const timing::LaunchTiming& timing,
               const results::LaunchFigures& figures) {
    Bound bound = find_bound(hardware, work, timing, figures);
    bound.reason.front() = static_cast<char>(std::toupper(bound.reason.front()));
    bound.reason += '.';
    return bound;
}

} // namespace davsim::analysis
