// Rules about the size and the layout of transfers to and from global memory.
#include <algorithm>
#include <bit>
#include <cstdlib>

#include <fmt/core.h>

#include "common/base/names.h"
#include "common/base/units.h"
#include "model/analysis/advice/merge_trial.h"
#include "model/timing/memory_system.h"

namespace davsim::analysis {
namespace {

using timing::Cause;

/// From here on a transfer's fixed costs hardly show; the vendor's manual gives the same size.
constexpr uint64_t ample_transfer_bytes = 16 * KiB;
/// With fewer rounds, filling and draining the pipeline costs what larger tiles gain.
constexpr uint64_t least_rounds = 4;

/// A copy that is this many times smaller than another in its loop is no tile, but a few values that go with one.
constexpr uint64_t least_tile_ratio = 16;

uint64_t global_bytes(const Evidence& evidence, uint32_t shape) { return evidence.use(shape).global->bytes(); }

/// With `in_runs`, those that often follow one another with no flag between them; otherwise the rest.
Shapes small_transfers(const Evidence& evidence, bool in_runs) {
    return evidence.shapes_where([&](uint32_t shape) {
        const ShapeUse& use = evidence.use(shape);
        return evidence.is_global_transfer(shape) && !evidence.is_library(shape) && use.steps_evenly() &&
               2 * global_bytes(evidence, shape) <= ample_transfer_bytes &&
               (3 * use.unsynced_steps > use.steps) == in_runs;
    });
}

std::string describe_small(const Evidence& evidence, const Shapes& transfers, uint32_t worst) {
    const uint64_t bytes = global_bytes(evidence, worst);
    const bool are_alike =
        std::ranges::all_of(transfers, [&](uint32_t shape) { return global_bytes(evidence, shape) == bytes; });
    return fmt::format("{} copies of {} {} only {} each", format_count(evidence.count(transfers)),
                       evidence.tensors_of(transfers), are_alike ? "move" : "are small: the costliest move",
                       format_bytes(bytes));
}

/// What one round of a loop needs of UB. A kernel may have set aside far more.
uint64_t tile_footprint(const Evidence& evidence, uint64_t rounds) {
    uint64_t written = 0;
    for (const uint32_t shape : evidence.all_shapes()) {
        for (const isa::Region& region : evidence.shape(shape).regions) {
            const uint64_t times = evidence.use(shape).most_in_stream / rounds;
            written += region.memory == Memory::Ub && region.writes() ? times * region.bytes() : 0;
        }
    }
    return std::max<uint64_t>(1, std::min(2 * written, evidence.launch.high_water_bytes[index_of(Memory::Ub)]));
}

/// The bytes that a shape touches in a row, and from one such run to the next.
struct Stride {
    uint64_t run = 0;
    uint64_t pitch = 0;
};

Stride stride_of(const ShapeUse& use) {
    const isa::Region region = isa::simplified(*use.global);
    const int64_t pitch = region.runs() > 1    ? region.dimensions[0].stride_bytes
                          : use.steps_evenly() ? use.usual_step
                                               : 0;
    return {region.run_bytes, static_cast<uint64_t>(std::abs(pitch))};
}

const char* stride_remedy(const Evidence& evidence, uint32_t shape) {
    if (evidence.use(shape).global->runs() == 1 && evidence.use(shape).streams_in_one_block > 1) {
        return "other blocks have the bytes between the pieces, so give each block a run of neighbouring rows, and "
               "move their pieces with one copy";
    }
    const bool skips_most = std::ranges::all_of(evidence.use(shape).allocations, [&](uint32_t allocation) {
        const timing::MemoryTraffic& traffic = evidence.timing.allocations[allocation];
        return 4 * (traffic.read_bytes + traffic.write_bytes) < evidence.launch.allocations[allocation].bytes;
    });
    if (skips_most) {
        return "the bytes between the pieces are not used, so store the pieces together, in a tensor of their own";
    }
    const isa::Shape& access = evidence.shape(shape);
    if (access.opcode == isa::Opcode::Transfer && access.transfer.from != Memory::Ub &&
        access.transfer.to != Memory::Ub) {
        return "make the Cube's tiles wider, or keep the matrix in the NZ format, whose tiles lie together";
    }
    return "the bytes between the pieces are used too, so copy whole rows and work along them, turn them in UB with "
           "Transpose or GatherMask, or transpose the tensor first";
}

} // namespace

std::optional<Proposal> runs_of_small_transfers(const Evidence& evidence) {
    Shapes transfers = small_transfers(evidence, true);
    // A copy has one stride. If its blocks need that, the next copy's must follow on at the same step.
    std::erase_if(transfers, [&](uint32_t shape) {
        const isa::Region region = isa::simplified(*evidence.use(shape).global);
        const isa::Dimension& rows = region.dimensions[0];
        return region.runs() > 1 &&
               evidence.use(shape).usual_step != rows.stride_bytes * static_cast<int64_t>(rows.count);
    });
    if (transfers.empty()) {
        return std::nullopt;
    }
    const ShapeUse& worst = evidence.use(evidence.most_critical(transfers));
    const bool adjacent = worst.usual_step == static_cast<int64_t>(worst.global->bytes());
    return Proposal{
        .message = describe_small(evidence, transfers, evidence.most_critical(transfers)) +
                   ", one after another, and each has a fixed cost",
        .fix = adjacent ? "the pieces are adjacent, so replace the loop with one DataCopy of them all; where they lie "
                          "apart in UB, make each a block of it, with a stride"
                        : "replace the loop with one DataCopy: give DataCopyParams the rows as blockCount, and the "
                          "gaps between them as srcStride and dstStride",
        .locations = evidence.lines_of(transfers),
        .least_us =
            std::max({evidence.figures.time_us - evidence.critical_us(transfers), evidence.needed_memory_floor_us(),
                      evidence.pipes_floor_us({Pipe::Vector, Pipe::Cube, Pipe::Mte2, Pipe::Mte3})}),
        .trial = [&evidence, transfers] { return with_merged_runs(evidence.launch, transfers); },
        .copies_trace = true};
}

std::optional<Proposal> small_tiles(const Evidence& evidence) {
    Shapes transfers = small_transfers(evidence, false);
    std::erase_if(transfers, [&](uint32_t shape) {
        const isa::TransferShape& transfer = evidence.shape(shape).transfer;
        // Longer pieces in place of ones that are padded in UB are another layout, and not just a larger tile.
        const isa::Region& region = *evidence.use(shape).global;
        return (transfer.from != Memory::Ub && transfer.to != Memory::Ub) ||
               (region.runs() > 1 && region.run_bytes < block_bytes) ||
               evidence.use(shape).most_in_stream < 2 * least_rounds;
    });
    if (transfers.empty() || !evidence.launch.polling_sites.empty()) {
        return std::nullopt;
    }
    // A row's one result, or its index, is no tile: it grows with the rows in a round, and says nothing of their size.
    const auto is_beside_tile = [&](uint32_t shape) {
        return std::ranges::any_of(evidence.global_transfers(), [&](uint32_t other) {
            return evidence.use(other).usual_step != 0 &&
                   2 * evidence.use(other).most_in_stream > evidence.use(shape).most_in_stream &&
                   global_bytes(evidence, other) >= least_tile_ratio * global_bytes(evidence, shape);
        });
    };
    Shapes tiles = transfers;
    std::erase_if(tiles, is_beside_tile);
    if (tiles.empty()) {
        return std::nullopt;
    }
    const uint32_t worst = *std::ranges::max_element(
        tiles, {}, [&](uint32_t shape) { return evidence.work.shape_counts[shape] * global_bytes(evidence, shape); });
    const uint64_t rounds = evidence.use(worst).most_in_stream;
    // `worst` may be a row's tail, which steps evenly where the full tiles before it do not.
    const Shapes on_line = evidence.shapes_where([&](uint32_t shape) {
        return evidence.is_global_transfer(shape) && evidence.shape(shape).site == evidence.shape(worst).site;
    });
    const uint32_t full =
        *std::ranges::max_element(on_line, {}, [&](uint32_t shape) { return global_bytes(evidence, shape); });
    // Where each tile gives a few results, its reductions stay one for each row.
    const bool keeps_rows = std::ranges::any_of(transfers, [&](uint32_t shape) {
        return evidence.use(shape).global->writes() && is_beside_tile(shape) &&
               evidence.count({shape}) >= evidence.count(on_line);
    });
    uint64_t tile_bytes = global_bytes(evidence, full);
    bool handles_rows = false; // Reductions, scalar accesses and library calls may not simply grow with the tile
    for (const uint32_t index :
         evidence.shapes_where([&](uint32_t shape) { return evidence.use(shape).most_in_stream >= rounds; })) {
        const isa::Shape& shape = evidence.shape(index);
        tile_bytes = std::max(tile_bytes, evidence.is_global_transfer(index) && evidence.use(index).usual_step != 0
                                              ? global_bytes(evidence, index)
                                              : 0);
        handles_rows = handles_rows || shape.opcode == isa::Opcode::ScalarAccess || evidence.is_library(index) ||
                       (shape.opcode == isa::Opcode::Vector && evidence.use(index).most_in_stream >= 2 * rounds);
    }
    const uint64_t room = evidence.hardware.memory_bytes[index_of(Memory::Ub)] / tile_footprint(evidence, rounds);
    const auto factor = static_cast<uint32_t>(
        std::bit_floor(std::min({ample_transfer_bytes / tile_bytes, rounds / least_rounds, room})));
    if (factor < 2) {
        return std::nullopt;
    }
    const Shapes all = evidence.all_shapes();
    double fixed_us =
        evidence.critical_us(evidence.global_transfers(), {Cause::Work}) +
        evidence.critical_us(all, {Cause::Issue, Cause::Latency, Cause::Flag, Cause::MaskSetup, Cause::Dependency});
    for (const uint32_t shape : all) {
        const timing::Cost& cost = evidence.costs.by_shape[shape];
        fixed_us += cost.startup == 0 ? 0 : evidence.critical_us(shape, {Cause::Work}) * cost.startup / cost.occupancy;
    }
    return Proposal{.message = describe_small(evidence, tiles, full) +
                               ", and every tile pays again for latency, flags and start-up",
                    .fix = fmt::format(
                        "make the tile {} times as large{}, so that such a copy moves {}, and enlarge the buffers in "
                        "InitBuffer to match",
                        factor, keeps_rows ? " by taking several rows in each round" : "",
                        format_bytes(factor * global_bytes(evidence, full))),
                    .locations = in_turn({{evidence.source_of(worst)}, evidence.lines_of(tiles)}),
                    .least_us = std::max({evidence.figures.time_us - fixed_us, evidence.needed_memory_floor_us(),
                                          evidence.pipes_floor_us({Pipe::Cube, Pipe::Mte2, Pipe::Mte3})}),
                    .trial = [&evidence, transfers, factor,
                              keeps_rows] { return with_larger_tiles(evidence.launch, transfers, factor, keeps_rows); },
                    .copies_trace = true,
                    .trial_is_best_case = handles_rows,
                    .tiles = TileChange::Larger};
}

std::optional<Proposal> misaligned_transfers(const Evidence& evidence) {
    const auto needless_share = [&](uint32_t shape) {
        return 1 - static_cast<double>(evidence.use(shape).aligned_requests) /
                       static_cast<double>(evidence.use(shape).requests);
    };
    const Shapes transfers = evidence.shapes_where(
        [&](uint32_t shape) { return evidence.is_global_transfer(shape) && needless_share(shape) > 0.05; });
    if (transfers.empty()) {
        return std::nullopt;
    }
    double needless_us = 0;
    for (const uint32_t shape : transfers) {
        needless_us += needless_share(shape) * evidence.critical_us(shape, {Cause::Work, Cause::Latency});
    }
    const uint32_t worst = evidence.most_critical(transfers);
    const ShapeUse& use = evidence.use(worst);
    const uint32_t alignment = alignment_for(use.global->run_bytes);
    const auto pitch = static_cast<uint64_t>(
        std::abs(use.global->runs() > 1 ? use.global->dimensions[0].stride_bytes : use.usual_step));
    return Proposal{
        .message = fmt::format(
            "copies of {} start off a {} B boundary in global memory, and so need {:.1f} times the requests",
            evidence.tensors_of(transfers), use.starts_within_block ? block_bytes : alignment,
            1 / (1 - needless_share(worst))),
        .fix =
            pitch % alignment != 0
                ? fmt::format("start each row or tile on a multiple of {} B: they are {} B apart, so pad them to {} B",
                              alignment, pitch, round_up<uint64_t>(pitch, alignment))
                : fmt::format("make the offset of the first row or tile, in each block, a multiple of {} B", alignment),
        .locations = evidence.lines_of(transfers),
        .least_us = std::max({evidence.figures.time_us - needless_us, evidence.needed_memory_floor_us(),
                              evidence.pipes_floor_us({Pipe::Vector, Pipe::Cube})}),
        .trial = [&evidence, transfers] {
            Trial trial;
            for (const uint32_t shape : transfers) {
                trial.what_if.of(shape).burst_alignment = alignment_for(evidence.use(shape).global->run_bytes);
            }
            return std::optional(std::move(trial));
        }};
}

std::optional<Proposal> strided_access(const Evidence& evidence) {
    const Shapes accesses = evidence.shapes_where([&](uint32_t index) {
        const isa::Shape& shape = evidence.shape(index);
        if (!evidence.use(index).global) {
            return false;
        }
        const auto [run, pitch] = stride_of(evidence.use(index));
        if (shape.opcode == isa::Opcode::ScalarAccess) {
            return pitch >= evidence.hardware.scalar.cache_line_bytes && evidence.use(index).most_in_stream >= 64;
        }
        // The Cube's tiles are bound by L0, and rows of one sector are usual there.
        const bool in_ub = shape.transfer.from == Memory::Ub || shape.transfer.to == Memory::Ub;
        return pitch >= 2 * run && run < timing::sector_bytes + (in_ub ? 1 : 0) &&
               evidence.use(index).most_in_stream * evidence.use(index).global->runs() >= 64;
    });
    if (accesses.empty()) {
        return std::nullopt;
    }
    const uint32_t slowest = evidence.most_critical(accesses);
    const Stride worst = stride_of(evidence.use(slowest));
    const double strided_us = evidence.critical_us(accesses);
    // Pieces shorter than a block are padded in UB, and the Vector unit must pack them again or work on the padding.
    const uint64_t padded_bits = evidence.use(slowest).global->runs() * block_bytes * 8;
    const Shapes packing = evidence.shapes_where([&](uint32_t index) {
        using enum isa::VectorCost;
        const isa::Shape& shape = evidence.shape(index);
        return worst.run < block_bytes && shape.opcode == isa::Opcode::Vector &&
               (shape.vector.cost == Gather || shape.vector.cost == GatherMask || shape.vector.cost == ReduceBlock ||
                uint64_t{shape.vector.elements} * bits_of(shape.vector.type) == padded_bits);
    });
    double packing_us = 0;
    for (const uint32_t index : packing) {
        packing_us += evidence.us(evidence.use(index).most_in_stream * evidence.costs.by_shape[index].occupancy);
    }
    const double kept_share = static_cast<double>(worst.run) / timing::request_block_bytes;
    return Proposal{
        .message =
            fmt::format("the kernel touches {} in pieces of {} that lie {} apart, each a request of its own where "
                        "one could carry {} B: {} of the time",
                        evidence.tensors_of(accesses), format_bytes(worst.run), format_bytes(worst.pitch),
                        timing::request_block_bytes, evidence.share(strided_us)),
        .fix = stride_remedy(evidence, slowest),
        .locations = evidence.lines_of(accesses),
        .least_us =
            std::max({evidence.figures.time_us - strided_us * (1 - kept_share) - evidence.critical_us(packing),
                      evidence.start_us() + evidence.round_trips_us(), evidence.needed_memory_floor_us(),
                      evidence.pipes_floor_us({Pipe::Cube}),
                      evidence.pipes_floor_us({Pipe::Vector}) - std::max(packing_us, evidence.critical_us(packing))})};
}

} // namespace davsim::analysis
