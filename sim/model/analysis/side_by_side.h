// Finds the launches that overlap on the host's timeline, and times them again, together.
//
// It is optimistic simulation with rollback. Each launch has been timed alone when it is called, and that time stands
// unless another launch gets ready before it ends. Until that is known its trace is held, and now and then a copy of
// the chip as it was before a launch. At an overlap, the launches that have ended since the oldest copy are run again
// on it, which gives L2 as it is at that moment. All launches then go through one dispatcher on that chip, until no
// more are pending.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "model/timing/dispatcher.h"
#include "model/timing/host_timeline.h"

namespace davsim::analysis {

class SideBySide : private timing::LaunchQueue {
public:
    struct Hooks {
        /// Brings L2 into the state in which a launch is to find it. Unless `is_alone`, others are using the chip.
        std::function<void(timing::Chip&, const isa::Launch&, bool is_alone)> prepare;
        std::function<timing::Pass()> pass;
        /// Takes a launch's new timing, whose ids are steps of the timeline.
        std::function<void(const isa::Launch&, const timing::Dispatcher::Ended&)> retimed;
        timing::Progress progress;
    };

    /// `chip` is the one that times launches alone. It gets the contents that overlapping launches leave.
    SideBySide(timing::Chip& chip, uint64_t room_bytes, Hooks hooks);

    timing::HostTimeline& timeline() { return timeline_; }
    const timing::HostTimeline& timeline() const { return timeline_; }

    /// Call it before a launch is timed alone, and `add` after.
    void expect_launch();
    void add(std::shared_ptr<const isa::Launch> launch, double alone_seconds);

    uint64_t held_bytes() const { return held_bytes_; }
    /// The step of the first launch that started late because earlier ones had to be settled to make room.
    std::optional<size_t> first_held_back() const { return first_held_back_; }

    static constexpr size_t most_launches_held = 1024;

private:
    /// A launch's trace, and for some launches a copy of the chip as it was before.
    struct Held {
        std::shared_ptr<const isa::Launch> launch;
        uint64_t bytes = 0;
        std::unique_ptr<timing::Chip> before;
        bool has_ended = false;
    };

    void reach(size_t index, const timing::HostStep& step, double time) override;
    std::optional<Ended> run_until(double limit) override;
    std::optional<Ended> run_together(double limit);
    void roll_back();
    bool wants_copy() const;
    void let_go(size_t step);

    timing::Chip& chip_;
    uint64_t room_bytes_;
    Hooks hooks_;
    timing::HostTimeline timeline_;

    std::map<size_t, Held> held_; ///< By step. Without `shared_chip_`, the first has a copy of the chip.
    size_t pending_ = 0;          ///< Those of them that have not ended
    uint64_t held_bytes_ = 0;
    std::unique_ptr<timing::Chip> next_copy_;
    size_t launches_since_copy_ = 0;
    uint64_t bytes_since_copy_ = 0;
    double reached_ = 0; ///< The time of the latest step that was reached
    std::optional<size_t> first_held_back_;

    std::unique_ptr<timing::Chip> shared_chip_;
    size_t shared_since_step_ = 0;
    std::optional<timing::Dispatcher> dispatcher_; ///< While the chip is not idle
    double dispatcher_origin_ = 0;
    size_t dispatched_ = 0; ///< The first so many of `ready_`
    /// The dispatcher was stopped, as by a time limit. From then on launches take turns.
    bool is_broken_ = false;
};

} // namespace davsim::analysis
