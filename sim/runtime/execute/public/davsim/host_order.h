// What ACL tells and asks the check of the order between the host and its streams.
#pragma once

#include "davsim/intrinsics/core.h"

namespace davsim {

/// From now on it is a finding if the host follows a pointer into this allocation.
DAVSIM_EXPORT void hide_from_host(const void* allocation);
/// Kernels may use these bytes of pinned memory from now on. With no bytes, those from this start no longer.
DAVSIM_EXPORT void map_for_kernels(const void* start, uint64_t bytes);
/// It is a finding if the running launch writes these bytes, where Matmul's requests pass on the chip.
DAVSIM_EXPORT void reserve_for_requests(const void* start, uint64_t bytes);
/// The host has copied these bytes from the device: warns of those that nothing has written.
DAVSIM_EXPORT void check_download(const void* source, uint64_t bytes);
/// From now on each launch asks this for the number of the stream that it means.
DAVSIM_EXPORT void route_launches(uint32_t (*stream_for)(uint32_t given));
/// Waits for the stream. From now on it is a finding to launch on it.
DAVSIM_EXPORT void destroy_stream(uint32_t stream);
/// False if the event may not have happened yet, whatever the timing. With `--no-check` it is always true.
DAVSIM_EXPORT bool has_waited_for(uint32_t event);

} // namespace davsim
