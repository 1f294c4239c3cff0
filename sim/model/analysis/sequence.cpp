// Fusing two launches saves one start, and the trip through global memory of the tensors between them. The bound on the
// gain is a roofline: one kernel takes as long as either did without that trip, and as long as any pipe, L2 or DRAM
// needs for the work that is left of both.
#include "model/analysis/sequence.h"

#include <algorithm>
#include <functional>
#include <map>

#include <fmt/core.h>

#include "common/base/names.h"
#include "common/base/text.h"
#include "common/base/units.h"

namespace davsim::analysis {
namespace {

using results::LaunchFigures;
using results::TensorFigures;

constexpr double least_fusion_speedup = 1.03;

/// What a launch moves to and from global memory, or what fusing spares it.
struct Bytes {
    double read = 0;
    double written = 0;
    double dram = 0;
};

/// The time for which each resource is needed: a pipe of each kind of core, then L2 and DRAM.
using Needs = std::array<double, 2 * pipe_count + 2>;

/// Gives the time that is left of the launch itself.
double add_needs(const config::Hardware& hardware, const LaunchFigures& launch, const Bytes& spared, Needs& needs_us) {
    Bytes all;
    for (const TensorFigures& tensor : launch.explanation.tensors) {
        all.read += static_cast<double>(tensor.read_bytes);
        all.written += static_cast<double>(tensor.write_bytes);
    }
    const auto left = [](double part, double whole) { return whole > 0 ? 1 - part / whole : 1; };
    double spared_us = 0;
    for (const CoreKind kind : {CoreKind::Vector, CoreKind::Cube}) {
        const auto& cores = kind == CoreKind::Vector ? launch.vector_cores : launch.cube_cores;
        for (const results::PipeFigures& pipe : cores ? cores->pipes : std::vector<results::PipeFigures>{}) {
            const bool stores = pipe.pipe == Pipe::Mte3 || pipe.pipe == Pipe::Fixpipe;
            const double share = pipe.pipe == Pipe::Mte2 ? left(spared.read, all.read)
                                 : stores                ? left(spared.written, all.written)
                                                         : 1;
            spared_us += (1 - share) * pipe.busy_us;
            // The scalar units' times do not add up, since the fused kernel has one set of loops.
            needs_us[index_of(kind) * pipe_count + index_of(pipe.pipe)] +=
                pipe.pipe == Pipe::Scalar ? 0 : share * pipe.busy_us;
        }
    }
    const auto us_for = [](uint64_t bytes, double spared_bytes, double bytes_per_second) {
        return std::max(0.0, static_cast<double>(bytes) - spared_bytes) / bytes_per_second * 1e6;
    };
    needs_us[2 * pipe_count] +=
        us_for(launch.l2.traffic.bytes, spared.read + spared.written, hardware.l2.bytes_per_second);
    needs_us.back() += us_for(launch.dram.traffic.bytes, spared.dram, hardware.dram.bytes_per_second);
    return launch.time_us - spared_us;
}

/// For pairs of launches that have the same names.
struct Fusion {
    double gain_us = 0;
    uint64_t pairs = 0;
    std::vector<std::string> tensors;
    uint64_t bytes = 0;
    bool must_be_stored = false;
};

/// How many launches read each tensor, by its address. A copy by the host counts as one.
std::map<uint64_t, unsigned> readers_of(const results::Run& run, const timing::HostTimeline& timeline) {
    std::map<uint64_t, unsigned> readers;
    for (const LaunchFigures& launch : run.launches) {
        for (const TensorFigures& tensor : launch.explanation.tensors) {
            readers[tensor.address] += tensor.read_bytes != 0 ? 1 : 0;
        }
    }
    for (const timing::HostStep& step : timeline.steps()) {
        if (!step.launch_seconds && step.event.opcode == isa::HostOpcode::CopyToHost) {
            ++readers[step.event.address];
        }
    }
    return readers;
}

Fusion fusion_of(const config::Hardware& hardware, const LaunchFigures& first, const LaunchFigures& second,
                 const std::function<bool(uint64_t address)>& has_other_readers) {
    Fusion fusion{.pairs = 1};
    Bytes unwritten;
    Bytes unread;
    for (const TensorFigures& made : first.explanation.tensors) {
        const auto used = std::ranges::find(second.explanation.tensors, made.address, &TensorFigures::address);
        if (made.write_bytes == 0 || used == second.explanation.tensors.end() || used->read_bytes == 0) {
            continue;
        }
        const bool is_stored = has_other_readers(made.address);
        fusion.tensors.push_back(made.name);
        fusion.bytes += std::min(made.write_bytes, made.size_bytes);
        fusion.must_be_stored = fusion.must_be_stored || is_stored;
        unwritten.written += is_stored ? 0 : static_cast<double>(made.write_bytes);
        unread.read += static_cast<double>(used->read_bytes);
        unread.dram += static_cast<double>(used->dram_read_bytes);
    }
    unwritten.dram = std::min(unwritten.written, static_cast<double>(first.dram.write_bytes));
    Needs needs_us{};
    const double first_us = add_needs(hardware, first, unwritten, needs_us);
    const double second_us = add_needs(hardware, second, unread, needs_us);
    const double fused_us = std::max({first_us, second_us, first.overhead_us + std::ranges::max(needs_us)});
    // A longer gap is the host's other work, which fusing leaves.
    const double apart_us = first.time_us + std::min(second.gap_us, hardware.host.call_seconds * 1e6) + second.time_us;
    fusion.gain_us = fusion.tensors.empty() ? 0 : std::max(0.0, apart_us - fused_us);
    return fusion;
}

const std::string& name_of(const LaunchFigures& launch) { return launch.step.empty() ? launch.kernel : launch.step; }

} // namespace

void add_sequence_figures(results::Run& run) {
    std::vector<LaunchFigures*> by_start;
    std::ranges::transform(run.launches, std::back_inserter(by_start), [](LaunchFigures& launch) { return &launch; });
    std::ranges::stable_sort(by_start, {}, &LaunchFigures::start_us);
    const double begin_us = by_start.front()->start_us;
    double end_us = begin_us;
    run.gaps_us = 0;
    for (LaunchFigures* launch : by_start) {
        constexpr double rounding_us = 1e-3;
        launch->gap_us = launch->start_us - end_us > rounding_us ? launch->start_us - end_us : 0;
        run.gaps_us += launch->gap_us;
        end_us = std::max(end_us, launch->start_us + launch->time_us);
    }
    run.launches_us = end_us - begin_us;
    for (LaunchFigures& launch : run.launches) {
        launch.share = run.launches_us > 0 ? std::min(1.0, launch.time_us / run.launches_us) : 0;
    }
}

std::vector<results::Advice> fusion_advice(const config::Hardware& hardware, const results::Run& run,
                                           const timing::HostTimeline& timeline) {
    const std::map<uint64_t, unsigned> readers = readers_of(run, timeline);
    std::map<uint64_t, unsigned> writers;
    for (const LaunchFigures& launch : run.launches) {
        for (const TensorFigures& tensor : launch.explanation.tensors) {
            writers[tensor.address] += tensor.write_bytes != 0 ? 1 : 0;
        }
    }
    // A loop of the host's writes and reads its tensors once in each round, so only reads beyond the writes are someone
    // else's.
    const auto has_other_readers = [&](uint64_t address) { return readers.at(address) > writers.at(address); };
    std::map<std::pair<std::string, std::string>, Fusion> fusions;
    for (size_t index = 1; index < run.launches.size(); ++index) {
        const LaunchFigures& first = run.launches[index - 1];
        const LaunchFigures& second = run.launches[index];
        // A kernel that follows itself is a loop of the host's. A launch that overlaps others would save no time.
        if (name_of(first) == name_of(second) || !first.beside.empty() || !second.beside.empty()) {
            continue;
        }
        if (const Fusion fusion = fusion_of(hardware, first, second, has_other_readers); fusion.gain_us > 0) {
            if (const auto [known, is_new] = fusions.try_emplace({name_of(first), name_of(second)}, fusion); !is_new) {
                known->second.gain_us += fusion.gain_us;
                ++known->second.pairs;
            }
        }
    }
    std::vector<results::Advice> advice;
    for (const auto& [names, fusion] : fusions) {
        const double speedup = run.launches_us / (run.launches_us - fusion.gain_us);
        if (speedup >= least_fusion_speedup) {
            advice.push_back(
                {"fuse-launches",
                 fmt::format(
                     "{} writes {} ({}), which {} reads next{}. As one kernel they would save at most {} of the "
                     "launches' {}",
                     names.first, join(fusion.tensors, ", "), format_bytes(fusion.bytes), names.second,
                     fusion.pairs == 1 ? "" : fmt::format(", {} times", format_count(fusion.pairs)),
                     format_time(fusion.gain_us), format_time(run.launches_us)),
                 fmt::format("do the work of {} on each tile while it is still in the core{}", names.second,
                             fusion.must_be_stored ? ", and store what others read too" : ""),
                 speedup, true});
        }
    }
    std::ranges::stable_sort(advice, std::greater{}, &results::Advice::speedup);
    return advice;
}

} // namespace davsim::analysis
