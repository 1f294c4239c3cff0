// The figures of one launch. Rates and utilisations are fractions; one that does not apply is empty.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/results/energy.h"
#include "common/results/explanation.h"
#include "common/results/registers.h"
#include "common/results/simt.h"
#include "common/results/traffic.h"
#include "davsim/machine.h"

namespace davsim::results {

struct Counters;
struct Schedule;

struct PipeFigures {
    Pipe pipe = Pipe::Scalar;
    double busy_us = 0;     ///< Without waits; the mean over the cores of this kind that ran a block
    double utilization = 0; ///< Of their mean running time
};

struct CoreTime {
    uint32_t index = 0; ///< Among the cores of its kind
    double running_us = 0;
    std::array<double, pipe_count> busy_us{}; ///< By `Pipe`
};

/// The cores of one kind that ran a block.
struct CoreFigures {
    uint32_t used = 0;
    uint32_t available = 0;
    double shortest_us = 0;
    double mean_us = 0;
    double longest_us = 0;
    std::vector<PipeFigures> pipes;
    std::vector<CoreTime> each;
    double balance = 1; ///< The mean over the longest
};

struct L2Figures {
    Traffic traffic;
    std::optional<double> read_hit_rate;
    std::optional<double> write_hit_rate;
    std::optional<double> hit_rate;
};

struct DramFigures {
    Traffic traffic;
    uint64_t read_bytes = 0;
    uint64_t write_bytes = 0;
    uint64_t held_write_bytes = 0; ///< How much more it would have written, had L2 kept none of its output
};

/// The peak is that of the cores that ran a block.
struct PathFigures {
    Memory from = Memory::Global;
    Memory to = Memory::Ub;
    Traffic traffic;
};

/// A piece of local memory that the kernel set aside.
struct BufferPiece {
    uint32_t offset_bytes = 0;
    uint32_t bytes = 0;
    uint16_t queue = 0; ///< Queues count from 1, in the order of InitBuffer; 0 for any other buffer
    SourceLocation source;
    /// Index into `BufferUse::variables`. Empty for a piece that only blocks with less of this memory have.
    std::optional<uint32_t> variable{};
};

/// A queue, or the pieces that one declaration made.
struct BufferVariable {
    std::string name; ///< Empty if its line does not show it
    SourceLocation source;
    uint16_t queue = 0;
    uint32_t pieces = 0;
    uint64_t bytes = 0; ///< That they cover together
};

struct BufferUse {
    Memory memory = Memory::Ub;
    uint64_t used_bytes = 0;
    uint64_t size_bytes = 0;
    std::vector<BufferPiece> pieces;       ///< By offset. They overlap where blocks differ, or memory is used again.
    std::vector<BufferVariable> variables; ///< Of the block that uses most
    double utilization = 0;
};

struct TimelineRow {
    Pipe pipe = Pipe::Scalar;
    std::vector<float> busy; ///< The share of each equal slice of the window in which the pipe works
};

/// A window on one core, short enough that its instructions can be told apart.
struct Timeline {
    CoreKind kind = CoreKind::Vector;
    uint32_t core = 0;
    double begin_us = 0;
    double end_us = 0;
    std::vector<TimelineRow> rows;
};
constexpr unsigned timeline_slices = 64;

/// Where the time on a real chip should lie.
struct TimeRange {
    double low_us = 0;
    double high_us = 0;
};

/// A hardware key whose value is a guess.
struct Assumption {
    std::string key;
    double share = 0; ///< Roughly, of the launch's time, that the key prices
};

struct Confidence {
    std::string kind; ///< "short", "scalar", "vector", "cube", "memory" or "simt"
    std::optional<TimeRange> time_range;
    std::vector<Assumption> assumptions; ///< The largest share first. Only after an observed pass.
};

struct LaunchFigures {
    std::string kernel;
    uint32_t blocks = 0;
    uint32_t cores_used = 0; ///< Cube and Vector cores together
    uint64_t instructions = 0;
    uint64_t flops = 0;
    double flops_per_second = 0;
    double time_us = 0;  ///< With the launch overhead
    uint64_t cycles = 0; ///< Without it
    double overhead_us = 0;
    double start_us = 0; ///< On the host's timeline
    uint32_t stream = 0;
    std::vector<uint32_t> beside; ///< The launches that had cores while it had, as indices into `Run::launches`
    /// Only if there are any: its time with the chip to itself, which is what its advice is about.
    std::optional<double> alone_us;
    std::string step{}; ///< Its name, if it is a step of a launch file
    double share = 0;   ///< Of `Run::launches_us`
    double gap_us = 0;  ///< For which the chip stood idle before it, since the first launch

    std::string bound;        ///< "host link", "memory", "compute", "scalar" or "latency"
    std::string bound_reason; ///< One sentence that a student can follow

    std::optional<CoreFigures> vector_cores;
    std::optional<CoreFigures> cube_cores;
    std::optional<double> overlap;
    L2Figures l2;
    DramFigures dram;
    std::optional<Traffic> host_link; ///< Its busier direction, if the kernel reaches into the host's memory
    std::vector<PathFigures> paths;
    std::vector<BufferUse> buffers;
    std::optional<SimtFigures> simt;
    std::optional<RegisterFigures> registers;
    std::vector<Timeline> timelines; ///< The busiest core; of a mixed kernel its Cube core and a Vector core

    Energy energy;
    Confidence confidence;
    Explanation explanation;
    std::shared_ptr<const Schedule> schedule; ///< Only in a run that keeps schedules
    std::shared_ptr<const Counters> counters; ///< Only in a run that keeps counters
};

} // namespace davsim::results
