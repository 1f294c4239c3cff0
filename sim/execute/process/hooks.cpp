// What the compiler's instrumentation calls from a kernel's own code: once for each basic block, which is how the
// C++ between calls costs time, and before each load and store, which is how raw pointers are traced.
#include <cstring>

#include <fmt/core.h>

#include "execute/device.h"
#include "execute/launch.h"
#include "execute/process/watchdog.h"
#include "execute/scalar_access.h"

namespace davsim::execute {
namespace {

constexpr uint64_t basic_blocks_per_slice = uint64_t{1} << 22;
/// A thousand million basic blocks would take the chip over a second, with every other pipe idle.
constexpr uint32_t most_idle_slices = 256;

uint64_t left_in_slice = basic_blocks_per_slice;

[[gnu::noinline]] void end_slice(Site site) {
    left_in_slice = basic_blocks_per_slice;
    if (!running.core) {
        return;
    }
    const Entry entry(site);
    feed_watchdog();
    // The first core to spin keeps the processor for longer, so that an endless loop on every core is found as soon.
    const uint32_t slices = ++running.core->idle_slices;
    if (slices > most_idle_slices) {
        device().stop(endless_loop(*running.core, site));
    }
    if (slices == 1) {
        running.core->yield();
    }
}

void on_access(const void* pointer, size_t bytes, isa::Access access, Site site) {
    const AddressSpace& space = device().address_space();
    if (reinterpret_cast<uint64_t>(pointer) - reinterpret_cast<uint64_t>(space.arena()) < space.bytes() &&
        running.core) {
        const Entry entry(site);
        raw_access(*running.core, pointer, bytes, access);
    }
}

} // namespace
} // namespace davsim::execute

using davsim::execute::on_access;
using davsim::isa::Access;

#define DAVSIM_ACCESS_HOOK(name, bytes, access)                                                                        \
    DAVSIM_EXPORT void name(const void* pointer) { on_access(pointer, bytes, access, __builtin_return_address(0)); }
#define DAVSIM_ACCESS_HOOKS(bytes)                                                                                     \
    DAVSIM_ACCESS_HOOK(__tsan_read##bytes, bytes, Access::Read)                                                        \
    DAVSIM_ACCESS_HOOK(__tsan_write##bytes, bytes, Access::Write)                                                      \
    DAVSIM_ACCESS_HOOK(__tsan_unaligned_read##bytes, bytes, Access::Read)                                              \
    DAVSIM_ACCESS_HOOK(__tsan_unaligned_write##bytes, bytes, Access::Write)

extern "C" {

DAVSIM_EXPORT void __sanitizer_cov_trace_pc() {
    ++davsim::execute::running.basic_blocks;
    if (--davsim::execute::left_in_slice == 0) {
        davsim::execute::end_slice(__builtin_return_address(0));
    }
}

DAVSIM_ACCESS_HOOKS(1)
DAVSIM_ACCESS_HOOKS(2)
DAVSIM_ACCESS_HOOKS(4)
DAVSIM_ACCESS_HOOKS(8)
DAVSIM_ACCESS_HOOKS(16)

DAVSIM_EXPORT void __tsan_read_range(const void* pointer, size_t bytes) {
    on_access(pointer, bytes, Access::Read, __builtin_return_address(0));
}
DAVSIM_EXPORT void __tsan_write_range(const void* pointer, size_t bytes) {
    on_access(pointer, bytes, Access::Write, __builtin_return_address(0));
}

DAVSIM_EXPORT void* __wrap_memmove(void* destination, const void* source, size_t bytes) {
    on_access(source, bytes, Access::Read, __builtin_return_address(0));
    on_access(destination, bytes, Access::Write, __builtin_return_address(0));
    return std::memmove(destination, source, bytes);
}
DAVSIM_EXPORT void* __wrap_memset(void* destination, int byte, size_t bytes) {
    on_access(destination, bytes, Access::Write, __builtin_return_address(0));
    return std::memset(destination, byte, bytes);
}
[[gnu::alias("__wrap_memmove")]] DAVSIM_EXPORT void* __wrap_memcpy(void*, const void*, size_t);
[[gnu::alias("__wrap_memmove")]] DAVSIM_EXPORT void* __tsan_memcpy(void*, const void*, size_t);
[[gnu::alias("__wrap_memmove")]] DAVSIM_EXPORT void* __tsan_memmove(void*, const void*, size_t);
[[gnu::alias("__wrap_memset")]] DAVSIM_EXPORT void* __tsan_memset(void*, int, size_t);

// The instrumentation also calls these, for what only a thread checker needs to know.
DAVSIM_EXPORT void __tsan_init() {}
DAVSIM_EXPORT void __tsan_func_entry(const void*) {}
DAVSIM_EXPORT void __tsan_func_exit() {}
DAVSIM_EXPORT void __tsan_vptr_read(const void*) {}
DAVSIM_EXPORT void __tsan_vptr_update(const void*, const void*) {}
}
