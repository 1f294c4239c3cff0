// Rules about how work is shared among the cores. Each fix is another split of the work, so each gives a bound.
// A seat is what one block occupies: one core, or in a mixed kernel a Cube core with its Vector cores.
#include <algorithm>
#include <map>
#include <numeric>

#include <fmt/core.h>

#include "common/base/names.h"
#include "common/base/units.h"
#include "model/analysis/advice/rule.h"

namespace davsim::analysis {
namespace {

/// Below this, blocks differ only by their ragged ends.
constexpr double least_imbalance = 1.03;
/// The least share of the cores' queueing for code that costs time. The rest may hide behind work that they have
/// issued.
constexpr double exposed_share_of_queue = 0.7;
/// A smaller gain is lost again if tiles must be split for it.
constexpr double least_speedup_by_splitting = 1.2;

/// The kind of core of which each block takes one.
CoreKind seat_kind(const Evidence& evidence) {
    return evidence.launch.kind == KernelKind::VectorOnly ? CoreKind::Vector : CoreKind::Cube;
}

/// How long each seat works: without the start of its blocks, and without waiting for other seats.
std::vector<double> working_us_by_seat(const Evidence& evidence) {
    const unsigned width = isa::streams_per_block(evidence.launch.kind);
    std::vector<double> seats(evidence.timing.cores.size() / width);
    for (size_t id = 0; id < evidence.timing.cores.size(); ++id) {
        const timing::CoreTiming& core = evidence.timing.cores[id];
        const auto& stalls = core.pipes[index_of(Pipe::Scalar)].stalls;
        // Within a mixed block, most such waits are for the block's own cores.
        const timing::Tick waits = width == 1 ? stalls[index_of(timing::Stall::OtherCore)] : 0;
        const timing::Tick working =
            core.running - stalls[index_of(timing::Stall::BlockStart)] - stalls[index_of(timing::Stall::Fetch)] - waits;
        seats[id / width] = std::max(seats[id / width], evidence.us(working));
    }
    return seats;
}

double mean_of(const std::vector<double>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// What every block does once, however small its share: it sets the library up, and reads its tiling.
double set_up_us(const Evidence& evidence) {
    using enum timing::Cause;
    constexpr uint64_t most_set_up_steps = 8;
    const Shapes once =
        evidence.shapes_where([&](uint32_t shape) { return evidence.use(shape).most_in_stream <= most_set_up_steps; });
    return evidence.critical_us(once, {LibraryCode, ScalarAccess, OtherCore});
}

/// The part of a launch's start that grows with its cores: they start one by one, and queue for each piece of code.
double start_of_seats_us(const Evidence& evidence, uint32_t seats) {
    const config::Hardware& hardware = evidence.hardware;
    const double fills = static_cast<double>(evidence.timing.cold_fills) / evidence.cores(seat_kind(evidence))->used;
    const double starting = std::min(seats, hardware.launch.dispatch_blocks);
    // A core is started while those before it queue.
    const double queue_seconds = starting * hardware.instruction_cache.cold_gap_seconds;
    const double miss_seconds = hardware.instruction_cache.cold_miss_seconds;
    const double queued_seconds = exposed_share_of_queue * std::max(0.0, queue_seconds - miss_seconds);
    return 1e6 * std::max(starting * hardware.launch.per_core_seconds, fills * (miss_seconds + queued_seconds));
}

/// What is left of the busiest core's work if tiles only change hands. A tile is one store of the line that stores
/// most.
double share_with_whole_tiles(const Evidence& evidence, size_t seats) {
    std::map<uint32_t, uint64_t> stored_bytes; // By site
    for (const uint32_t shape : evidence.global_transfers()) {
        const isa::Region& region = *evidence.use(shape).global;
        stored_bytes[evidence.shape(shape).site] +=
            region.writes() ? evidence.work.shape_counts[shape] * region.bytes() : 0;
    }
    if (stored_bytes.empty()) {
        return 0;
    }
    const uint32_t site =
        std::ranges::max_element(stored_bytes, {}, [](const auto& entry) { return entry.second; })->first;
    uint64_t tiles = 0;
    uint64_t most_tiles = 1;
    for (const isa::Stream& stream : evidence.launch.streams) {
        const uint64_t own = std::ranges::count_if(stream.instructions, [&](const isa::Instruction& one) {
            return evidence.shape(one.shape).site == site && evidence.is_global_transfer(one.shape) &&
                   evidence.use(one.shape).global->writes();
        });
        tiles += own;
        most_tiles = std::max(most_tiles, own);
    }
    return static_cast<double>(ceil_div<uint64_t>(tiles, seats)) / static_cast<double>(most_tiles);
}

/// The mean time of a core's busiest pipe, for the kind of core where that is longer.
double mean_busiest_us(const Evidence& evidence) {
    std::array<double, 2> means{};
    for (const timing::CoreTiming& core : evidence.timing.cores) {
        const timing::Tick busiest = std::ranges::max(core.pipes, {}, &timing::PipeTiming::busy).busy;
        means[index_of(core.kind)] += evidence.us(busiest) / evidence.cores(core.kind)->used;
    }
    return std::ranges::max(means);
}

} // namespace

std::optional<Proposal> idle_cores(const Evidence& evidence) {
    const CoreKind kind = seat_kind(evidence);
    const uint32_t used = evidence.cores(kind)->used;
    const uint32_t available = evidence.cores_on_chip(kind);
    const double working_us = mean_of(working_us_by_seat(evidence));
    const double fixed_us = std::min(working_us, evidence.round_trips_us() + set_up_us(evidence));
    const auto time_with = [&](uint32_t seats) {
        const double working_share_us = (working_us - fixed_us) * used / seats;
        return evidence.start_us() + start_of_seats_us(evidence, seats) - start_of_seats_us(evidence, used) + fixed_us +
               std::max(working_share_us, evidence.memory_floor_us() - evidence.start_us());
    };
    uint32_t best = used;
    for (uint32_t seats = used + 1; seats <= available; ++seats) {
        best = time_with(seats) < time_with(best) ? seats : best;
    }
    // What an even share of the present cores would gain is left to `uneven_blocks`.
    if (time_with(used) < least_imbalance * time_with(best)) {
        return std::nullopt;
    }
    const bool memory_limits =
        evidence.memory_floor_us() > evidence.start_us() + (working_us - fixed_us) * used / available;
    const char* why_not_all = best == available ? ""
                              : memory_limits   ? "; more would only wait for memory"
                                                : "; more take longer to start than they save";
    return Proposal{
        .message = fmt::format("the launch uses {} of the {} {}", used, available,
                               evidence.timing.is_unified ? "AI Cores" : fmt::format("{} cores", name_of(kind))),
        .fix = fmt::format(
            "launch {}{} blocks, and give each its share of the work by GetBlockIdx(), in tiles as large as now{}",
            best == available ? "" : "about ", best, why_not_all),
        .locations = evidence.lines_deciding(Decision::Blocks),
        .least_us = std::max(time_with(best), evidence.figures.time_us * used / best)};
}

std::optional<Proposal> short_blocks(const Evidence& evidence) {
    constexpr double least_share = 0.1;
    const uint32_t seats = evidence.cores(seat_kind(evidence))->used;
    const double start_us = evidence.us(evidence.costs.block_start);
    const uint32_t full_rounds = evidence.launch.blocks / seats;
    const double restarts_us = start_us * (full_rounds - 1);
    if (restarts_us < least_share * evidence.figures.time_us) {
        return std::nullopt;
    }
    // Larger blocks of threads also hide more of their waits.
    const timing::SimtTiming& simt = evidence.timing.simt;
    const bool has_threads = simt.running != 0;
    const double floor_us =
        has_threads ? evidence.start_us() +
                          evidence.us(std::max(simt.issuing, simt.global_requests + simt.shared_accesses)) / seats
                    : evidence.pipes_floor_us({Pipe::Vector, Pipe::Cube, Pipe::Mte2, Pipe::Mte3});
    return Proposal{
        .message = fmt::format("{} blocks take turns on {} cores, which idle for {} before each: {} of the time",
                               format_count(evidence.launch.blocks), seats, format_time(start_us),
                               evidence.share(restarts_us)),
        .fix = fmt::format("launch {} blocks{}", seats,
                           has_threads
                               ? " of 1024 threads or more, and let each thread loop in steps of gridDim.x * blockDim.x"
                               : ", and let each loop over its pieces from GetBlockIdx() in steps of GetBlockNum()"),
        .locations = evidence.lines_deciding(Decision::Blocks),
        .least_us = std::max(evidence.memory_floor_us(), floor_us)};
}

std::optional<Proposal> uneven_blocks(const Evidence& evidence) {
    const isa::Launch& launch = evidence.launch;
    const std::vector<double> seats = working_us_by_seat(evidence);
    std::vector<double> blocks(launch.blocks);
    for (size_t stream = 0; stream < launch.streams.size(); ++stream) {
        blocks[stream / isa::streams_per_block(launch.kind)] += evidence.us(evidence.survey.stream_costs[stream]);
    }
    // Cores with equal work also end at different times, by chance in DRAM, and no split mends that.
    const auto largest = std::ranges::max_element(blocks);
    const bool blocks_differ = *largest > least_imbalance * mean_of(blocks);
    const size_t in_last_round = launch.blocks % seats.size();
    const double longest_us = std::ranges::max(seats);
    if ((!blocks_differ && in_last_round == 0) || longest_us < least_imbalance * mean_of(seats)) {
        return std::nullopt;
    }

    // Fewer blocks also fill and drain the pipes less often.
    double even_us = launch.blocks > seats.size() ? mean_busiest_us(evidence) : mean_of(seats);
    // Each part of a split tile pays the tile's fixed costs, and on the Cube loads one operand whole.
    const bool splits_tiles =
        evidence.figures.time_us > least_speedup_by_splitting * (evidence.figures.time_us - longest_us + even_us);
    if (!splits_tiles && launch.blocks == seats.size()) {
        even_us = std::max(even_us, longest_us * share_with_whole_tiles(evidence, seats.size()));
    }
    const auto empty = std::ranges::count_if(blocks, [&](double work) { return work < *largest / 50; });
    const std::string cause = empty != 0 ? fmt::format("{} of the {} blocks have next to no work", empty, launch.blocks)
                              : blocks_differ ? fmt::format("block {} has the most work", largest - blocks.begin())
                                              : fmt::format("the last round of the {} blocks fills only {} of {} cores",
                                                            launch.blocks, in_last_round, seats.size());
    return Proposal{
        .message = fmt::format("{}: the busiest core works for {}, and the average one for {}", cause,
                               format_time(longest_us), format_time(mean_of(seats))),
        .fix = blocks_differ ? fmt::format("give every block an equal share{}",
                                           splits_tiles ? ", and where whole rows or tiles do not divide evenly, split "
                                                          "those that are left over among all blocks"
                                                        : " of the rows or tiles")
                             : fmt::format("launch {} blocks, or a multiple of that, with equal shares", seats.size()),
        .locations = in_turn({blocks_differ ? evidence.lines_deciding(Decision::Share) : std::vector<SourceLocation>{},
                              evidence.lines_deciding(Decision::Blocks)}),
        .least_us = std::max(evidence.figures.time_us - longest_us + even_us, evidence.memory_floor_us())};
}

} // namespace davsim::analysis
