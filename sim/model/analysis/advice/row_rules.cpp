// Rules about what kernels on rows do for each row: reduce it, read the result, and start many short calls.
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "common/base/units.h"
#include "model/analysis/advice/rule.h"
#include "model/analysis/advice/trace_editor.h"

namespace davsim::analysis {
namespace {

using isa::Opcode;
using isa::VectorCost;
using timing::Cause;

/// A shorter tensor takes longer to fold than to reduce.
constexpr uint32_t least_folded_repeats = 16;

bool reduces_repeats(const isa::Shape& shape) {
    return shape.opcode == Opcode::Vector && shape.vector.cost == VectorCost::ReduceRepeat;
}

/// By site: a call there reduces a whole tensor, in stages or to one value at once, and computes nothing else.
std::vector<bool> whole_reductions(const Evidence& evidence) {
    std::vector<unsigned> stages(evidence.survey.library_sites.size());
    std::vector<bool> computes(stages.size());
    for (const uint32_t index : evidence.all_shapes()) {
        if (const isa::Shape& shape = evidence.shape(index); shape.opcode == Opcode::Vector) {
            const bool reduces = shape.vector.cost == VectorCost::ReduceRepeat;
            const bool gives_one_value =
                shape.vector.repeats > 1 && std::ranges::all_of(shape.regions, [&](const isa::Region& region) {
                    return !region.writes() || 8 * region.bytes() <= bits_of(shape.vector.type);
                });
            stages[shape.site] += reduces ? (evidence.is_library(index) || gives_one_value ? 2 : 1) : 0;
            computes[shape.site] = computes[shape.site] || (!reduces && shape.vector.flops_per_element != 0);
        }
    }
    std::vector<bool> whole(stages.size());
    for (size_t site = 0; site < whole.size(); ++site) {
        whole[site] = stages[site] > 1 && !computes[site];
    }
    return whole;
}

/// The reductions that give a value for each repeat, where a second of the same kind reduces those values to one.
std::set<uint32_t> first_stages(const Evidence& evidence) {
    const auto kind_of = [&](uint32_t shape) {
        const std::string& name = evidence.shape(shape).name;
        return name.substr(std::min(name.size(), name.rfind("Reduce")));
    };
    std::set<uint32_t> stages;
    std::map<uint32_t, isa::ByteRange> results; // The latest, by shape
    for (const isa::Instruction& instruction : evidence.longest_vector_stream().instructions) {
        const isa::Shape& shape = evidence.shape(instruction.shape);
        if (!reduces_repeats(shape)) {
            continue;
        }
        const bool gives_one_value = shape.vector.repeats == 1 || shape.vector.operands[1].repeat_stride == 0;
        for (const isa::Region& region : shape.regions) {
            const isa::ByteRange span = isa::span_of(region, instruction.addresses[region.operand]);
            if (region.writes()) {
                results[instruction.shape] = span;
                continue;
            }
            for (const auto& [first, bytes] : results) {
                if (gives_one_value && bytes.overlaps(span) && kind_of(first) == kind_of(instruction.shape)) {
                    stages.insert(first);
                }
            }
        }
    }
    return stages;
}

/// Each reduction first adds the upper half of its source to the lower, until that is short.
Trial with_folds(const isa::Launch& launch, const Shapes& reductions) {
    TraceEditor editor(launch);
    struct Stages {
        std::vector<std::pair<uint32_t, uint64_t>> folds; ///< A shape, and where its upper half starts
        uint32_t rest = 0;
    };
    std::map<uint32_t, Stages> stages;
    for (const uint32_t index : reductions) {
        isa::Shape rest = launch.shapes[index];
        while (rest.vector.repeats >= least_folded_repeats) {
            rest.vector.repeats = ceil_div(rest.vector.repeats, 2U);
            rest.vector.elements /= 2;
            isa::Shape fold = rest;
            fold.vector.cost = VectorCost::Add;
            fold.vector.counted = true;
            fold.vector.operands.fill({.block_mask = 0xFF});
            stages[index].folds.emplace_back(editor.add_shape(fold), uint64_t{rest.vector.repeats} * repeat_bytes);
        }
        stages[index].rest = editor.add_shape(rest);
    }
    editor.rewrite([&](size_t index, isa::Instruction instruction) {
        if (const auto found = stages.find(instruction.shape); found != stages.end()) {
            const uint64_t source = instruction.addresses[1];
            for (const auto& [fold, half_bytes] : found->second.folds) {
                editor.insert(
                    {fold, std::exchange(instruction.preamble, {.calls = 1}), {source, source, source + half_bytes}});
            }
            instruction.shape = found->second.rest;
        }
        editor.replace(index, instruction);
    });
    return {.launch = editor.finish()};
}

/// The scalar unit's wait for the Vector unit, or the flag that ends such a wait.
bool holds_scalar_unit(const isa::Launch& launch, const isa::Instruction& instruction) {
    const isa::Shape& shape = launch.shapes[instruction.shape];
    if (shape.opcode == Opcode::Depend) {
        const isa::Instruction& awaited =
            launch.streams[instruction.addresses[0]].instructions[instruction.addresses[1]];
        return launch.shapes[awaited.shape].pipe == Pipe::Vector;
    }
    return (shape.opcode == Opcode::SetFlag || shape.opcode == Opcode::WaitFlag) && shape.flag.from == Pipe::Vector &&
           shape.flag.to == Pipe::Scalar;
}

bool reads_ub(const isa::Shape& shape) {
    return shape.opcode == Opcode::ScalarAccess && shape.regions[0].memory == Memory::Ub && !shape.regions[0].writes();
}

/// Each read becomes a short Vector call, and the waits that stood right before it go.
Trial with_results_in_ub(const isa::Launch& launch, const Shapes& reads) {
    TraceEditor editor(launch);
    isa::Shape spread;
    spread.opcode = Opcode::Vector;
    spread.pipe = Pipe::Vector;
    spread.vector = {.cost = VectorCost::Move, .type = DataType::F32, .repeats = 1, .elements = 1};
    const uint32_t short_call = editor.add_shape(spread);
    for (const isa::Stream& stream : launch.streams) {
        const std::vector<isa::Instruction>& instructions = stream.instructions;
        std::vector<bool> goes(instructions.size());
        std::set<size_t> unawaited; // Flags whose wait goes
        bool read_follows = false;
        for (size_t index = instructions.size(); index-- != 0;) {
            const isa::Shape& shape = launch.shapes[instructions[index].shape];
            read_follows =
                shape.regions.empty() ? read_follows : std::ranges::binary_search(reads, instructions[index].shape);
            goes[index] = shape.opcode == Opcode::SetFlag
                              ? unawaited.erase(shape.flag.index()) != 0
                              : read_follows && holds_scalar_unit(launch, instructions[index]);
            if (goes[index] && shape.opcode == Opcode::WaitFlag) {
                unawaited.insert(shape.flag.index());
            }
        }
        editor.begin_stream();
        for (size_t index = 0; index < instructions.size(); ++index) {
            const isa::Instruction& instruction = instructions[index];
            const bool is_read = std::ranges::binary_search(reads, instruction.shape);
            editor.replace(index, is_read       ? isa::Instruction{short_call, instruction.preamble}
                                  : goes[index] ? editor.scalar_work(instruction.preamble)
                                                : instruction);
        }
    }
    return {.launch = editor.finish()};
}

} // namespace

std::optional<Proposal> long_reductions(const Evidence& evidence) {
    const std::vector<bool> is_whole = whole_reductions(evidence);
    Shapes reductions = evidence.shapes_where([&](uint32_t index) {
        return reduces_repeats(evidence.shape(index)) &&
               evidence.shape(index).vector.repeats >= 2 * least_folded_repeats;
    });
    const std::set<uint32_t> staged = reductions.empty() ? std::set<uint32_t>{} : first_stages(evidence);
    std::erase_if(reductions, [&](uint32_t index) {
        return !is_whole[evidence.shape(index).site] && (evidence.is_library(index) || !staged.contains(index));
    });
    if (reductions.empty()) {
        return std::nullopt;
    }
    const isa::VectorShape& worst = evidence.shape(evidence.most_critical(reductions)).vector;
    const double reducing_us = evidence.critical_us(reductions, {Cause::Work});
    return Proposal{
        .message = fmt::format("a reduction takes {:g} cycles for each repeat where an Add takes one, and those of {} "
                               "elements take {} of the time",
                               evidence.hardware.vector.repeat.reduce, format_count(worst.elements),
                               evidence.share(reducing_us)),
        .fix =
            fmt::format("fold first: with Add, Max or Min, combine the tensor's upper half into its lower half until "
                        "fewer than {} elements are left, and reduce those",
                        least_folded_repeats * repeat_bytes * 8 / bits_of(worst.type)),
        .locations = evidence.lines_of(reductions),
        .least_us = std::max(evidence.figures.time_us - reducing_us, evidence.memory_floor_us()),
        .trial = [&evidence, reductions] { return std::optional(with_folds(evidence.launch, reductions)); },
        .copies_trace = true};
}

std::optional<Proposal> scalar_reads(const Evidence& evidence) {
    const isa::Launch& launch = evidence.launch;
    const std::vector<bool> is_whole = whole_reductions(evidence);
    const auto is_own = [&](uint32_t index) {
        return !evidence.is_library(index) || is_whole[evidence.shape(index).site];
    };
    const Shapes reads = evidence.shapes_where([&](uint32_t index) {
        return reads_ub(evidence.shape(index)) && is_own(index) && evidence.use(index).most_in_stream > 1;
    });
    // Only what the Vector unit has computed can stay in UB.
    const Shapes waits = evidence.shapes_where([&](uint32_t index) {
        const isa::Shape& shape = evidence.shape(index);
        const bool is_flag = shape.opcode == Opcode::WaitFlag && shape.flag.from == Pipe::Vector;
        return shape.pipe == Pipe::Scalar && (is_flag || shape.opcode == Opcode::Depend) &&
               evidence.is_critical_wait(index) && is_own(index);
    });
    const bool library_waits = std::ranges::any_of(evidence.all_shapes(), [&](uint32_t index) {
        const isa::Shape& shape = evidence.shape(index);
        return shape.opcode == Opcode::WaitFlag && shape.flag.from == Pipe::Vector && shape.flag.to == Pipe::Scalar &&
               !is_own(index);
    });
    // Many reads for each wait are a loop over elements, which `scalar_loops` sees to.
    if (reads.empty() || waits.empty() || library_waits || !launch.polling_sites.empty() ||
        evidence.use(evidence.most_critical(reads)).most_in_stream >
            4 * evidence.use(evidence.most_critical(waits)).most_in_stream) {
        return std::nullopt;
    }
    return Proposal{.message = fmt::format(
                        "the scalar unit reads a result of the Vector unit {} times, and until it has each one it "
                        "issues nothing, so the pipes run dry",
                        format_count(evidence.count(reads))),
                    .fix = "leave the value in UB: reduce with WholeReduceSum or its kin, twice for a long row, spread "
                           "the result with Brcb, and use it as a tensor with a stride of 0; or work on several rows "
                           "at once, and read their results together",
                    .locations = evidence.lines_of(reads),
                    .least_us = std::max(evidence.memory_floor_us(),
                                         evidence.pipes_floor_us({Pipe::Vector, Pipe::Cube, Pipe::Mte2, Pipe::Mte3})),
                    .trial = [&launch, reads] { return std::optional(with_results_in_ub(launch, reads)); },
                    .copies_trace = true,
                    .trial_is_best_case = true};
}

std::optional<Proposal> short_calls_on_rows(const Evidence& evidence) {
    const Shapes calls = evidence.shapes_where([&](uint32_t shape) {
        return evidence.is_short_call(shape) && evidence.shape(shape).function.empty() &&
               evidence.use(shape).most_in_stream > 1;
    });
    // Without a loop over tiles, there is no next row for a call to take in.
    if (calls.empty() || evidence.most_tiles() < 4) {
        return std::nullopt;
    }
    double fixed_us = evidence.critical_us(calls, {Cause::MaskSetup, Cause::Issue});
    for (const uint32_t shape : calls) {
        const timing::Cost& cost = evidence.costs.by_shape[shape];
        fixed_us += evidence.critical_us(shape, {Cause::Work}) * timing::cycles_of(cost.startup) /
                    timing::cycles_of(cost.occupancy);
    }
    if (constexpr double least_share = 0.15; fixed_us < least_share * evidence.figures.time_us) {
        return std::nullopt;
    }
    return Proposal{
        .message = fmt::format("{} Vector calls have {} elements on average, and starting them takes {} of the time",
                               format_count(evidence.count(calls)), format_count(evidence.mean_elements(calls)),
                               evidence.share(fixed_us)),
        .fix = "take several rows or tiles in each round, so that each of these calls covers them all",
        .locations = evidence.lines_of(calls),
        .least_us = std::max({evidence.figures.time_us - fixed_us, evidence.useful_floor_us(CoreKind::Vector),
                              evidence.memory_floor_us()}),
        .tiles = TileChange::Larger};
}

} // namespace davsim::analysis
