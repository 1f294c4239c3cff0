// What the compiler's instrumentation calls from a kernel's own code: once for each basic block, which is how the
// C++ between calls costs time, and before each load and store, which is how raw pointers are traced.
#include <cmath>
#include <cstring>
#include <ctime>

#include <fmt/core.h>

#include "runtime/execute/device.h"
#include "runtime/execute/launch.h"
#include "runtime/execute/process/watchdog.h"
#include "runtime/execute/scalar_access.h"
#include "runtime/execute/simt/lane.h"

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
    const InlineLibraryCall entry(site);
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

void on_access(const void* pointer, size_t bytes, isa::Access access, simt::Intent::Manner manner, Site site) {
    if (running.lane) {
        simt::stop_at_access(pointer, bytes, access == isa::Access::Write, manner, site);
        return;
    }
    const AddressSpace& space = device().address_space();
    if (reinterpret_cast<uint64_t>(pointer) - reinterpret_cast<uint64_t>(space.arena()) < space.bytes() &&
        running.core) {
        const InlineLibraryCall entry(site);
        raw_access(*running.core, pointer, bytes, access);
    }
}

} // namespace
} // namespace davsim::execute

using davsim::execute::on_access;
using davsim::execute::running;
using davsim::execute::simt::Intent;
using davsim::isa::Access;

#define DAVSIM_ACCESS_HOOK(name, bytes, access, manner)                                                                \
    DAVSIM_EXPORT void name(const void* pointer) {                                                                     \
        on_access(pointer, bytes, Access::access, Intent::manner, __builtin_return_address(0));                        \
    }
#define DAVSIM_ACCESS_HOOK_PAIR(prefix, bytes, manner)                                                                 \
    DAVSIM_ACCESS_HOOK(prefix##read##bytes, bytes, Read, manner)                                                       \
    DAVSIM_ACCESS_HOOK(prefix##write##bytes, bytes, Write, manner)
#define DAVSIM_ACCESS_HOOKS(bytes)                                                                                     \
    DAVSIM_ACCESS_HOOK_PAIR(__tsan_, bytes, Plain)                                                                     \
    DAVSIM_ACCESS_HOOK_PAIR(__tsan_unaligned_, bytes, Unaligned)                                                       \
    DAVSIM_ACCESS_HOOK_PAIR(__tsan_volatile_, bytes, Volatile)                                                         \
    DAVSIM_ACCESS_HOOK_PAIR(__tsan_unaligned_volatile_, bytes, Volatile)

// The C library writes these results itself, and has no hooks.
#define DAVSIM_RESULT_HOOK(pointer)                                                                                    \
    on_access(pointer, sizeof *(pointer), Access::Write, Intent::Plain, __builtin_return_address(0))

extern "C" {

DAVSIM_EXPORT void __sanitizer_cov_trace_pc() {
    if (running.lane) {
        davsim::execute::simt::stop_lane({.stop = davsim::execute::simt::Stop::BasicBlock},
                                         __builtin_return_address(0));
        return;
    }
    ++running.basic_blocks;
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
    on_access(pointer, bytes, Access::Read, Intent::Unaligned, __builtin_return_address(0));
}
DAVSIM_EXPORT void __tsan_write_range(const void* pointer, size_t bytes) {
    on_access(pointer, bytes, Access::Write, Intent::Unaligned, __builtin_return_address(0));
}

DAVSIM_EXPORT void* __wrap_memmove(void* destination, const void* source, size_t bytes) {
    on_access(source, bytes, Access::Read, Intent::Unaligned, __builtin_return_address(0));
    on_access(destination, bytes, Access::Write, Intent::Unaligned, __builtin_return_address(0));
    return std::memmove(destination, source, bytes);
}
DAVSIM_EXPORT void* __wrap_memset(void* destination, int byte, size_t bytes) {
    on_access(destination, bytes, Access::Write, Intent::Unaligned, __builtin_return_address(0));
    return std::memset(destination, byte, bytes);
}
[[gnu::alias("__wrap_memmove")]] DAVSIM_EXPORT void* __wrap_memcpy(void*, const void*, size_t);
[[gnu::alias("__wrap_memmove")]] DAVSIM_EXPORT void* __tsan_memcpy(void*, const void*, size_t);
[[gnu::alias("__wrap_memmove")]] DAVSIM_EXPORT void* __tsan_memmove(void*, const void*, size_t);
[[gnu::alias("__wrap_memset")]] DAVSIM_EXPORT void* __tsan_memset(void*, int, size_t);

// Only a build for a chip with SIMT has the hooks from here to `clock`.
DAVSIM_EXPORT void __tsan_func_entry(const void* caller) {
    if (running.lane) {
        davsim::execute::simt::enter_function(caller, __builtin_return_address(0));
    }
}
DAVSIM_EXPORT void __tsan_func_exit() {
    if (running.lane) {
        davsim::execute::simt::leave_function();
    }
}

DAVSIM_EXPORT void __wrap_sincosf(float x, float* sine, float* cosine) {
    DAVSIM_RESULT_HOOK(sine);
    *sine = std::sin(x);
    DAVSIM_RESULT_HOOK(cosine);
    *cosine = std::cos(x);
}
DAVSIM_EXPORT float __wrap_modff(float x, float* whole) {
    DAVSIM_RESULT_HOOK(whole);
    return std::modf(x, whole);
}
DAVSIM_EXPORT float __wrap_frexpf(float x, int* exponent) {
    DAVSIM_RESULT_HOOK(exponent);
    return std::frexp(x, exponent);
}
DAVSIM_EXPORT float __wrap_remquof(float x, float y, int* quotient) {
    DAVSIM_RESULT_HOOK(quotient);
    return std::remquo(x, y, quotient);
}

DAVSIM_EXPORT clock_t __wrap_clock() {
    const davsim::execute::InlineLibraryCall entry(__builtin_return_address(0));
    davsim::report({.severity = davsim::Severity::Warning,
                    .message = "clock gives a rising count and not a time, because davsim times a kernel after it runs",
                    .fix = "read times from the report"});
    static clock_t readings = 0;
    return ++readings;
}

// The instrumentation also calls these, for what only a thread checker needs to know.
DAVSIM_EXPORT void __tsan_init() {}
DAVSIM_EXPORT void __tsan_vptr_read(const void*) {}
DAVSIM_EXPORT void __tsan_vptr_update(const void*, const void*) {}
}
