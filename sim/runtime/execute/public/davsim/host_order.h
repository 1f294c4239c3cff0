// What ACL tells and asks the check of the order between the host and its streams.
#pragma once

#include "davsim/intrinsics/core.h"

namespace davsim {

/// From now on it is a finding if the host follows a pointer into this allocation.
DAVSIM_EXPORT void hide_from_host(const void* allocation);
/// Waits for the stream. From now on it is a finding to launch on it.
DAVSIM_EXPORT void destroy_stream(uint32_t stream);
/// False if the event may not have happened yet, whatever the timing. With `--no-check` it is always true.
DAVSIM_EXPORT bool has_waited_for(uint32_t event);

} // namespace davsim
