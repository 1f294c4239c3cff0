// What a kernel's launch file puts between <<< and >>>: its blocks, and for SIMT their threads and shared memory.
#pragma once

#include "common/protocol/plan.h"
#include "tools/launch_file/launch_file.h"

namespace davsim::launch_file {

/// Defines `threads` and `blocks` for the file's arithmetic. `blocks: all` leaves the blocks at 0, and undefined.
protocol::Grid read_grid(LaunchFile& file, Architecture architecture);

} // namespace davsim::launch_file
