// The Ascend 950's other ways to order pipes: they take turns to hold a numbered mutex, or wait for another core.
#pragma once

#include "davsim/intrinsics/core.h"

namespace davsim {

constexpr unsigned mutex_count = 32;

/// `pipe` stalls until the work that the last holder had been given when it unlocked has ended.
DAVSIM_EXPORT void lock_mutex(Pipe pipe, unsigned id);
DAVSIM_EXPORT void unlock_mutex(Pipe pipe, unsigned id);

/// As `wait_for_signal`, but only `pipe` stalls. A Cube core counts the signals of its second Vector core from id 16
/// on.
DAVSIM_EXPORT void wait_for_signal_on(Pipe pipe, int id);

} // namespace davsim
