// Which part of a launch's schedule a page has room for.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "common/results/schedule.h"

namespace davsim::report {

constexpr double for_ever = std::numeric_limits<double>::infinity();

/// What is kept of a track.
struct Keeping {
    size_t rank = 0;            ///< Of the cores that run its block, by their part of the critical path
    double until_us = for_ever; ///< Later instructions are left out for lack of room
};

/// The room that all of it takes. An item is an instruction, a stall, a flag or a stretch of the critical path, and a
/// footprint counts as several.
uint64_t item_count(const results::Schedule& schedule);

/// For each track, so that at most `room` items are kept beside the critical path.
std::vector<Keeping> keeping_of(const results::Schedule& schedule, uint64_t room);

} // namespace davsim::report
