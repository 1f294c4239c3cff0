#pragma once

#include "common/results/schedule.h"
#include "model/analysis/timed_launch.h"

namespace davsim::analysis {

/// The pass must have kept a schedule.
results::Schedule schedule_of(const TimedLaunch& timed);

/// Shares memory for schedules among the launches of a program. Early ones get detail, and each gets an outline.
class ScheduleBudget {
public:
    timing::ScheduleLimits limits() const;
    void spend(const results::Schedule& schedule);

private:
    uint64_t spent_ = 0; ///< In spans, or their size in slices
};

} // namespace davsim::analysis
