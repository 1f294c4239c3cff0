// Follows the cores of a launch to find its critical path. The model tells it what happens and never asks it anything,
// so it cannot change a time. Beside each time that a core keeps, it keeps the chain of steps that led there.
#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "model/timing/costs.h"
#include "model/timing/fifo.h"
#include "model/timing/launch_timing.h"
#include "model/timing/memory_system.h"
#include "model/timing/milestones.h"
#include "model/timing/path_tree.h"
#include "model/timing/schedule_recorder.h"
#include "model/timing/unit_flags.h"

namespace davsim::timing {

class Observer {
public:
    /// An instruction at the head of its pipe.
    struct Subject {
        uint32_t core = 0;
        Pipe pipe = Pipe::Scalar;
        const isa::Instruction* instruction = nullptr; ///< Null at the start and the end of a block
        UnitFlags::Ticket ticket;
    };

    Observer(const isa::Launch& launch, const Costs& costs, const Milestones& milestones, uint32_t cores,
             ScheduleLimits limits);

    /// Null unless it keeps a schedule.
    BandwidthProfiles* bandwidth() { return schedule_.bandwidth(); }

    /// On the seat that begins with this core, once the last block there has ended.
    void block_placed(uint32_t first_core, Tick free_at, Tick dispatched_at);
    /// Each of these moves a pipe's clock on to the time given.
    void scalar_worked(uint32_t core, uint32_t shape, Cause cause, Tick until);
    void waited(const Subject& subject, Stall reason, Tick until);
    void worked(const Subject& subject, Tick conflicts, Tick until, Tick end);

    /// The pipe's instruction has sent requests to L2, which changed the core's totals so.
    void requested(uint32_t core, Pipe pipe, const CacheOutcomes& before, const CacheOutcomes& after);

    void enqueued(uint32_t core, Pipe pipe, bool into_freed_slot);
    void slot_freed(uint32_t core, Pipe pipe);
    /// `milestone` is the one that the instruction's end reaches, if any.
    void retired(const Subject& subject, uint32_t milestone, Tick end);

    Observation finish();

private:
    /// The lengths of the steps up to `step` add up to `time`.
    struct Moment {
        Tick time = 0;
        uint32_t step = 0;
        uint32_t track = 0;
        uint32_t work = no_shape;   ///< The shape whose work ends here
        uint32_t signal = no_shape; ///< The shape that tells a waiting pipe so

        Moment signalled_by(uint32_t shape) const { return {time, step, track, work, shape}; }
    };

    struct PipeMoments {
        Moment free;
        Moment drained;
        Moment last_end;
        Fifo<Moment> issued;
        Fifo<Moment> freed_slots;
        CacheOutcomes l2; ///< Of the instruction under way

        const Moment& idle() const { return drained.time > free.time ? drained : free; }
    };

    /// The start of a pass over L0C that another may follow.
    struct UnitPass {
        uint32_t number = UnitFlags::none;
        uint32_t shape = 0;
        uint32_t entry = PathTree::none;
        Moment start;
    };

    struct CoreMoments {
        CoreKind kind = CoreKind::Vector;
        std::array<PipeMoments, pipe_count> pipes;
        std::vector<Fifo<Moment>> flags;
        std::vector<UnitPass> unit_passes; ///< The latest, as a ring
    };

    void count_milestone_waits();
    uint32_t awaited_by(const isa::Instruction& instruction) const;
    void reach(uint32_t milestone, const Moment& moment);
    void follow_unit_pass(const Subject& subject, Tick until);

    Moment extend(const Moment& from, Tick until, uint32_t track, uint32_t shape, Cause cause,
                  uint32_t entry = PathTree::none);
    void schedule_wait(const Subject& subject, Stall reason, const Moment& awaited, Tick until);
    void prune();

    const isa::Launch& launch_;
    const Costs& costs_;
    const Milestones& milestones_;
    ScheduleRecorder schedule_;
    PathTree tree_;
    std::vector<CoreMoments> cores_;
    /// A milestone's latest arrival is kept while waits for it are still to come.
    std::vector<uint32_t> waits_left_;
    std::unordered_map<uint32_t, Moment> reached_;

    Observation seen_;
};

} // namespace davsim::timing
