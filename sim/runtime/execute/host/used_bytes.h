// Which bytes of global memory a launch has read and written, for the check of races among streams and the host.
#pragma once

#include "common/isa/trace.h"
#include "runtime/execute/host/stream_order.h"

namespace davsim::execute {

/// Exactly the bytes of its allocations that a launch uses, in the fewest ranges: by use, and then by address.
std::vector<UsedBytes> bytes_used_by(const isa::Launch& launch);

} // namespace davsim::execute
