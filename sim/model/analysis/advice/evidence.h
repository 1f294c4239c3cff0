// What the rules of advice reason from: an observed launch, and questions about it that several of them ask.
#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <vector>

#include "model/analysis/advice/survey.h"
#include "model/analysis/timed_launch.h"

namespace davsim::analysis {

/// Indices into `Launch::shapes`, in rising order.
using Shapes = std::vector<uint32_t>;

constexpr size_t most_lines_named = 4;

/// The lists one after another, without repeats or unknown lines, up to `most_lines_named`.
std::vector<SourceLocation> in_turn(std::initializer_list<std::vector<SourceLocation>> lists);

class Evidence : public TimedLaunch {
public:
    explicit Evidence(const TimedLaunch& timed);

    const timing::Costs costs;
    const Survey survey;

    const isa::Shape& shape(uint32_t index) const { return launch.shapes[index]; }
    const ShapeUse& use(uint32_t index) const { return survey.shapes[index]; }
    const timing::ShapeTiming& seen(uint32_t index) const { return timing.observation->shapes[index]; }
    bool is_library(uint32_t index) const { return survey.library_sites[shape(index).site]; }
    bool is_global_transfer(uint32_t index) const {
        return shape(index).opcode == isa::Opcode::Transfer && use(index).global != nullptr;
    }
    /// A Vector call of the user's own that takes longer to start than to work.
    bool is_short_call(uint32_t index) const {
        const timing::Cost& cost = costs.by_shape[index];
        return cost.opcode == isa::Opcode::Vector && !is_library(index) && 2 * cost.startup > cost.occupancy;
    }

    /// Rules that need the order of instructions look at this one, which stands for all Vector cores.
    const isa::Stream& longest_vector_stream() const;

    // These leave out shapes that never ran.
    Shapes shapes_where(const std::function<bool(uint32_t)>& wanted) const;
    Shapes all_shapes() const;
    Shapes global_transfers() const;
    /// How many instructions have these shapes, over all cores.
    uint64_t count(const Shapes& shapes) const;
    /// Of Vector instructions that ran.
    uint64_t mean_elements(const Shapes& calls) const;
    /// The rounds of the busiest loop that copies to or from global memory.
    uint64_t most_tiles() const;

    /// Time on the critical path, for the causes given or for all.
    double critical_us(uint32_t shape, std::initializer_list<timing::Cause> causes = {}) const;
    double critical_us(const Shapes& shapes, std::initializer_list<timing::Cause> causes = {}) const;
    /// The critical path leaves a pipe at a wait of this shape, though that may take no time.
    bool is_critical_wait(uint32_t shape) const { return critical_waits_[shape]; }
    /// Of a list that is not empty.
    uint32_t most_critical(const Shapes& shapes) const;
    /// The few lines that matter most: by time on the critical path, then by time waited.
    std::vector<SourceLocation> lines_of(Shapes shapes) const;
    /// The few lines that make this decision; with `shapes`, about a tensor that they reach.
    std::vector<SourceLocation> lines_deciding(Decision decision, const Shapes& shapes = {}) const;
    /// "x", "x and y"; "global memory" if none is known.
    std::string tensors_of(const Shapes& shapes) const;
    /// Of the launch's time: "31 %".
    std::string share(double time_us) const;

    // Times that the launch cannot beat while it keeps some of its work. Each includes `start_us`.
    /// The launch's overhead, and the start of its cores.
    double start_us() const;
    /// These pipes do what they do now. One that reaches global memory counts only the width of its path.
    double pipes_floor_us(std::initializer_list<Pipe> pipes) const;
    /// The Cubes or Vector units do only their useful work, without start-up, conflicts or padding.
    double useful_floor_us(CoreKind kind) const;
    /// L2 and DRAM serve what they serve now.
    double memory_floor_us() const;
    /// DRAM delivers only what is asked for, once.
    double needed_memory_floor_us() const;
    /// All work stays, and overlaps perfectly.
    double overlap_floor_us() const;
    /// One load and one store take this long, however little they move.
    double round_trips_us() const;

private:
    std::vector<std::array<timing::Tick, timing::cause_count>> critical_;
    std::vector<bool> critical_waits_;
};

} // namespace davsim::analysis
