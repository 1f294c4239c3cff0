// A launch's schedule as the page reads it: `PackedSchedule` in web/play/data.d.ts.
#pragma once

#include <cstdint>
#include <string>

#include "common/results/schedule.h"

namespace davsim::report {

/// Rises when the scripts can no longer read an earlier one, which a stored page may hold.
constexpr int packed_schedule_format = 1;

/// Its instructions, footprints, flags and stretches of the critical path.
uint64_t item_count(const results::Schedule& schedule);

/// With at most `most_items`. The cores with most of the critical path come first, and the last that has room is cut
/// short. Of the rest only the busy shares are kept, in about `most_slices` over all pipes.
std::string schedule_json(const results::Schedule& schedule, double clock_hz, uint64_t most_items,
                          uint64_t most_slices);

} // namespace davsim::report
