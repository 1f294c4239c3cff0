// When each instruction of a launch ran, for timelines. Times count from the moment that the cores start.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/base/source_location.h"
#include "davsim/machine.h"

namespace davsim::results {

/// What instructions of one shape have in common.
struct Operation {
    std::string name; ///< "DataCopy"
    SourceLocation source;
    uint64_t bytes = 0;                         ///< Of a transfer
    std::vector<SourceLocation> thread_lines{}; ///< Of a block of threads: the lines that they run
};

/// Whole blocks of a local memory, from the first that an instruction touches to the last. Of global memory, only the
/// direction is kept.
struct Touch {
    Memory memory = Memory::Ub;
    bool reads = false;
    bool writes = false;
    uint32_t offset_bytes = 0;
    uint32_t bytes = 0;

    auto operator<=>(const Touch&) const = default;
};

/// Where an instruction takes its data from, where it puts them, and how L2 answers it.
struct Footprint {
    std::vector<Touch> touches;
    std::optional<uint32_t> tensor{};     ///< Of a transfer. Index into `Schedule::tensors`.
    uint8_t sub_block = 0;                ///< Of a Cube core's instruction: which Vector core's UB it means
    std::array<uint64_t, 2> hit_bytes{};  ///< Of reads, then of writes
    std::array<uint64_t, 2> miss_bytes{}; ///< Likewise

    auto operator<=>(const Footprint&) const = default;
};

struct ScheduledTensor {
    std::string name;
    bool on_host = false;
};

struct ScheduledWork {
    double begin_us = 0;
    double end_us = 0;
    uint32_t operation = 0; ///< Index into `Schedule::operations`
    bool critical = false;
    std::optional<uint32_t> footprint{}; ///< Index into `Schedule::footprints`
};

/// What stalls have in common. The numbers are indices into `Schedule::operations`.
struct StallCause {
    std::string reason;              ///< As in `PipeStalls`: "flag from MTE2"
    std::optional<uint32_t> waiter;  ///< The instruction that is held up
    std::optional<uint32_t> signal;  ///< The instruction that set the flag
    std::optional<uint32_t> work;    ///< The work that had to get far enough first
    Pipe waiter_pipe = Pipe::Scalar; ///< Where the waiter runs, and so whose queue it may find full
    uint16_t queue = 0;              ///< The TQue whose flag it is, as in `BufferPiece::queue`
    bool awaits_free_buffer = false; ///< Of that queue, and not a full one
};

struct ScheduledStall {
    double begin_us = 0;
    double end_us = 0;
    uint32_t cause = 0; ///< Index into `Schedule::stall_causes`
};

/// One pipe of one core.
struct Track {
    CoreKind core_kind = CoreKind::Vector;
    uint32_t core = 0;
    Pipe pipe = Pipe::Scalar;
    std::vector<ScheduledWork> work; ///< In the order of `begin_us`. An instruction's latency may overlap the next.
    std::vector<float> busy;         ///< The share of each equal slice of the launch in which the pipe works
    /// In order. For the rest of its idle time, the pipe has not been issued anything.
    std::vector<ScheduledStall> stalls{};
};

struct TrackPoint {
    uint32_t track = 0;
    double time_us = 0;
};

/// A flag or another core's signal, from where it was set to the wait that it ended.
struct Dependency {
    TrackPoint from;
    TrackPoint to;
    bool critical = false;
};

/// A stretch of the critical path on one track.
struct CriticalStretch {
    uint32_t track = 0;
    double begin_us = 0;
    double end_us = 0;
};

/// The mean in each equal slice of the launch.
struct BandwidthSeries {
    std::string name; ///< "DRAM" or "L2"
    double peak_bytes_per_second = 0;
    std::vector<float> bytes_per_second;
};

struct Schedule {
    double duration_us = 0;
    std::vector<Operation> operations;
    std::vector<Track> tracks; ///< By core, then in the order that data flows
    std::vector<Dependency> dependencies;
    std::vector<CriticalStretch> critical_path; ///< In the order of time
    std::vector<BandwidthSeries> bandwidth;
    /// Instructions past the limit of what is kept. `Track::busy` and `bandwidth` count them all the same.
    uint64_t left_out = 0;
    std::vector<StallCause> stall_causes{};
    std::vector<Footprint> footprints{};
    std::vector<ScheduledTensor> tensors{};
};

} // namespace davsim::results
