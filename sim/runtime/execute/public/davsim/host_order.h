// The calls by which ACL drives the check for races between the host and its streams.
#pragma once

#include "davsim/intrinsics/core.h"

namespace davsim {

/// From now on it is a finding if the host follows a pointer into this allocation.
DAVSIM_EXPORT void hide_from_host(const void* allocation);
/// Kernels may use these bytes of pinned memory from now on. A size of 0 withdraws the range that has this start.
DAVSIM_EXPORT void map_for_kernels(const void* start, uint64_t bytes);
/// It is a finding if the running launch writes these bytes, where Matmul's requests pass on the chip.
DAVSIM_EXPORT void reserve_for_requests(const void* start, uint64_t bytes);
/// The host has copied these bytes from the device: warns of those that nothing has written.
DAVSIM_EXPORT void check_download(const void* source, uint64_t bytes);
/// From now on each launch calls `stream_for` to turn the stream that it was given into the one that it runs on.
DAVSIM_EXPORT void route_launches(uint32_t (*stream_for)(uint32_t given));
/// Waits for the stream. From now on it is a finding to launch on it.
DAVSIM_EXPORT void destroy_stream(uint32_t stream);
/// False if the event may not have happened yet, whatever the timing. With `--no-check` it is always true.
DAVSIM_EXPORT bool has_waited_for(uint32_t event);

} // namespace davsim
