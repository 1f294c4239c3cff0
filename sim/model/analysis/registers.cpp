// A vector function's time depends on nothing outside it, so the figures of one call are multiplied by the number of
// calls, and summed by source line.
#include "model/analysis/registers.h"

#include <cmath>
#include <map>

#include "model/timing/registers/function_timing.h"

namespace davsim::analysis {
namespace {

void add_tally(timing::RegisterTally& sum, const timing::RegisterTally& tally, double calls) {
    sum.instructions += calls * tally.instructions;
    sum.spills += calls * tally.spills;
    sum.operand_stall += calls * tally.operand_stall;
    sum.unit_stall += calls * tally.unit_stall;
    sum.barrier_stall += calls * tally.barrier_stall;
}

results::RegisterLine register_line(const SourceLocation& source, const timing::RegisterTally& sum) {
    const double instructions = std::max(sum.instructions, 1.0);
    return {source,
            static_cast<uint64_t>(std::llround(sum.instructions)),
            static_cast<uint64_t>(std::llround(sum.spills)),
            sum.operand_stall / instructions,
            sum.unit_stall / instructions,
            sum.barrier_stall / instructions};
}

} // namespace

std::optional<results::RegisterFigures> register_figures(const config::Hardware& hardware, const isa::Launch& launch,
                                                         const Work& work) {
    results::RegisterFigures figures;
    std::map<SourceLocation, timing::RegisterTally> lines;
    timing::RegisterTally total;
    double cycles = 0;
    for (size_t index = 0; index < launch.shapes.size(); ++index) {
        const isa::Shape& shape = launch.shapes[index];
        if (shape.function.empty()) {
            continue;
        }
        const timing::FunctionTiming& timing = timing::function_timing(hardware, shape.function);
        const auto calls = static_cast<double>(work.shape_counts[index] * shape.vector.repeats);
        figures.calls += work.shape_counts[index];
        cycles += calls * timing.cycles;
        for (size_t turn = 0; turn < timing.by_instruction.size(); ++turn) {
            add_tally(lines[launch.sites[shape.function.instructions[turn].site]], timing.by_instruction[turn], calls);
            add_tally(total, timing.by_instruction[turn], calls);
        }
    }
    if (figures.calls == 0) {
        return std::nullopt;
    }
    figures.cycles = std::llround(cycles);
    figures.instructions_per_cycle = total.instructions / std::max(cycles, 1.0);
    figures.total = register_line({}, total);
    for (const auto& [source, sum] : lines) {
        figures.lines.push_back(register_line(source, sum));
    }
    return figures;
}

} // namespace davsim::analysis
