// Rules about the loops that a Vector unit runs on registers.
#include <algorithm>
#include <map>
#include <numeric>

#include <fmt/core.h>

#include "common/base/units.h"
#include "model/analysis/advice/rule.h"
#include "model/timing/registers/function_timing.h"
#include "model/timing/registers/fusion.h"

namespace davsim::analysis {
namespace {

/// A function is worth changing if it would take no more than this share of its time.
constexpr double most_time_left = 0.9;
constexpr double least_fill = 0.75;

double cycles_of(const Evidence& evidence, const isa::VectorFunction& function) {
    return timing::function_timing(evidence.hardware, function).cycles;
}

Shapes functions_where(const Evidence& evidence, const std::function<bool(const isa::Shape&)>& wanted) {
    return evidence.shapes_where(
        [&](uint32_t shape) { return !evidence.shape(shape).function.empty() && wanted(evidence.shape(shape)); });
}

/// The launch's time if each of the shapes kept only the share of its time that `left` gives, and the copies stayed.
double floor_us(const Evidence& evidence, const Shapes& shapes, const std::function<double(const isa::Shape&)>& left) {
    double time_us = evidence.figures.time_us;
    for (const uint32_t shape : shapes) {
        time_us -= evidence.critical_us(shape) * (1 - left(evidence.shape(shape)));
    }
    return std::max(
        {time_us, evidence.memory_floor_us(), evidence.pipes_floor_us({Pipe::Cube, Pipe::Mte2, Pipe::Mte3})});
}

bool is_barrier(const isa::RegisterInstruction& instruction) { return instruction.cost == isa::RegisterCost::Barrier; }

isa::VectorFunction without_barriers(isa::VectorFunction function) {
    for (isa::RegisterInstruction& instruction : function.instructions) {
        instruction.cost = is_barrier(instruction) ? isa::RegisterCost::Mask : instruction.cost;
    }
    return function;
}

/// Copies the body of each innermost loop that is one basic block.
class Unroller {
public:
    Unroller(const Evidence& evidence, const isa::VectorFunction& rolled, uint32_t copies)
        : function{.instructions = rolled.instructions}, evidence_(evidence), copies_(copies) {
        add(rolled.steps);
    }

    isa::VectorFunction function;
    uint32_t site = 0; ///< In the loop that runs most instructions

private:
    using Steps = std::span<const isa::RegisterStep>;

    bool is_one_block(Steps body) const {
        size_t blocks = 0;
        for (const isa::RegisterStep& step : body) {
            if (step.body_steps != 0 || is_barrier(function.instructions[step.instruction])) {
                return false;
            }
            blocks += function.instructions[step.instruction].starts_block ? 1 : 0;
        }
        return blocks == 1;
    }

    /// In a body that was unrolled n times, every source line has a multiple of n instructions.
    bool is_unrolled(Steps body) const {
        std::map<SourceLocation, unsigned> counts;
        for (const isa::RegisterStep& step : body) {
            ++counts[evidence_.source_at(function.instructions[step.instruction].site)];
        }
        unsigned copies = 0;
        for (const auto& [line, count] : counts) {
            copies = std::gcd(copies, count);
        }
        return copies > 1;
    }

    void add(Steps steps) {
        for (size_t at = 0; at < steps.size(); at += 1 + steps[at].body_steps) {
            const Steps body = steps.subspan(at + 1, steps[at].body_steps);
            isa::RegisterStep step = steps[at];
            if (step.rounds >= 2 * copies_ && is_one_block(body) && !is_unrolled(body)) {
                add_unrolled(body, step.rounds / copies_);
                step.rounds %= copies_;
            }
            if (step.rounds != 0) {
                const size_t head = function.steps.size();
                function.steps.push_back(step);
                add(body);
                function.steps[head].body_steps = function.steps.size() - head - 1;
            }
        }
    }

    void add_unrolled(Steps body, uint32_t rounds) {
        if (rounds * body.size() > most_instructions_) {
            most_instructions_ = rounds * body.size();
            site = function.instructions[body[0].instruction].site;
        }
        function.steps.push_back({0, static_cast<uint32_t>(copies_ * body.size()), rounds});
        function.steps.insert(function.steps.end(), body.begin(), body.end());
        for (size_t index = body.size(); index < copies_ * body.size(); ++index) {
            isa::RegisterInstruction copy = function.instructions[body[index % body.size()].instruction];
            copy.starts_block = false;
            function.steps.push_back({static_cast<uint32_t>(function.instructions.size())});
            function.instructions.push_back(copy);
        }
    }

