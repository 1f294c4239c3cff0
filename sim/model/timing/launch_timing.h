// What the model observed in one launch. Times count from the moment that the cores start.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "common/isa/trace.h"
#include "davsim/machine.h"
#include "model/timing/observation.h"
#include "model/timing/ticks.h"

namespace davsim::timing {

/// Why a pipe that was free did not start its next instruction.
enum class Stall : uint8_t {
    BlockStart, ///< Scalar unit: the core is being set up for the block
    QueueFull,  ///< Scalar unit: the pipe that it issues to has no room
    NotIssued,  ///< The scalar unit has not issued it yet
    Flag,
    Barrier,    ///< Earlier work has not ended. Also at the end of a block.
    OtherCore,  ///< A cross-core flag
    Dependency, ///< An order that the compiler adds, or a write that a poll waits for
    UnitFlag,
    MaskSetup,
    SharedScalar, ///< Scalar unit of a unified core: it runs the other unit's code
    Fetch,        ///< Scalar unit: the instruction cache has missed
    UbInUse,      ///< Scalar unit: it cannot read UB while the Vector unit works there
};
constexpr unsigned stall_count = 12;

struct PipeTiming {
    Tick busy = 0;          ///< While at least one of its instructions has started and not ended
    Tick counted_waits = 0; ///< The stalls that the chip's counters take for busy time
    std::array<Tick, stall_count> stalls{};
    std::array<Tick, stall_count> idle{};          ///< The part of each stall that is in neither of the first two
    std::array<Tick, pipe_count> idle_for_flags{}; ///< By the pipe that sets them
};

/// Each pipe's instructions during a part of the run, in order: all that are busy within `window`.
struct Sample {
    TickRange window;
    std::array<std::vector<TickRange>, pipe_count> spans;
};

struct CoreTiming {
    CoreKind kind = CoreKind::Vector;
    uint32_t index = 0; ///< Among the cores of its kind
    Tick running = 0;   ///< From the start of each of its blocks to the end
    Tick any_busy = 0;  ///< While a pipe other than the scalar unit is busy
    Tick bank_conflicts = 0;
    std::array<PipeTiming, pipe_count> pipes{};
    Sample sample;
};

/// In whole sectors, but for the first two.
struct MemoryTraffic {
    uint64_t read_bytes = 0; ///< That requests asked for
    uint64_t write_bytes = 0;
    uint64_t read_hit_bytes = 0;
    uint64_t read_miss_bytes = 0;
    uint64_t write_hit_bytes = 0;
    uint64_t write_miss_bytes = 0;
    uint64_t dram_read_bytes = 0;
    uint64_t dram_write_bytes = 0;
    uint64_t owed_write_bytes = 0; ///< What its writes cost DRAM, during the launch or after it
    uint64_t host_read_bytes = 0;  ///< Of pinned host memory, over the link
    uint64_t host_write_bytes = 0;
    Tick l2_busy = 0;   ///< Also with the requests of launches that ran beside it
    Tick dram_busy = 0; ///< Likewise. The mean over its channels.
};

/// A core's totals since the launch began, as they stood when it ended a block.
struct CoreTotals {
    uint32_t core = 0; ///< As in `LaunchTiming::cores`
    Tick running = 0;
    Tick bank_conflicts = 0;
    std::array<Tick, pipe_count> busy{};
    std::array<Tick, pipe_count> waiting{};    ///< For flags, barriers and other cores
    std::array<Tick, pipe_count> queue_full{}; ///< The scalar unit's stalls, by the pipe that had no room
    CacheOutcomes l2;
};

/// Summed over the thread blocks.
struct SimtTiming {
    std::vector<Tick> warp_time; ///< By warp shape: what a block's mean warp spent on it, or waiting for it
    Tick running = 0;
    Tick issuing = 0;         ///< The mean over a core's schedulers
    Tick global_requests = 0; ///< In the load-store unit or at the port to L2, whichever takes longer
    Tick shared_accesses = 0; ///< In the load-store unit
    Tick atomics = 0;         ///< What a block's mean warp spent on them
    uint64_t cache_hits = 0;
    uint64_t cache_misses = 0;
    uint64_t sent_loads = 0; ///< Requests that went through a port to L2
    uint64_t sent_stores = 0;
};

struct LaunchTiming {
    Tick duration = 0;
    Tick overhead = 0; ///< Of dispatch, beyond `duration`
    /// Within `duration`, what the mean core waits to be started, set up and given its code for the first time.
    Tick startup = 0;
    Tick cold_fetching = 0;        ///< The part of `startup` that is the wait for code
    uint32_t cold_fills = 0;       ///< Of all cores
    std::vector<CoreTiming> cores; ///< Those that ran a block
    MemoryTraffic memory;
    /// By `Launch::allocations`, without busy times. A write-back counts for the request that evicts the line.
    std::vector<MemoryTraffic> allocations;
    std::optional<Observation> observation;
    std::vector<CoreTotals> after_streams; ///< By `Launch::streams`, if the pass counts blocks
    SimtTiming simt;
    /// The first wait for a cross-core flag whose set had found the counter full.
    std::optional<isa::InstructionId> flag_overflow;
    bool is_unified = false; ///< Its Cube cores do the Vector work too
};

} // namespace davsim::timing
