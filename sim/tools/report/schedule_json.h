// A launch's schedule as the page reads it: `PackedSchedule` in web/play/data.d.ts.
#pragma once

#include <cstdint>
#include <string>

#include "common/results/schedule.h"

namespace davsim::report {

/// Rises when the scripts can no longer read an earlier one, which a stored page may hold.
constexpr int packed_schedule_format = 1;

/// With at most `most_items`, which schedule_budget.h chooses. Where instructions are left out, it keeps how busy each
/// pipe is, in about `most_slices` slices of time over all pipes.
std::string schedule_json(const results::Schedule& schedule, double clock_hz, uint64_t most_items,
                          uint64_t most_slices);

} // namespace davsim::report
