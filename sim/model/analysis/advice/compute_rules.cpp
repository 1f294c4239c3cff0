// Rules about the scalar unit, the Vector unit and the Cube.
#include <algorithm>

#include <fmt/core.h>

#include "common/base/names.h"
#include "common/base/units.h"
#include "model/analysis/advice/rule.h"
#include "model/analysis/advice/scatter_trial.h"

namespace davsim::analysis {
namespace {

using timing::Cause;

/// Fewer rounds than this in a block are set-up, such as reading the tiling, and no loop to vectorise.
constexpr uint64_t least_scalar_rounds = 64;

/// The Vector unit still has its useful work, and the data still pass through a core's paths.
double vectorised_floor_us(const Evidence& evidence) {
    return std::max({evidence.useful_floor_us(CoreKind::Vector) + evidence.round_trips_us(),
                     evidence.needed_memory_floor_us(), evidence.pipes_floor_us({Pipe::Cube, Pipe::Mte2, Pipe::Mte3})});
}

} // namespace

std::optional<Proposal> scalar_loops(const Evidence& evidence) {
    // One value for each tile, such as a row's sum, is no loop over elements.
    const uint64_t least_elements = std::max(least_scalar_rounds, 2 * evidence.most_tiles());
    const double long_code_us = evidence.us(4 * least_scalar_rounds * evidence.costs.basic_block);
    const auto walks = [&](uint32_t index) {
        return evidence.shape(index).opcode == isa::Opcode::ScalarAccess &&
               evidence.use(index).most_in_stream >= least_elements;
    };
    const Shapes loops = evidence.shapes_where([&](uint32_t index) {
        const isa::Shape& shape = evidence.shape(index);
        return std::ranges::count(evidence.launch.polling_sites, shape.site) == 0 && !evidence.is_library(index) &&
               (walks(index) || evidence.critical_us(index, {Cause::ScalarCode}) >= long_code_us);
    });
    const double loops_us = evidence.critical_us(loops, {Cause::ScalarCode, Cause::ScalarAccess, Cause::LibraryCode});
    if (loops_us == 0) {
        return std::nullopt;
    }
    Shapes accesses = loops;
    std::erase_if(accesses, std::not_fn(walks));
    if (const std::set<uint32_t> segments = scattering_segments(evidence); !accesses.empty() && !segments.empty()) {
        return Proposal{
            .message = fmt::format("the scalar unit loops over single elements for {} of the time, and updates places "
                                   "that it computes from them, which no Vector call does",
                                   evidence.share(loops_us)),
            .fix =
                "compute the places for a whole tile with Vector calls such as Muls and Cast, and leave only the "
                "update to the loop; with few places, CompareScalar and GatherMask can count each, which may gain more",
            .locations = evidence.lines_of(accesses),
            .least_us = std::max(evidence.figures.time_us - loops_us, vectorised_floor_us(evidence)),
            .trial = [&evidence, segments] { return std::optional(with_places_computed(evidence.launch, segments)); },
            .copies_trace = true};
    }
    const bool in_global = std::ranges::any_of(accesses, [&](uint32_t shape) { return evidence.use(shape).global; });
    // A loop's own waits and calls go with it, but copies to and from global memory must still be issued.
    const double copies_us = evidence.critical_us(evidence.global_transfers(), {Cause::Issue});
    const double around_us = evidence.critical_us(evidence.all_shapes(), {Cause::Issue, Cause::Dependency}) - copies_us;
    const bool dominates = loops_us > around_us && 2 * loops_us > evidence.figures.time_us - evidence.start_us();
    return Proposal{
        .message =
            fmt::format("the scalar unit {} for {} of the time",
                        accesses.empty() ? "runs plain C++" : "loops over single elements", evidence.share(loops_us)),
        .fix = accesses.empty() ? "move arithmetic that does not change out of the loop, or have the host put it in a "
                                  "table, and leave work on data to Vector calls"
               : in_global      ? "bring whole tiles into UB with DataCopy, and replace the loop with Vector calls "
                                  "such as Add, Muls, ReduceSum or Gather"
                                : "replace GetValue and SetValue with Vector calls on whole tensors, such as Add, "
                                  "Muls, ReduceSum or Gather",
        .locations = evidence.lines_of(accesses.empty() ? loops : accesses),
        .least_us =
            std::max(evidence.figures.time_us - loops_us - (dominates ? around_us : 0), vectorised_floor_us(evidence))};
}

std::optional<Proposal> short_vector_calls(const Evidence& evidence) {
    // One call for each tile is short because the tile is, and `small_tiles` sees to that. Rounds that return to the
    // same bytes depend on each other, and cannot be joined.
    const uint64_t tiles = std::max<uint64_t>(2, evidence.most_tiles());
    const Shapes calls = evidence.shapes_where([&](uint32_t shape) {
        return evidence.is_short_call(shape) && evidence.use(shape).most_in_stream >= 2 * tiles &&
               evidence.use(shape).steps_evenly();
    });
    if (calls.empty()) {
        return std::nullopt;
    }
    double fixed_us = evidence.critical_us(calls, {Cause::MaskSetup, Cause::Issue, Cause::BankConflict});
    for (const uint32_t shape : calls) {
        const double useful = timing::useful_cycles(evidence.hardware, evidence.shape(shape));
        const double held = timing::cycles_of(evidence.costs.by_shape[shape].occupancy);
        fixed_us += evidence.critical_us(shape, {Cause::Work}) * (1 - useful / held);
    }
    const Shapes barriers = evidence.shapes_where([&](uint32_t index) {
        return evidence.shape(index).opcode == isa::Opcode::Barrier && evidence.shape(index).pipe == Pipe::Vector;
    });
    fixed_us += evidence.critical_us(barriers);
    return Proposal{.message = fmt::format("a loop issues {} Vector calls of {} elements on average, and starting them "
                                           "takes {} of the time",
                                           format_count(evidence.count(calls)),
                                           format_count(evidence.mean_elements(calls)), evidence.share(fixed_us)),
                    .fix = "cover many rounds of the loop with one call: pass a larger count, or a repeat count with "
                           "strides that step from row to row",
                    .locations = evidence.lines_of(calls),
                    .least_us = std::max({evidence.figures.time_us - fixed_us, vectorised_floor_us(evidence),
                                          evidence.memory_floor_us()})};
}

std::optional<Proposal> matmul_steps(const Evidence& evidence) {
    const Shapes steps = evidence.shapes_where([&](uint32_t shape) {
        const LibraryCost cost = evidence.shape(shape).cost;
        return cost >= LibraryCost::MatmulStep && cost <= LibraryCost::MatmulStepStatic &&
               evidence.use(shape).most_in_stream > 2;
    });
    const double steps_us = evidence.critical_us(steps, {Cause::LibraryCode, Cause::ScalarCode});
    if (steps_us == 0) {
        return std::nullopt;
    }
    using enum Pipe;
    return Proposal{
        .message = fmt::format("Matmul's scalar code for each base block keeps the Cube waiting, for {} of the time",
                               evidence.share(steps_us)),
        .fix = "raise baseM, baseN or baseK so that there are fewer blocks, or fix the tiling at compile "
               "time with GetMatmulApiTiling",
        .locations = in_turn({evidence.lines_deciding(Decision::MatmulTiling), evidence.lines_of(steps)}),
        .least_us =
            std::max({evidence.figures.time_us - steps_us - evidence.critical_us(evidence.all_shapes(), {Cause::Issue}),
                      evidence.needed_memory_floor_us(), evidence.useful_floor_us(CoreKind::Cube),
                      evidence.pipes_floor_us({Vector, Fixpipe})})};
}

std::optional<Proposal> padded_fractals(const Evidence& evidence) {
    constexpr double well_filled = 0.8;
    const auto held_cycles = [&](uint32_t shape) {
        return timing::cycles_of(evidence.costs.by_shape[shape].occupancy - evidence.costs.by_shape[shape].startup);
    };
    const auto fill_of = [&](uint32_t shape) {
        return timing::useful_cycles(evidence.hardware, evidence.shape(shape)) / held_cycles(shape);
    };
    Shapes products =
        evidence.shapes_where([&](uint32_t shape) { return evidence.shape(shape).opcode == isa::Opcode::Mmad; });
    double held = 0;
    for (const uint32_t shape : products) {
        held += static_cast<double>(evidence.work.shape_counts[shape]) * held_cycles(shape);
    }
    const double fill = evidence.work.arithmetic[index_of(CoreKind::Cube)].useful_cycles / held;
    std::erase_if(products, [&](uint32_t shape) { return !(fill_of(shape) < well_filled); });
    // With one product on each core, there is nothing to combine.
    if (products.empty() || fill >= well_filled || evidence.count(products) <= evidence.figures.cube_cores->used) {
        return std::nullopt;
    }
    const isa::MmadShape& worst = evidence.shape(evidence.most_critical(products)).mmad;
    // With full fractals there are fewer products, and fewer of the loads, stores and flags around them.
    const double working_us = evidence.figures.time_us - evidence.start_us();
    return Proposal{
        .message = fmt::format(
            "the Cube multiplies whole fractals, and products such as m = {}, n = {}, k = {} fill only {} of theirs",
            worst.m, worst.n, worst.k, format_percent(fill)),
        .fix = fmt::format(
            "put several rows or small matrices into each Mmad, so that m and n are multiples of 16 and k of {}; "
            "if there are none to combine, use the Vector unit",
            8 * block_bytes / std::max(4U, bits_of(worst.type))),
        .locations = evidence.lines_of(products),
        .least_us = std::max({evidence.start_us() + working_us * fill, evidence.needed_memory_floor_us(),
                              evidence.pipes_floor_us({Pipe::Vector})})};
}

} // namespace davsim::analysis
