// What a library tells davsim's checks, and asks of a run that skips values.
#pragma once

#include "davsim/intrinsics/core.h"

namespace davsim {

/// False with `--no-check`.
DAVSIM_EXPORT bool is_checking();

/// For a reset of the device: the allocations that are live now will not be reported as leaks.
DAVSIM_EXPORT void disown_allocations();

/// Whether this run is for timing alone, so that its values mean nothing.
DAVSIM_EXPORT bool skips_values();
/// Whether such a run leaves out a host copy of this size.
DAVSIM_EXPORT bool skips_copy_of(uint64_t bytes);
/// Call it before bytes of local memory from `peek` decide what is issued.
DAVSIM_EXPORT void require_values(Address start, uint64_t bytes);

} // namespace davsim
