// What a library tells davsim's checks, and asks of a run that skips values.
#pragma once

#include "davsim/intrinsics/core.h"

namespace davsim {

/// False with `--no-check`.
DAVSIM_EXPORT bool is_checking();

/// The device is reset, so the allocations that are live now are no leaks.
DAVSIM_EXPORT void disown_allocations();

/// This is a run for timing alone, whose results mean nothing.
DAVSIM_EXPORT bool skips_values();
/// It is, and a host copy of this size would not be made.
DAVSIM_EXPORT bool skips_copy_of(uint64_t bytes);
/// Call it before bytes of local memory from `peek` decide what is issued.
DAVSIM_EXPORT void require_values(Address start, uint64_t bytes);

} // namespace davsim
