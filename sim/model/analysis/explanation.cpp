// Works out four views of a launch from its counts. Stalls give the reasons for each pipe's idle time. The roofline
// sets the FLOPS that were reached against the lowest of the arithmetic peak and each memory's bandwidth times the
// operations for each byte. Grades compare a figure with fixed marks. A launch is at the hardware's limit if work that
// cannot be avoided keeps one resource busy for nearly all of its time.
#include "model/analysis/explanation.h"

#include <algorithm>

#include <fmt/core.h>

#include "common/base/names.h"
#include "common/base/units.h"
#include "model/analysis/critical_path.h"
#include "model/analysis/energy.h"
#include "model/analysis/figures.h"
#include "model/analysis/ratio.h"

namespace davsim::analysis {
namespace {

using timing::Stall;

/// A unit that does needed work for this share of the time is the launch's limit.
constexpr double limit_share = 0.9;

constexpr std::array<const char*, timing::stall_count> stall_names{"block start",
                                                                   "a full queue",
                                                                   "not yet issued",
                                                                   "flag",
                                                                   "barrier or end of block",
                                                                   "another core",
                                                                   "scalar wait",
                                                                   "unit flag",
                                                                   "Vector start-up",
                                                                   "shared scalar unit",
                                                                   "instruction fetch",
                                                                   "UB in use"};

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

results::PipeStalls stalls_of(const TimedLaunch& timed, CoreKind kind, Pipe pipe) {
    timing::PipeTiming sum;
    timing::Tick unexplained = 0;
    for (const timing::CoreTiming& core : timed.timing.cores) {
        if (core.kind != kind) {
            continue;
        }
        const timing::PipeTiming& own = core.pipes[index_of(pipe)];
        unexplained += core.running - own.busy - own.counted_waits;
        for (size_t reason = 0; reason < timing::stall_count; ++reason) {
            sum.idle[reason] += own.idle[reason];
            unexplained -= own.idle[reason];
        }
        for (size_t setter = 0; setter < pipe_count; ++setter) {
            sum.idle_for_flags[setter] += own.idle_for_flags[setter];
        }
    }
    std::vector<results::CauseTime> reasons;
    const auto add = [&](std::string reason, timing::Tick ticks) {
        reasons.push_back({std::move(reason), timed.us(ticks) / timed.cores(kind)->used});
    };
    for (size_t reason = 0; reason < timing::stall_count; ++reason) {
        add(stall_names[reason], reason == index_of(Stall::Flag) ? 0 : sum.idle[reason]);
    }
    for (size_t setter = 0; setter < pipe_count; ++setter) {
        add(stall_name(Stall::Flag, static_cast<Pipe>(setter)), sum.idle_for_flags[setter]);
    }
    add("no work left", unexplained);
    return {kind, pipe, ranked(std::move(reasons), timed.cores(kind)->mean_us)};
}

std::optional<results::Roofline> roofline_of(const TimedLaunch& timed) {
    const auto& arithmetic = timed.work.arithmetic;
    const auto kind =
        static_cast<CoreKind>(std::ranges::max_element(arithmetic, {}, &Arithmetic::flops) - arithmetic.begin());
    const Arithmetic& most = arithmetic[index_of(kind)];
    const results::LaunchFigures& figures = timed.figures;
    if (most.flops == 0 || figures.cycles == 0) {
        return std::nullopt;
    }
    const double clock_hz = timed.hardware.clock_hz;
    const double reached = ratio(most.flops, figures.cycles) * clock_hz;
    const double peak = ratio(most.flops, most.cycles_at_peak) * clock_hz * timed.cores_on_chip(kind);
    double lowest = peak;
    const auto roof_of = [&](const char* name, const results::Traffic& traffic) {
        results::Roof roof{name, traffic.peak_bytes_per_second, ratio_if_any(most.flops, traffic.bytes)};
        if (roof.flops_per_byte) {
            const double height = std::min(peak, *roof.flops_per_byte * roof.bytes_per_second);
            roof.share = ratio(reached, height);
            lowest = std::min(lowest, height);
        }
        return roof;
    };
    results::Roofline roofline{kind == CoreKind::Cube ? Pipe::Cube : Pipe::Vector, reached, peak,
                               roof_of("DRAM", figures.dram.traffic), roof_of("L2", figures.l2.traffic)};
    if (figures.host_link) {
        roofline.host_link = roof_of("host link", *figures.host_link);
    }
    roofline.share = ratio(reached, lowest);
    return roofline;
}

std::vector<results::TensorFigures> tensors_of(const TimedLaunch& timed) {
    std::vector<results::TensorFigures> tensors;
    for (size_t index = 0; index < timed.timing.allocations.size(); ++index) {
        const timing::MemoryTraffic& traffic = timed.timing.allocations[index];
        if (traffic.read_bytes + traffic.write_bytes != 0) {
            tensors.push_back(
                {tensor_name(timed.launch, index), timed.launch.allocations[index].bytes, traffic.read_bytes,
                 traffic.write_bytes, traffic.dram_read_bytes,
                 ratio_if_any(traffic.read_hit_bytes, traffic.read_hit_bytes + traffic.read_miss_bytes),
                 ratio_if_any(traffic.write_hit_bytes, traffic.write_hit_bytes + traffic.write_miss_bytes),
                 traffic_energy_j(timed.hardware, traffic), timed.launch.allocations[index].address});
        }
    }
    return tensors;
}

/// How much of the whole chip's time on a unit does needed work.
struct Use {
    CoreKind kind = CoreKind::Vector;
    double cycles = 0; ///< On each core, were they shared evenly
};

Use busiest_arithmetic(const TimedLaunch& timed) {
    Use busiest;
    for (const CoreKind kind : {CoreKind::Vector, CoreKind::Cube}) {
        const double cycles = timed.work.arithmetic[index_of(kind)].useful_cycles / timed.cores_on_chip(kind);
        busiest = cycles > busiest.cycles ? Use{kind, cycles} : busiest;
    }
    return busiest;
}

results::Grade graded(const char* figure, double value, double excellent_above, double poor_below) {
    return {figure, value, value > excellent_above ? "excellent" : value < poor_below ? "needs work" : "fair"};
}

/// A hit rate is graded only where the kernel reads its data often enough to earn a good one, or fetches them again.
bool hit_rate_matters(const TimedLaunch& timed) {
    uint64_t size = 0;
    uint64_t refetched = 0;
    for (size_t index = 0; index < timed.timing.allocations.size(); ++index) {
        size += std::min(timed.timing.allocations[index].read_bytes, timed.launch.allocations[index].bytes);
        refetched += refetched_bytes(timed, index);
    }
    return timed.figures.l2.read_hit_rate && size != 0 &&
           (timed.timing.memory.read_bytes > 10 * size || refetched > size / 2);
}

std::vector<results::Grade> grades_of(const TimedLaunch& timed) {
    const results::LaunchFigures& figures = timed.figures;
    const double compute = ratio(busiest_arithmetic(timed).cycles, figures.cycles);
    const double bandwidth = figures.bound == "host link"
                                 ? figures.host_link->utilization
                                 : std::max(figures.dram.traffic.utilization, figures.l2.traffic.utilization);
    const bool waits = figures.bound == "latency";
    if (waits && figures.time_us < 2 * (figures.overhead_us + timed.us(timed.timing.startup))) {
        return {};
    }
    if (figures.bound == "compute" || figures.bound == "scalar" || (waits && compute > bandwidth)) {
        return {graded("compute utilisation", compute, 0.8, 0.5)};
    }
    std::vector grades{graded("bandwidth use", bandwidth, 0.7, 0.5)};
    if (hit_rate_matters(timed)) {
        grades.push_back(graded("L2 hit rate", *figures.l2.read_hit_rate, 0.9, 0.7));
    }
    return grades;
}

std::string limit_of(const TimedLaunch& timed) {
    const config::Hardware& hardware = timed.hardware;
    const timing::MemoryTraffic& memory = timed.timing.memory;
    const double start_us = timed.us(timed.timing.startup);
    const double working_us = timed.us(timed.timing.duration) - start_us;
    if (working_us < timed.figures.overhead_us + start_us) {
        return {};
    }
    const auto share_of = [&](uint64_t bytes, double bytes_per_second) {
        return std::min(1.0, ratio(bytes, bytes_per_second) * 1e6 / working_us);
    };

    const Use arithmetic = busiest_arithmetic(timed);
    if (const double share = timed.us_of_cycles(arithmetic.cycles) / working_us; share >= limit_share) {
        return fmt::format("The {} do useful work {} of the time: only less arithmetic, or a narrower type, is faster.",
                           arithmetic.kind == CoreKind::Cube ? "Cubes" : "Vector units", format_percent(share));
    }
    // Output that fits in L2 need not reach DRAM during the launch.
    const uint64_t spilled = memory.write_bytes - std::min(memory.write_bytes, hardware.l2.size_bytes);
    const uint64_t needed = first_read_bytes(timed) + std::min(spilled, memory.dram_write_bytes);
    if (const double share = share_of(needed, hardware.dram.bytes_per_second * hardware.dram.efficiency);
        share >= limit_share) {
        return fmt::format(
            "DRAM moves each byte once, at {} of the rate that it can sustain: only less data is faster.",
            format_percent(share));
    }
    if (const double share =
            share_of(std::min(memory.read_bytes, memory.read_hit_bytes) +
                         std::min(memory.write_bytes, memory.write_hit_bytes + memory.write_miss_bytes),
                     hardware.l2.bytes_per_second);
        share >= limit_share) {
        return fmt::format("L2 runs at {} of its peak: only less data, or more reuse within each core, is faster.",
                           format_percent(share));
    }
    return {};
}

} // namespace

uint64_t first_read_bytes(const TimedLaunch& timed) {
    uint64_t bytes = 0;
    for (size_t index = 0; index < timed.timing.allocations.size(); ++index) {
        const timing::MemoryTraffic& traffic = timed.timing.allocations[index];
        bytes += std::min({traffic.read_bytes, traffic.dram_read_bytes, timed.launch.allocations[index].bytes});
    }
    return bytes;
}

std::string stall_name(Stall reason, Pipe setter) {
    return reason == Stall::Flag ? fmt::format("flag from {}", name_of(setter)) : stall_names.at(index_of(reason));
}

std::string tensor_name(const isa::Launch& launch, size_t allocation) {
    const std::string& name = launch.allocations[allocation].name;
    return name.empty() ? fmt::format("allocation {}", allocation + 1) : name;
}

uint64_t refetched_bytes(const TimedLaunch& timed, size_t allocation) {
    const uint64_t fetched = timed.timing.allocations[allocation].dram_read_bytes;
    return fetched -
           std::min(fetched, round_up(timed.launch.allocations[allocation].bytes, timed.hardware.l2.line_bytes));
}

results::Explanation explanation_of(const TimedLaunch& timed) {
    results::Explanation explanation{.roofline = roofline_of(timed),
                                     .tensors = tensors_of(timed),
                                     .grades = grades_of(timed),
                                     .at_limit = limit_of(timed)};
    for (const CoreKind kind : {CoreKind::Cube, CoreKind::Vector}) {
        for (const Pipe pipe : timed.cores(kind) ? pipes_of(kind, timed.timing) : std::span<const Pipe>{}) {
            explanation.stalls.push_back(stalls_of(timed, kind, pipe));
        }
    }
    return explanation;
}

} // namespace davsim::analysis
