// Rules about pipes that take turns where they could overlap.
#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include <fmt/core.h>

#include "common/base/names.h"
#include "common/base/units.h"
#include "model/analysis/advice/barrier_trial.h"
#include "model/analysis/advice/prefetch_trial.h"
#include "model/analysis/bound.h"

namespace davsim::analysis {
namespace {

using BytesByMemory = std::array<uint64_t, memory_count>;

/// The sets and waits that say when one buffer is free again.
struct Release {
    Shapes shapes;
    Shapes waits;
    uint64_t waits_in_stream = 0;
    bool is_critical = false;
};

bool is_flag(const isa::Shape& shape) {
    return shape.opcode == isa::Opcode::SetFlag || shape.opcode == isa::Opcode::WaitFlag;
}

/// Groups the flags into releases, and keeps those that are waited for more than once. `group_of` gives nothing for a
/// flag to leave out.
std::map<size_t, Release> releases_by(const Evidence& evidence,
                                      const std::function<std::optional<size_t>(const isa::FlagShape&)>& group_of) {
    std::map<size_t, Release> releases;
    for (const uint32_t index : evidence.all_shapes()) {
        const isa::Shape& shape = evidence.shape(index);
        const std::optional<size_t> group = is_flag(shape) ? group_of(shape.flag) : std::nullopt;
        if (!group) {
            continue;
        }
        Release& release = releases[*group];
        release.shapes.push_back(index);
        if (shape.opcode == isa::Opcode::WaitFlag) {
            release.waits.push_back(index);
            release.waits_in_stream += evidence.use(index).most_in_stream;
            release.is_critical = release.is_critical || evidence.is_critical_wait(index);
        }
    }
    std::erase_if(releases, [](const auto& entry) { return entry.second.waits_in_stream < 2; });
    return releases;
}

/// The memory that `flag.from` has finished reading.
Memory released_memory(const isa::FlagShape& flag) {
    switch (flag.from) {
    case Pipe::Mte1: return Memory::L1;
    case Pipe::Cube: return Memory::L0A;
    case Pipe::Fixpipe: return Memory::L0C;
    default: return Memory::Ub;
    }
}

/// Says so if the second buffers do not fit. Smaller tiles cost something, so the trial is then a best case.
void check_room(const Evidence& evidence, const BytesByMemory& extra, Proposal& proposal) {
    for (size_t memory = 0; memory < memory_count; ++memory) {
        const uint64_t needed = evidence.launch.high_water_bytes[memory] + extra[memory];
        if (const uint64_t size = evidence.hardware.memory_bytes[memory]; extra[memory] != 0 && needed > size) {
            proposal.fix += fmt::format("; that would take {} of {}, which has {}, so halve the tile too",
                                        format_bytes(needed), name_of(static_cast<Memory>(memory)), format_bytes(size));
            proposal.trial_is_best_case = true;
            proposal.tiles = TileChange::Smaller;
            return;
        }
    }
}

/// Each wait is for the round before the last.
timing::WhatIf with_second_buffers(const std::map<size_t, Release>& releases) {
    timing::WhatIf what_if;
    for (const auto& [group, release] : releases) {
        const uint16_t extra = what_if.add_flag(true);
        for (const uint32_t shape : release.shapes) {
            what_if.of(shape).extra_flag = extra;
        }
    }
    return what_if;
}

/// Empty unless the critical path passes through one of the releases.
std::optional<Proposal> second_buffers(const Evidence& evidence, const std::map<size_t, Release>& releases) {
    Shapes waits;
    for (const auto& [group, release] : releases) {
        waits.insert(waits.end(), release.waits.begin(), release.waits.end());
    }
    if (std::ranges::none_of(releases, [](const auto& entry) { return entry.second.is_critical; })) {
        return std::nullopt;
    }
    const uint32_t worst = std::ranges::max(waits, {}, [&](uint32_t shape) {
        return std::pair(evidence.is_critical_wait(shape), evidence.seen(shape).waited);
    });
    const isa::FlagShape& flag = evidence.shape(worst).flag;
    return Proposal{
        .message = fmt::format(
            "the pipes take turns: with one buffer, {} cannot start the next tile until {} is done with the last",
            unit_name(flag.to), unit_name(flag.from)),
        .locations = evidence.lines_of(waits),
        .least_us = evidence.overlap_floor_us(),
        .trial = [releases] { return std::optional(Trial{.what_if = with_second_buffers(releases)}); }};
}

/// The index of the one buffer of the flag's queue. Empty if the queue has several, or is not known.
std::optional<size_t> only_buffer(const isa::Launch& launch, const isa::FlagShape& flag) {
    const auto in_queue = [&](const isa::Buffer& buffer) {
        return buffer.queue == flag.queue && (buffer.memory == Memory::Ub) == (released_memory(flag) == Memory::Ub);
    };
    const auto first = std::ranges::find_if(launch.buffers, in_queue);
    // Blocks with tiles of another size have entries of their own.
    const auto is_alike = [&](const isa::Buffer& other) { return in_queue(other) && other.bytes == first->bytes; };
    if (first == launch.buffers.end() || std::ranges::count_if(launch.buffers, is_alike) != 1) {
        return std::nullopt;
    }
    return first - launch.buffers.begin();
}

/// The user's own barriers, if one of them holds up the critical path. A kernel that polls or has threads gets none:
/// it relies on order that the regions of instructions do not show.
Shapes costly_barriers(const Evidence& evidence) {
    const Shapes barriers = evidence.shapes_where([&](uint32_t index) {
        const isa::Shape& shape = evidence.shape(index);
        return shape.opcode == isa::Opcode::Barrier && shape.pipe != Pipe::Vector && !evidence.is_library(index);
    });
    const bool costs_time =
        std::ranges::any_of(barriers, [&](uint32_t shape) { return evidence.is_critical_wait(shape); });
    const isa::Launch& launch = evidence.launch;
    return costs_time && launch.polling_sites.empty() && launch.simt.blocks.empty() ? barriers : Shapes{};
}

} // namespace

std::optional<Proposal> single_buffered_queues(const Evidence& evidence) {
    const isa::Launch& launch = evidence.launch;
    const auto releases = releases_by(evidence, [&](const isa::FlagShape& flag) {
        return flag.releases_buffer ? only_buffer(launch, flag) : std::nullopt;
    });
    std::optional<Proposal> proposal = second_buffers(evidence, releases);
    if (!proposal) {
        return std::nullopt;
    }
    BytesByMemory extra{};
    proposal->locations.clear();
    for (const auto& [index, release] : releases) {
        const isa::Buffer& buffer = launch.buffers[index];
        extra[index_of(buffer.memory)] += buffer.bytes;
        if (const SourceLocation line = evidence.source_at(buffer.site);
            !line.file.empty() && std::ranges::count(proposal->locations, line) == 0) {
            proposal->locations.push_back(line);
        }
    }
    proposal->fix =
        fmt::format("give {} two buffers: InitBuffer(queue, 2, bytes)",
                    releases.size() == 1 ? "this queue" : fmt::format("each of these {} queues", releases.size()));
    check_room(evidence, extra, *proposal);
    return proposal;
}

std::optional<Proposal> single_buffered_flags(const Evidence& evidence) {
    // A line that waits for two ids in turn has two buffers already, and the library's flags are not the user's.
    std::map<std::tuple<uint32_t, Pipe, Pipe>, std::set<size_t>> flags_by_line;
    std::set<size_t> left_out;
    for (const uint32_t index : evidence.all_shapes()) {
        const isa::Shape& shape = evidence.shape(index);
        if (!is_flag(shape) || shape.flag.queue != 0) {
            continue;
        }
        std::set<size_t>& flags = flags_by_line[{shape.site, shape.flag.from, shape.flag.to}];
        flags.insert(shape.flag.index());
        if (flags.size() > 1 || evidence.is_library(index)) {
            left_out.insert(flags.begin(), flags.end());
        }
    }
    // From a store to a load, a flag may also guard data that pass through global memory.
    const bool reads_own_output =
        std::ranges::any_of(evidence.timing.allocations, [](const timing::MemoryTraffic& traffic) {
            return traffic.read_bytes != 0 && traffic.write_bytes != 0;
        });
    const auto releases = releases_by(evidence, [&](const isa::FlagShape& flag) {
        const bool may_guard_data =
            reads_own_output && flag.to == Pipe::Mte2 && (flag.from == Pipe::Mte3 || flag.from == Pipe::Fixpipe);
        const bool frees =
            flag.queue == 0 && flows_back(flag.from, flag.to) && !may_guard_data && !left_out.contains(flag.index());
        return frees ? std::optional(flag.index()) : std::nullopt;
    });
    std::optional<Proposal> proposal = second_buffers(evidence, releases);
    if (!proposal) {
        return std::nullopt;
    }
    BytesByMemory extra{};
    for (const auto& [flag, release] : releases) {
        const Memory memory = released_memory(evidence.shape(release.shapes.front()).flag);
        for (const Memory doubled : {memory, memory == Memory::L0A ? Memory::L0B : memory}) {
            extra[index_of(doubled)] = evidence.launch.high_water_bytes[index_of(doubled)];
        }
    }
    proposal->fix = "keep two copies of the buffers that these flags guard, each with an event id of its own, and use "
                    "them in turn; a TQue with two buffers does that for you";
    check_room(evidence, extra, *proposal);
    return proposal;
}

std::optional<Proposal> single_buffers_between_barriers(const Evidence& evidence) {
    const Shapes barriers = costly_barriers(evidence);
    const Shapes releases = evidence.shapes_where([&](uint32_t index) {
        const isa::Shape& shape = evidence.shape(index);
        return is_flag(shape) && flows_back(shape.flag.from, shape.flag.to);
    });
    const auto in_loop = [&](uint32_t shape) { return evidence.use(shape).most_in_stream > 1; };
    if (!releases.empty() || std::ranges::none_of(barriers, in_loop) ||
        std::ranges::none_of(evidence.global_transfers(), in_loop)) {
        return std::nullopt;
    }
    Proposal proposal{
        .message = "the pipes take turns: every tile goes through the same buffers, with barriers between its steps",
        .fix = "pass the tiles through TQues with two buffers each, whose EnQue and DeQue replace the barriers",
        .locations = evidence.lines_of(barriers),
        .least_us = evidence.overlap_floor_us(),
        .trial = [&evidence, barriers] { return without_barriers(evidence.launch, barriers, true); },
        .copies_trace = true};
    check_room(evidence, evidence.launch.high_water_bytes, proposal);
    return proposal;
}

std::optional<Proposal> shallow_matmul(const Evidence& evidence) {
    using enum Pipe;
    const Shapes waits = evidence.shapes_where([&](uint32_t index) {
        const isa::Shape& shape = evidence.shape(index);
        return shape.opcode == isa::Opcode::WaitFlag && shape.flag.from == Mte1 && shape.flag.to == Mte2 &&
               evidence.is_library(index) && evidence.is_critical_wait(index);
    });
    // Where loads run far enough ahead, neither their latency nor MTE1 is on the path.
    const Shapes loads = evidence.shapes_where([&](uint32_t shape) { return evidence.shape(shape).pipe == Mte2; });
    const Shapes reads = evidence.shapes_where([&](uint32_t shape) { return evidence.shape(shape).pipe == Mte1; });
    const double turns_us = evidence.critical_us(loads, {timing::Cause::Latency}) + evidence.critical_us(reads);
    if (waits.empty() || turns_us < 0.15 * evidence.figures.time_us) {
        return std::nullopt;
    }
    return Proposal{.message = "Matmul keeps so few base blocks in L1 that MTE2 and MTE1 take turns",
                    .fix = "use CFG_MDL, and a tiling whose depthA1 and depthB1 are twice stepKa and stepKb, with "
                           "base blocks as large as L0 allows",
                    .locations = in_turn({evidence.lines_deciding(Decision::MatmulTiling), evidence.lines_of(waits)}),
                    .least_us = std::max({evidence.needed_memory_floor_us(), evidence.useful_floor_us(CoreKind::Cube),
                                          evidence.pipes_floor_us({Vector, Fixpipe})})};
}

std::optional<Proposal> late_loads(const Evidence& evidence) {
    const Shapes waits = evidence.shapes_where([&](uint32_t index) {
        const isa::Shape& shape = evidence.shape(index);
        return shape.pipe == Pipe::Scalar &&
               (shape.opcode == isa::Opcode::WaitFlag || shape.opcode == isa::Opcode::Depend) &&
               evidence.is_critical_wait(index) && evidence.use(index).most_in_stream > 1;
    });
    const Shapes loads = evidence.shapes_where([&](uint32_t index) {
        return evidence.is_global_transfer(index) && evidence.shape(index).transfer.to == Memory::Ub &&
               evidence.use(index).most_in_stream > 1 && evidence.use(index).steps_evenly();
    });
    if (waits.empty() || loads.empty() || !evidence.launch.polling_sites.empty()) {
        return std::nullopt;
    }
    // The first load has nothing to hide behind, and MTE2 cannot gain more than it idles.
    const auto rounds = static_cast<double>(evidence.use(evidence.most_critical(loads)).most_in_stream);
    timing::Tick unissued = 0;
    double load_us = 0;
    for (const timing::CoreTiming& core : evidence.timing.cores) {
        if (core.kind == CoreKind::Vector || evidence.timing.is_unified) {
            unissued = std::max(unissued, core.pipes[index_of(Pipe::Mte2)].idle[index_of(timing::Stall::NotIssued)]);
            load_us = std::max(load_us, evidence.us(core.pipes[index_of(Pipe::Mte2)].busy) / rounds);
        }
    }
    const double exposed_us = evidence.critical_us(loads) - load_us;
    const double time_us = evidence.figures.time_us;
    if (evidence.us(unissued - std::min(unissued, evidence.timing.startup)) < 0.1 * time_us ||
        exposed_us < 0.1 * time_us) {
        return std::nullopt;
    }
    const isa::Launch& launch = evidence.launch;
    BytesByMemory extra{};
    const auto releases = releases_by(evidence, [&](const isa::FlagShape& flag) -> std::optional<size_t> {
        if (flag.to != Pipe::Mte2 || released_memory(flag) != Memory::Ub || !flows_back(flag.from, flag.to)) {
            return std::nullopt;
        }
        // The groups of the user's own flags are numbered after the buffers.
        return flag.queue == 0 ? launch.buffers.size() + flag.index() : only_buffer(launch, flag);
    });
    for (const auto& [index, release] : releases) {
        extra[index_of(Memory::Ub)] += index < launch.buffers.size() ? launch.buffers[index].bytes : 0;
    }
    Proposal proposal{
        .message =
            fmt::format("the scalar unit waits for a result in each round, and only then asks for the next tile, so "
                        "loads take {} of the time",
                        evidence.share(exposed_us)),
        .fix = fmt::format("load {} a round ahead: issue the next tile's DataCopy before the work on this one, into a "
                           "TQue of depth 2 with two buffers",
                           evidence.tensors_of(loads)),
        .locations = in_turn({evidence.lines_of(loads), {evidence.source_of(evidence.most_critical(waits))}}),
        .least_us =
            std::max(time_us - exposed_us -
                         evidence.critical_us(evidence.all_shapes(), {timing::Cause::Issue, timing::Cause::Flag}),
                     evidence.overlap_floor_us()),
        .trial =
            [&launch, loads, releases] {
                return std::optional(Trial{with_second_buffers(releases), with_early_loads(launch, loads)});
            },
        .copies_trace = true};
    check_room(evidence, extra, proposal);
    return proposal;
}

std::optional<Proposal> wide_barriers(const Evidence& evidence) {
    const Shapes barriers = costly_barriers(evidence);
    if (barriers.empty()) {
        return std::nullopt;
    }
    const uint32_t worst = std::ranges::max(barriers, {}, [&](uint32_t shape) { return evidence.seen(shape).waited; });
    const Pipe pipe = evidence.shape(worst).pipe;
    const std::string times = format_count(evidence.count(barriers));
    return Proposal{
        .message =
            pipe == Pipe::Scalar
                ? fmt::format("PipeBarrier<PIPE_ALL> stops every pipe {} times, also those that share no data", times)
                : fmt::format("PipeBarrier<PIPE_{}> empties the pipe {} times, where its work could overlap",
                              name_of(pipe), times),
        .fix = pipe == Pipe::Scalar
                   ? "remove it, and order only the pipes that share a buffer: with a queue's EnQue and DeQue, or "
                     "SetFlag and WaitFlag"
                   : "remove it: instructions of one pipe need a barrier only if they touch the same bytes",
        .locations = evidence.lines_of(barriers),
        .least_us = evidence.overlap_floor_us(),
        .trial = [&evidence, barriers] { return without_barriers(evidence.launch, barriers, false); },
        .copies_trace = true};
}

} // namespace davsim::analysis
