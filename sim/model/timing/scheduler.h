// The SystemC side of the model: a method process for each core, on a simulation context of its own.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace davsim::timing {

/// Wakes cores at the cycles that they ask for. SystemC leaves the order of simultaneous processes open, so each core
/// has its own instant within a cycle: ties on shared resources go to the lower core number.
class Scheduler {
public:
    using Action = std::function<void(uint32_t core, uint64_t cycle)>;

    Scheduler(uint32_t cores, Action action);
    ~Scheduler();

    /// At the core's first instant from `cycle` on that has not passed. A core has one alarm, and the earlier wins.
    void wake(uint32_t core, uint64_t cycle);

    /// Until no alarm is left, or the action pauses. An exception from the action ends the run and is thrown from here.
    void run();
    /// The next `run` goes on from here. Other schedulers may run meanwhile.
    void pause();

private:
    struct Kernel;
    std::unique_ptr<Kernel> kernel_;
};

} // namespace davsim::timing
