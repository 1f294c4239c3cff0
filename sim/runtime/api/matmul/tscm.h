// TSCM: a Vector core's buffers in L1. It has no path there, so the Cube core that serves it makes its copies.
#pragma once

#include <functional>

#include "davsim/intrinsics/core.h"

namespace davsim::mm {

/// Whether a copy to `to` is a Vector core's, with a Cube core to make it.
bool is_tscm_copy(Address to);

/// `issue` runs on the Cube core, with the source in global memory. It reads within `source_bytes`.
void copy_to_tscm(Address from, uint64_t source_bytes, const std::function<void(Address from)>& issue);

} // namespace davsim::mm
