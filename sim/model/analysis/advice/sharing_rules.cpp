// Rules about bytes of global memory that one core, or many, come to again and again.
#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "common/base/names.h"
#include "common/base/units.h"
#include "model/analysis/advice/rule.h"
#include "model/analysis/advice/trace_editor.h"
#include "model/timing/memory_system.h"

namespace davsim::analysis {
namespace {

constexpr size_t least_meeting_cores = 3;

/// The address that a load reads, and its length.
using Load = std::pair<uint64_t, uint64_t>;

Load load_of(const Evidence& evidence, const isa::Instruction& instruction) {
    const isa::Region& region = *evidence.use(instruction.shape).global;
    return {instruction.addresses[region.operand] + region.offset_bytes, region.bytes()};
}

isa::Launch with_loads_once(const Evidence& evidence, const isa::Launch& launch, const Shapes& loads) {
    TraceEditor editor(launch);
    std::set<Load> held;
    editor.rewrite([&](size_t index, const isa::Instruction& instruction) {
        if (index == 0) {
            held.clear();
        }
        if (!std::ranges::binary_search(loads, instruction.shape) ||
            held.insert(load_of(evidence, instruction)).second) {
            editor.replace(index, instruction);
        }
    });
    return editor.finish();
}

} // namespace

std::optional<Proposal> repeated_loads(const Evidence& evidence) {
    const isa::Launch& launch = evidence.launch;
    const auto is_read_again = [&](uint32_t allocation) {
        const timing::MemoryTraffic& traffic = evidence.timing.allocations[allocation];
        return traffic.write_bytes == 0 && traffic.read_bytes >= 2 * traffic.dram_read_bytes;
    };
    Shapes loads = evidence.shapes_where([&](uint32_t index) {
        const ShapeUse& use = evidence.use(index);
        return evidence.is_global_transfer(index) && evidence.shape(index).transfer.to == Memory::Ub &&
               !evidence.is_library(index) && use.most_in_stream > 1 && !use.allocations.empty() &&
               std::ranges::all_of(use.allocations, is_read_again);
    });
    if (loads.empty()) {
        return std::nullopt;
    }
    std::map<uint32_t, std::set<Load>> distinct;
    std::map<uint32_t, uint64_t> counts;
    for (const isa::Instruction& instruction : evidence.longest_vector_stream().instructions) {
        if (std::ranges::binary_search(loads, instruction.shape)) {
            distinct[instruction.shape].insert(load_of(evidence, instruction));
            ++counts[instruction.shape];
        }
    }
    std::erase_if(loads,
                  [&](uint32_t shape) { return counts[shape] < 2 * std::max<size_t>(1, distinct[shape].size()); });
    uint64_t kept_bytes = 0;
    uint64_t loaded_bytes = 0;
    for (const uint32_t shape : loads) {
        kept_bytes += distinct[shape].size() * evidence.use(shape).global->bytes();
        loaded_bytes += counts[shape] * evidence.use(shape).global->bytes();
    }
    const uint64_t ub_bytes = evidence.hardware.memory_bytes[index_of(Memory::Ub)];
    const uint64_t free_bytes = ub_bytes - std::min(ub_bytes, launch.high_water_bytes[index_of(Memory::Ub)]);
    if (loads.empty() || kept_bytes > free_bytes) {
        return std::nullopt;
    }
    return Proposal{
        .message =
            fmt::format("a core loads the same {} of {} {} times, and UB has {} free", format_bytes(kept_bytes),
                        evidence.tensors_of(loads), format_count(loaded_bytes / kept_bytes), format_bytes(free_bytes)),
        .fix = "load them once, before the loop, into a buffer of their own",
        .locations = evidence.lines_of(loads),
        .least_us = std::max(evidence.needed_memory_floor_us(), evidence.pipes_floor_us({Pipe::Vector, Pipe::Cube})),
        .trial = [&evidence,
                  loads] { return std::optional(Trial{.launch = with_loads_once(evidence, evidence.launch, loads)}); },
        .add_to_trial =
            [&evidence, loads](Trial& trial) {
                trial.launch = with_loads_once(evidence, trial.launch ? *trial.launch : evidence.launch, loads);
            },
        .copies_trace = true};
}

std::optional<Proposal> shared_addresses(const Evidence& evidence) {
    // The Cube's cores share their tiles by design.
    Shapes accesses = evidence.shapes_where([&](uint32_t index) {
        const isa::TransferShape& transfer = evidence.shape(index).transfer;
        return evidence.is_global_transfer(index) && (transfer.to == Memory::Ub || transfer.from == Memory::Ub) &&
               evidence.use(index).streams_in_one_block >= least_meeting_cores;
    });
    if (accesses.empty()) {
        return std::nullopt;
    }
    const bool writes = evidence.use(evidence.most_critical(accesses)).global->writes();
    std::erase_if(accesses, [&](uint32_t shape) { return evidence.use(shape).global->writes() != writes; });
    const uint32_t worst = evidence.most_critical(accesses);
    const bool has_own_pieces =
        evidence.use(worst).steps_evenly() && 2 * evidence.use(worst).global->bytes() <= timing::request_block_bytes;
    const bool is_atomic = evidence.shape(worst).transfer.atomic != Atomic::None;
    return Proposal{
        .message = fmt::format("{} cores {} the same {} B of {} at a time, and L2 serves them one after another",
                               evidence.use(worst).streams_in_one_block, writes ? "write to" : "read",
                               timing::request_block_bytes, evidence.tensors_of(accesses)),
        .fix = is_atomic ? "add up each block's share in UB, and send it once, at the end"
               : writes  ? "give each block a run of neighbouring rows, collect their results in UB, and write them "
                           "with one copy"
               : has_own_pieces ? "load all of the block's pieces with one copy, before the loop"
                                : "let each block start at another place in the tensor and go round, or keep it in UB",
        .locations = evidence.lines_of(accesses),
        // The trial also frees other accesses, such as those to the tiling, so it counts only this far.
        .least_us = std::max(evidence.figures.time_us -
                                 evidence.critical_us(accesses, {timing::Cause::Work, timing::Cause::Latency}) -
                                 evidence.critical_us(evidence.all_shapes(), {timing::Cause::Flag}),
                             evidence.overlap_floor_us()),
        .trial = [] { return std::optional(Trial{.without_turns_at_addresses = true}); },
        .trial_is_best_case = true};
}

} // namespace davsim::analysis
