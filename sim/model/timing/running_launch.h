// The cores of one launch, from its first block to its last. Blocks start in index order, each on the first seat that
// is free. Its cores keep the launch's own time, and its callers the chip's.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/timing/chip.h"
#include "model/timing/core.h"
#include "model/timing/scheduler.h"
#include "model/timing/seating.h"

namespace davsim::timing {

class RunningLaunch {
public:
    RunningLaunch(Chip& chip, MemorySystem::Queues& queues, Scheduler& scheduler, const isa::Launch& launch,
                  const Seating& seating, const Pass& pass, uint64_t first_cycle);

    uint64_t first_cycle() const { return origin_ / ticks_per_cycle; }
    /// Its cores count from 0, in the order that it took them.
    uint32_t cores() const { return cores_.size(); }
    bool has_blocks_left() const { return next_block_ < shared_.launch.blocks; }
    bool has_ended() const { return !has_blocks_left() && seats_vacated_ == seats_.size(); }
    double fraction_done() const {
        return static_cast<double>(shared_.instructions_issued) / static_cast<double>(instructions_);
    }

    /// Starts the next block there. `alarms` are the scheduler's numbers for its cores.
    void take_seat(uint32_t seat, std::span<const uint32_t> alarms, uint64_t cycle);
    /// True if the launch now leaves the core's seat, which it does only once it has no block left.
    bool activate(uint32_t id, uint64_t cycle);
    uint32_t seat_of(uint32_t id) const { return seats_[id / seating_.width()]; }
    /// Of the cores on the same seat as this one.
    std::span<const uint32_t> alarms_beside(uint32_t id) const {
        return std::span(alarms_).subspan(id - id % seating_.width(), seating_.width());
    }

    /// Refuses the launch if a core still waits.
    LaunchTiming finish();

private:
    bool refill_seat(uint32_t first, Tick horizon);
    Tick dispatched_at(uint32_t core) const;
    void place_next_block(uint32_t first, Tick free_at);
    void release(uint32_t core);
    void wake(uint32_t core, Tick time) { scheduler_.wake(alarms_[core], (origin_ + time) / ticks_per_cycle); }

    CodeHistory& code_history_;
    Scheduler& scheduler_;
    Seating seating_;
    Tick origin_;
    Shared shared_;
    std::optional<Observer> observer_;
    std::vector<uint32_t> seats_;
    std::vector<UnifiedUnits> unified_; ///< Like `seats_`
    std::vector<Core> cores_;
    std::vector<uint32_t> alarms_;
    std::vector<uint8_t> released_;
    uint32_t next_block_ = 0;
    uint32_t seats_vacated_ = 0;
    uint64_t instructions_ = 0;
};

} // namespace davsim::timing
