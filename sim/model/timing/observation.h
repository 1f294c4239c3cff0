// What an observed pass adds to a launch's timing: time by shape, the critical path, and perhaps a schedule.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "common/isa/instruction.h"
#include "model/timing/ticks.h"

namespace davsim::timing {

/// What the critical path spends its time on. Where it passes from one pipe to another the step may take no time.
enum class Cause : uint8_t {
    BlockStart,
    OtherLaunch,  ///< It has the cores that the block will get
    Issue,        ///< The scalar unit prepares an instruction for a pipe
    ScalarCode,   ///< It runs the kernel's own loops
    ScalarAccess, ///< It loads or stores
    LibraryCode,  ///< It runs long steps of the vendor's library
    SharedScalar,
    Fetch,
    MaskSetup,
    Work, ///< An instruction holds its pipe
    BankConflict,
    Latency, ///< The instruction has left its pipe, and has not ended
    // From here on, waits
    Flag,
    OtherCore,
    Dependency,
    Barrier,
};
constexpr unsigned cause_count = 16;

/// For time that belongs to no instruction.
constexpr uint32_t no_shape = UINT32_MAX;

struct PathShare {
    uint32_t shape = no_shape;
    Cause cause = Cause::Work;
    Tick ticks = 0;
};

/// Summed over all instructions of a shape.
struct ShapeTiming {
    std::array<Tick, 2> scalar_busy{}; ///< By `CoreKind`
    std::array<Tick, 2> pipe_busy{};   ///< Likewise. Time that two instructions share counts for the first.
    Tick waited = 0;                   ///< For a flag, a barrier or another core
    Tick bank_conflicts = 0;
    isa::Addresses conflicting{}; ///< Of one instruction that had some
};

/// A pipe of a core; the core as in `LaunchTiming::cores`.
constexpr uint32_t track_of(uint32_t core, Pipe pipe) { return core * pipe_count + static_cast<uint32_t>(pipe); }

enum class Stall : uint8_t;

/// Bytes of L2: of reads, then of writes.
struct CacheOutcomes {
    std::array<uint64_t, 2> hit_bytes{};
    std::array<uint64_t, 2> miss_bytes{};
};

struct RecordedSchedule {
    struct Work {
        TickRange time;
        uint32_t track = 0;
        uint32_t shape = 0;
        bool is_scalar_code = false; ///< Not the instruction, but what the scalar unit does on the way to it
        bool critical = false;
    };
    /// The instruction behind work that touches memory.
    struct Access {
        uint32_t work = 0;
        const isa::Instruction* instruction = nullptr; ///< In the launch's trace
        CacheOutcomes l2;
    };
    struct Handover {
        TickRange time;
        uint32_t from_track = 0;
        uint32_t to_track = 0;
        bool critical = false;
    };
    /// The shapes are as in `results::StallCause`, and any may be `no_shape`.
    struct Wait {
        TickRange time;
        uint32_t track = 0;
        uint32_t waiter = no_shape;
        uint32_t signal = no_shape;
        uint32_t work = no_shape;
        Stall reason{};
    };
    struct Stretch {
        TickRange time;
        uint32_t track = 0;
    };

    std::vector<Work> work;  ///< In order within each track
    std::vector<Wait> waits; ///< Likewise
    std::vector<Access> accesses;
    std::vector<Handover> handovers;
    std::vector<Stretch> critical_path;
    uint64_t left_out = 0;

    // For each equal slice of the launch.
    std::vector<std::vector<float>> busy_ticks; ///< By track
    std::vector<float> l2_bytes;
    std::vector<float> dram_bytes;
};

/// A schedule is kept if it has slices.
struct ScheduleLimits {
    uint64_t spans = 0;
    uint32_t slices = 0;
};

struct Observation {
    std::vector<ShapeTiming> shapes;
    std::vector<PathShare> critical_path; ///< Adds up to the duration. Each shape has each cause once.
    RecordedSchedule schedule;
};

} // namespace davsim::timing
