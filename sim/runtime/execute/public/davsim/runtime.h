// The host's side of the machine: device memory and launches. ACL is built on it.
#pragma once

#include "davsim/intrinsics/core.h"

namespace davsim {

/// Facts about the chip. The trace notes which of them a program has asked for, because with another answer the program
/// might have issued other instructions.
DAVSIM_EXPORT const char* chip_soc();
DAVSIM_EXPORT uint32_t chip_cores(CoreKind kind);
DAVSIM_EXPORT uint64_t chip_l2_bytes();
DAVSIM_EXPORT uint64_t chip_l2_bytes_per_core_cycle();
DAVSIM_EXPORT uint64_t chip_dram_bytes_per_core_cycle();

enum class Placement : uint8_t { Device, PinnedHost };

/// Null if the memory is full. The contents are undefined.
DAVSIM_EXPORT void* allocate(uint64_t bytes, Placement placement = Placement::Device);
/// False, with a finding, unless `pointer` is a live allocation with that placement.
DAVSIM_EXPORT bool release(void* pointer, Placement placement = Placement::Device);
DAVSIM_EXPORT uint64_t allocated_device_bytes();

/// Where the host queues work. Stream 0 is the default one.
struct HostQueue {
    uint32_t stream = 0;
    bool asynchronous = false;
};

/// Either side may be device or host memory. False, with a finding, if it runs past an allocation.
DAVSIM_EXPORT bool host_copy(void* destination, const void* source, uint64_t bytes, HostQueue queue = {});
DAVSIM_EXPORT bool host_set(void* destination, uint8_t byte, uint64_t bytes, HostQueue queue = {});
DAVSIM_EXPORT bool is_device_pointer(const void* pointer);
DAVSIM_EXPORT bool is_pinned_pointer(const void* pointer);

DAVSIM_EXPORT void synchronize(uint32_t stream);
DAVSIM_EXPORT void synchronize_all();

/// An event is a number that the caller chooses. It happens when the stream has done what was queued before it.
DAVSIM_EXPORT void record_event(uint32_t event, uint32_t stream);
DAVSIM_EXPORT void wait_for_event(uint32_t event, uint32_t stream);
DAVSIM_EXPORT void synchronize_event(uint32_t event);
/// Simulated time between two recorded events. False under a debugger, where the simulator cannot answer.
DAVSIM_EXPORT bool elapsed_seconds(uint32_t first, uint32_t last, double& seconds);
/// Whether the event has happened, at the host's simulated time. A second call before any time has passed is taken for
/// a loop that polls, and waits for the event. So does any call under a debugger.
DAVSIM_EXPORT bool has_happened(uint32_t event);

/// A stream's handle, as ACL and `<<<>>>` pass it around, is its number.
DAVSIM_INLINE uint32_t stream_of(const void* handle) {
    return static_cast<uint32_t>(reinterpret_cast<uint64_t>(handle));
}

/// `k<<<blocks, x, stream>>>(args)` is this call and then `k(args)`, which on the host is a stub.
DAVSIM_EXPORT void configure_launch(int64_t blocks, uint32_t stream);
/// What the report of this thread's next launch calls the allocation that `pointer` is in, if there is one.
DAVSIM_EXPORT void name_tensor(const char* name, const volatile void* pointer);
/// The body of a kernel's stub. `local_type` is the mangled name of a type in the stub, and so holds the stub's own
/// name. `place` is as in its KernelEntry. `arguments` points to each of the kernel's.
DAVSIM_HOST_EXPORT void launch_from_stub(const char* local_type, const char* place, const void* const* arguments);

} // namespace davsim
