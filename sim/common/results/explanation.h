// Why a launch takes the time that it does, and what to change.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/base/source_location.h"
#include "davsim/machine.h"

namespace davsim::results {

struct Advice {
    std::string rule;    ///< "double-buffer"
    std::string message; ///< What costs time, with its figures
    std::string fix;     ///< What to change
    double speedup = 1;
    bool is_upper_bound = false; ///< Otherwise the launch was timed again without the problem
    std::vector<SourceLocation> locations;
};

struct CauseTime {
    std::string cause; ///< For people and scripts alike: "MTE2 transfer", "flag latency"
    double time_us = 0;
    double share = 0; ///< Of the time that is being explained: the launch's, a core's or the program's
};

struct LineTime {
    SourceLocation source; ///< No file for time that belongs to no line, such as the launch's overhead
    uint64_t instructions = 0;
    std::array<double, pipe_count> busy_us{}; ///< By `Pipe`; the mean over the cores that have it
    double critical_us = 0;
    std::vector<CauseTime> causes; ///< Of `critical_us`, largest first
    double share = 0;              ///< Of the launch's time, that `critical_us` is
};

/// Both lists add up to the launch's `time_us`, and have the largest share first.
struct CriticalPath {
    std::vector<CauseTime> causes;
    std::vector<LineTime> lines; ///< Every line that issued an instruction, on the path or not
};

/// Why a pipe stood idle; the mean over the cores of its kind.
struct PipeStalls {
    CoreKind core = CoreKind::Vector;
    Pipe pipe = Pipe::Scalar;
    std::vector<CauseTime> reasons;
};

/// The slope that a level of memory allows, and the kernel under it.
struct Roof {
    std::string name; ///< "DRAM", "L2" or "host link"
    double bytes_per_second = 0;
    std::optional<double> flops_per_byte; ///< Empty if nothing moves there
    std::optional<double> share;          ///< Of the most that this slope and the peak allow
};

/// The roofs are the whole chip's, for the unit and types that do most of the work.
struct Roofline {
    Pipe unit = Pipe::Vector;
    double flops_per_second = 0;
    double peak_flops_per_second = 0;
    Roof dram;
    Roof l2;
    std::optional<Roof> host_link;
    double share = 0; ///< Of the lowest roof above the kernel
};

/// One allocation in global memory that the launch touched.
struct TensorFigures {
    std::string name;
    uint64_t size_bytes = 0;
    uint64_t read_bytes = 0;
    uint64_t write_bytes = 0;
    uint64_t dram_read_bytes = 0;
    std::optional<double> read_hit_rate;
    std::optional<double> write_hit_rate;
    double energy_j = 0; ///< Of moving it, beyond the cores
    uint64_t address = 0;
};

struct Grade {
    std::string figure; ///< "compute utilisation", "L2 hit rate" or "bandwidth use"
    double value = 0;
    std::string grade; ///< "excellent", "fair" or "needs work"
};

struct Explanation {
    CriticalPath critical_path;
    std::vector<PipeStalls> stalls;
    std::optional<Roofline> roofline;
    std::vector<TensorFigures> tensors;
    std::vector<Grade> grades; ///< Only of what limits the launch
    /// The hardware limit that the launch has reached, as a sentence; empty if there is none. It then gets no advice.
    std::string at_limit;
    std::vector<Advice> advice; ///< The likeliest gain first, for which a bound counts half
};

} // namespace davsim::results
