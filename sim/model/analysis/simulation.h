// Times a program, event by event, and says what each launch did with the chip.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "common/base/memory_limit.h"
#include "common/config/repricing.h"
#include "common/isa/trace.h"
#include "common/results/run.h"

namespace davsim::analysis {

struct SimulationOptions {
    bool cold = false;          ///< Each launch finds L2 empty
    unsigned warmup = 0;        ///< Unless `cold`: time each launch this often before the time that counts
    bool advice = false;        ///< Find the critical path, and try what would shorten it
    bool critical_path = false; ///< Find it even without advice
    bool schedules = false;     ///< Keep when each instruction ran
    bool counters = false;      ///< Keep what each block did on each core
    MemoryLimit memory_limit;
    config::Repricing* repricing = nullptr;
    /// Called often during a long launch with the fraction of it that is done. To stop, throw: the exception leaves
    /// `launch`, `host_event` or `finish` unchanged, and `finish` can still be called.
    std::function<void(double)> progress = nullptr;
};

/// One chip through one program: what a launch leaves in L2 is there for the next. Not for use from two threads,
/// even with an object each, because the SystemC kernel is a global.
class Simulation {
public:
    explicit Simulation(const config::Hardware& hardware, SimulationOptions options = {});
    Simulation(const Simulation&) = delete;
    Simulation& operator=(const Simulation&) = delete;
    ~Simulation();

    /// A copy takes time on the host link, and drops the lines of L2 that it overwrites.
    void host_event(const isa::HostEvent& event);

    /// Times it alone on the chip; `finish` corrects that if it turns out to overlap others. Throws InputError if it
    /// did not complete, if its blocks cannot be placed on this chip, or if it hangs. The same `trace` again is not
    /// timed again, if it left the caches as they were and nothing has changed them since.
    results::LaunchFigures launch(const std::shared_ptr<const isa::Launch>& trace);
    results::LaunchFigures launch(isa::Launch trace) { return launch(std::make_shared<isa::Launch>(std::move(trace))); }

    /// Of the traces that are kept because a later launch may overlap them.
    uint64_t held_bytes() const;

    /// The figures of a launch that was timed, if `launch` was then stopped before it had the advice.
    std::optional<results::LaunchFigures> take_unadvised();

    /// In the launch that was timed last, a wait for a cross-core flag whose counter overflowed.
    std::optional<isa::InstructionId> take_flag_overflow();

    /// The answer to a ReadElapsed, once `host_event` has had it.
    double elapsed_seconds(const isa::HostEvent& read) const;

    /// Adds to a run that has its launches what concerns the whole program: when they start, their figures beside
    /// one another, its time, its bound and its advice.
    /// `host_sites` are the lines that host events number, or empty.
    void finish(results::Run& run, std::span<const SourceLocation> host_sites = {},
                std::span<const std::string> step_names = {});

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace davsim::analysis