    const Evidence& evidence_;
    uint32_t copies_;
    uint64_t most_instructions_ = 0;
};

/// The fewest copies that come within 2 % of the best.
uint32_t best_copies(const Evidence& evidence, const isa::VectorFunction& function) {
    uint32_t best = 1;
    double least_cycles = cycles_of(evidence, function);
    for (const uint32_t copies : {2, 4, 6}) {
        if (const double cycles = cycles_of(evidence, Unroller(evidence, function, copies).function);
            cycles < 0.98 * least_cycles) {
            least_cycles = cycles;
            best = copies;
        }
    }
    return best;
}

} // namespace

std::optional<Proposal> calls_through_ub(const Evidence& evidence) {
    if (evidence.hardware.vector.fuses_calls) {
        return std::nullopt;
    }
    timing::WhatIf fused = timing::with_fused_calls(evidence.hardware, evidence.launch);
    for (uint32_t shape = 0; shape < fused.by_shape.size(); ++shape) {
        if (evidence.is_library(shape)) {
            fused.of(shape) = {};
        }
    }
    const Shapes calls =
        evidence.shapes_where([&](uint32_t shape) { return fused.of(shape).vector_cycles.has_value(); });
    if (calls.empty()) {
        return std::nullopt;
    }
    return Proposal{
        .message = fmt::format("Consecutive calls on tensors take {} of the time. Each is a loop of its own, which "
                               "loads its sources from UB and stores its result there",
                               evidence.share(evidence.critical_us(calls))),
        .fix = "write them as one loop of a __simd_vf__ function, which keeps the values between them in registers",
        .locations = evidence.lines_of(calls),
        .least_us = floor_us(evidence, calls, [](const isa::Shape&) { return 0; }),
        .trial = [fused = std::move(fused)] { return Trial{fused}; }};
}

std::optional<Proposal> loops_between_barriers(const Evidence& evidence) {
    const Shapes held = functions_where(evidence, [&](const isa::Shape& shape) {
        return std::ranges::any_of(shape.function.instructions, is_barrier) &&
               cycles_of(evidence, without_barriers(shape.function)) <
                   most_time_left * cycles_of(evidence, shape.function);
    });
    if (held.empty()) {
        return std::nullopt;
    }
    std::vector<SourceLocation> barriers;
    for (const isa::RegisterInstruction& one : evidence.shape(evidence.most_critical(held)).function.instructions) {
        if (is_barrier(one)) {
            barriers.push_back(evidence.source_at(one.site));
        }
    }
    return Proposal{
        .message = fmt::format("Vector functions that pass values through UB, and wait for them at a LocalMemBar, take "
                               "{} of the time",
                               evidence.share(evidence.critical_us(held))),
        .fix = "fuse the loops on both sides of each barrier, and keep those values in registers. Where a step needs "
               "all of the one before, do it for all rows behind one barrier",
        .locations = in_turn({barriers, evidence.lines_of(held)}),
        .least_us = floor_us(evidence, held, [&](const isa::Shape& shape) {
            const timing::FunctionTiming& timing = timing::function_timing(evidence.hardware, shape.function);
            return timing.arithmetic_cycles / timing.cycles;
        })};
}

std::optional<Proposal> part_filled_registers(const Evidence& evidence) {
    const auto fill_of = [](const isa::Shape& shape) {
        return shape.function.lanes == 0
                   ? 1
                   : static_cast<double>(shape.vector.elements) / static_cast<double>(shape.function.lanes);
    };
    // A function that fills less than one register is as short as it can be.
    const Shapes sparse = functions_where(evidence, [&](const isa::Shape& shape) {
        return fill_of(shape) < least_fill &&
               std::ranges::any_of(shape.function.steps, [](const isa::RegisterStep& step) { return step.rounds > 1; });
    });
    if (sparse.empty()) {
        return std::nullopt;
    }
    return Proposal{
        .message = fmt::format("Masks leave only {} of the lanes active, in vector functions that take {} of the time. "
                               "An instruction takes as long for part of a register as for all of it",
                               format_percent(fill_of(evidence.shape(evidence.most_critical(sparse)))),
                               evidence.share(evidence.critical_us(sparse))),
        .fix =
            "step by GetVecLen() bytes in each round, and mask only the last; put several short rows in one register",
        .locations = evidence.lines_of(sparse),
        .least_us = floor_us(evidence, sparse, fill_of)};
}

std::optional<Proposal> rolled_loops(const Evidence& evidence) {
    const Shapes functions = functions_where(evidence, [](const isa::Shape&) { return true; });
    if (functions.empty()) {
        return std::nullopt;
    }
    const isa::Shape& worst = evidence.shape(evidence.most_critical(functions));
    const uint32_t copies = best_copies(evidence, worst.function);
    const auto left_of = [&](const isa::Shape& shape) {
        return cycles_of(evidence, Unroller(evidence, shape.function, copies).function) /
               cycles_of(evidence, shape.function);
    };
    if (copies == 1 || left_of(worst) > most_time_left) {
        return std::nullopt;
    }
    const Shapes rolled = functions_where(evidence, [&](const isa::Shape& shape) { return shape.site == worst.site; });
    timing::WhatIf unrolled;
    for (const uint32_t index : rolled) {
        const isa::Shape& shape = evidence.shape(index);
        unrolled.of(index).vector_cycles = shape.vector.repeats * left_of(shape) * cycles_of(evidence, shape.function);
    }
    return Proposal{
        .message = fmt::format("In a vector function that takes {} of the time, each round of a loop is a chain of "
                               "instructions that wait for one another, and few rounds fit the queue",
                               evidence.share(evidence.critical_us(rolled))),
        .fix =
            fmt::format("put #pragma unroll {} before the loop, so that the compiler interleaves its rounds", copies),
        .locations =
            in_turn({{evidence.source_at(Unroller(evidence, worst.function, copies).site)}, evidence.lines_of(rolled)}),
        .least_us = floor_us(evidence, rolled, left_of),
        .trial = [unrolled = std::move(unrolled)] { return Trial{unrolled}; }};
}

} // namespace davsim::analysis
