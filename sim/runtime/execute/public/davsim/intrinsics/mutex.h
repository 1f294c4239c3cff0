// The Ascend 950's other way to order the pipes of a core: they take turns to hold a numbered mutex.
#pragma once

#include "davsim/intrinsics/core.h"

namespace davsim {

constexpr unsigned mutex_count = 32;

/// `pipe` stalls until the work that the last holder had been given when it unlocked has ended.
DAVSIM_EXPORT void lock_mutex(Pipe pipe, unsigned id);
DAVSIM_EXPORT void unlock_mutex(Pipe pipe, unsigned id);

} // namespace davsim
