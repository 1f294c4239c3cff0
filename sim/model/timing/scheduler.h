// The SystemC side of the model: a method process for each alarm, on a simulation context of its own. The dispatcher
// has one alarm, and gives one to each running core.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace davsim::timing {

/// Rings alarms at the cycles that they are set for. SystemC leaves the order of simultaneous processes open, so each
/// alarm has its own instant within a cycle: ties on shared resources go to the lower number.
class Scheduler {
public:
    using Action = std::function<void(uint32_t alarm, uint64_t cycle)>;

    Scheduler(uint32_t alarms, Action action);
    ~Scheduler();

    /// At the alarm's first instant from `cycle` on that has not passed. If it is set already, the earlier time wins.
    void wake(uint32_t alarm, uint64_t cycle);

    /// Until no alarm is set, or the action pauses. An exception from the action ends the run and is thrown from here.
    void run();
    /// The next `run` goes on from here. Other schedulers may run meanwhile.
    void pause();

private:
    struct Kernel;
    std::unique_ptr<Kernel> kernel_;
};

} // namespace davsim::timing
