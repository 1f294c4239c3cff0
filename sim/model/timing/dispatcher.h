// Shares the cores of a chip among launches, and runs them all in one simulation.
//
// First come, first served: a launch takes each free seat until it has no block left, and until then it keeps later
// launches off all cores that it could use. So none starves, and the oldest in the end gets as many seats as it would
// alone. One whose blocks wait for one another takes its seats all at once.
#pragma once

#include <deque>
#include <list>
#include <memory>
#include <optional>
#include <vector>

#include "model/timing/chip.h"
#include "model/timing/memory_system.h"
#include "model/timing/scheduler.h"
#include "model/timing/seating.h"

namespace davsim::timing {

class RunningLaunch;

class Dispatcher {
public:
    struct Ended {
        size_t id = 0;
        uint64_t first_cycle = 0; ///< When its first block got a seat, from which `timing` counts
        LaunchTiming timing;
        std::vector<size_t> beside; ///< The launches that had cores while it had
    };

    /// No more than `cores` run at once. The chip must outlive this.
    Dispatcher(Chip& chip, uint32_t cores, Progress progress);
    Dispatcher(const Dispatcher&) = delete;
    Dispatcher& operator=(const Dispatcher&) = delete;
    ~Dispatcher();

    /// The launch can take cores once its overhead has passed after `start`. It must live until it has ended.
    void add(size_t id, const isa::Launch& launch, const Pass& pass, Tick start);
    /// Stops early at the end of a launch. Throws InputError if one hangs.
    std::optional<Ended> run_until(Tick limit);

private:
    struct Job {
        size_t id;
        const isa::Launch& launch;
        Pass pass;
        Seating seating;
        uint64_t ready_cycle;
        std::unique_ptr<RunningLaunch> running;
        std::vector<size_t> beside;
    };
    /// The core that an alarm of the scheduler wakes.
    struct Sleeper {
        Job* job = nullptr;
        uint32_t core = 0; ///< Of the launch
    };

    void dispatch(uint64_t cycle);
    void seat_blocks(Job& job, std::vector<uint8_t>& unavailable, uint64_t cycle);
    void start(Job& job, uint64_t cycle);
    void take_seat(Job& job, uint32_t seat, uint64_t cycle);
    void activate(uint32_t alarm, uint64_t cycle);
    void end(Job& job, uint64_t first_cycle, LaunchTiming timing);

    Chip& chip_;
    Progress progress_;
    MemorySystem::Queues queues_;
    Scheduler scheduler_;
    std::vector<Sleeper> sleepers_; ///< By the scheduler's alarm. The first is the dispatcher's own.
    std::vector<uint8_t> taken_;    ///< By core of the chip
    std::list<Job> jobs_;           ///< In the order that they get ready
    std::deque<Ended> ended_;
    uint64_t cycle_ = 0;
    uint64_t limit_cycle_ = 0;
    uint64_t activations_ = 0;
};

} // namespace davsim::timing
