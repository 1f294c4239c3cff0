// Keeps a core's account of busy and stalled time, in a fixed amount of memory. It only observes.
#pragma once

#include <algorithm>
#include <vector>

#include "common/base/names.h"
#include "model/timing/launch_timing.h"

namespace davsim::timing {

class Activity {
public:
    Activity(CoreKind kind, uint32_t index) : timing_{.kind = kind, .index = index} {}

    /// Each pipe's spans come in order, but one pipe may be far ahead of another.
    void work(Pipe pipe, TickRange span);
    void scalar_work(TickRange span) {
        timing_.pipes[index_of(Pipe::Scalar)].busy += span.end - span.begin;
        if (sampling_) {
            sample(Pipe::Scalar, span);
        }
    }
    void stall(Pipe pipe, Stall reason, TickRange span, Pipe flag_setter, bool counts_as_busy) {
        PipeTiming& timing = timing_.pipes[index_of(pipe)];
        const Tick idle = span.end - std::clamp(busy_until_[index_of(pipe)], span.begin, span.end);
        timing.stalls[index_of(reason)] += span.end - span.begin;
        (counts_as_busy ? timing.counted_waits : timing.idle[index_of(reason)]) += idle;
        timing.idle_for_flags[index_of(flag_setter)] += reason == Stall::Flag ? idle : 0;
    }
    void bank_conflicts(Tick ticks) { timing_.bank_conflicts += ticks; }
    void queue_full(Pipe pipe, Tick ticks) { queue_full_[index_of(pipe)] += ticks; }
    void block_ran(TickRange span);
    CoreTotals totals(uint32_t core, const CacheOutcomes& l2) const;

    /// No span that was given so far ends after `time`.
    void start_sample(Tick time);

    bool needs_settling() const { return unsettled_.size() >= settle_at_ || sample_room_ < 0; }
    /// No span that is still to come begins before `time`.
    void settle(Tick time);

    CoreTiming finish();

private:
    void sample(Pipe pipe, TickRange span);

    CoreTiming timing_;
    std::array<Tick, pipe_count> busy_until_{};
    std::array<Tick, pipe_count> queue_full_{};
    std::vector<TickRange> unsettled_;
    size_t settle_at_ = 0;
    Tick any_busy_until_ = 0;
    Tick last_block_end_ = 0;
    bool sampling_ = false;
    int sample_room_ = 0;
};

} // namespace davsim::timing
