// What a kernel's launch file puts between <<< and >>>: its blocks, and for SIMT their threads and shared memory.
#pragma once

#include "launch/launch_file.h"
#include "link/plan.h"

namespace davsim::launch {

/// Defines `threads` and `blocks` for the file's arithmetic. `blocks: all` leaves the blocks at 0, and undefined.
link::Grid read_grid(LaunchFile& file, bool has_simt);

} // namespace davsim::launch
