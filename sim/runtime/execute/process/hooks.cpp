// What the LLVM pass (compiler/pass) has a kernel's own code call: after each segment, which is how the C++ between
// calls costs time; before each load and store, which is how raw pointers are traced; and where SIMT threads stop.
#include <bit>
#include <ctime>

#include <fmt/core.h>

#include "davsim/float_bits.h"
#include "runtime/execute/byte_ranges.h"
#include "runtime/execute/device.h"
#include "runtime/execute/launch.h"
#include "runtime/execute/registers/function.h"
#include "runtime/execute/scalar_access.h"
#include "runtime/execute/simt/launch_state.h"

namespace davsim::execute {
namespace {

constexpr uint64_t segments_per_slice = uint64_t{1} << 22;
/// A thousand million segments would take the chip over a second, with every other pipe idle.
constexpr uint32_t most_idle_slices = 256;

uint64_t left_in_slice = segments_per_slice;

/// Now and then a core gives way in its scalar code too, and a loop that never issues anything is stopped.
[[gnu::noinline]] void end_slice(Site site) {
    left_in_slice = segments_per_slice;
    const InlineLibraryCall entry(site);
    // A core gives way only in its first idle slice. Otherwise an endless loop on every core would take that many times
    // as long to find.
    const uint32_t slices = ++running.core->idle_slices;
    if (slices > most_idle_slices) {
        device().stop({Fault::Timeout,
                       Severity::Error,
                       fmt::format("{} is in a loop that issues nothing and does not end", running.core->name()),
                       "check the loop's condition; a value that another core changes must be read through a volatile "
                       "pointer or a tensor",
                       {{running.site}}});
    }
    if (slices == 1 && !running.function) {
        running.core->yield();
    }
}

void on_access(const void* pointer, size_t bytes, isa::Access access, uint32_t manner, Site site) {
    if (running.lane) {
        simt::stop_at_access(pointer, bytes, access == isa::Access::Write, static_cast<simt::Intent::Manner>(manner),
                             site);
        return;
    }
    const AddressSpace& space = device().address_space();
    if (lies_in(pointer, space.arena(), space.bytes())) {
        const InlineLibraryCall entry(site);
        if (running.function) {
            running.function->scalar_access(site, pointer, bytes, access);
        } else {
            raw_access(*running.core, pointer, bytes, access);
        }
    }
}

} // namespace

extern "C" {

DAVSIM_EXPORT void davsim_ran(const protocol::CompiledSegment* segment) {
    if (running.lane) {
        return;
    }
    // A vector function has a scalar unit of its own, which keeps ahead of it.
    if (!running.function) {
        running.core->recorder.count(*segment);
    }
    if (--left_in_slice == 0) {
        end_slice(__builtin_return_address(0));
    }
}

DAVSIM_EXPORT void davsim_read(const void* pointer, size_t bytes, uint32_t manner) {
    on_access(pointer, bytes, isa::Access::Read, manner, __builtin_return_address(0));
}
DAVSIM_EXPORT void davsim_write(const void* pointer, size_t bytes, uint32_t manner) {
    on_access(pointer, bytes, isa::Access::Write, manner, __builtin_return_address(0));
}

DAVSIM_EXPORT void davsim_catch_up() {
    if (running.core) {
        running.core->launch.backlog.catch_up();
    }
}

DAVSIM_EXPORT void davsim_lend(const void* pointer) {
    if (device().memory().in_arena(pointer)) {
        davsim_catch_up();
    }
}

DAVSIM_EXPORT void* davsim_local_pointer(uint32_t offset, uint32_t address_space) {
    const InlineLibraryCall entry(__builtin_return_address(0));
    return pointer_to({offset, static_cast<Memory>(address_space)});
}

// Around a call of a library's function. A SIMT thread has no caller, and keeps none.
DAVSIM_EXPORT Site davsim_call_library() {
    return running.caller ? std::exchange(running.caller, site_of(__builtin_return_address(0))) : nullptr;
}
DAVSIM_EXPORT void davsim_library_returned(Site outer) { running.caller = outer; }

// Only a build for a chip with SIMT has the hooks from here to `davsim_clock`.
DAVSIM_EXPORT void davsim_join() {
    if (running.lane) {
        simt::stop_lane({.stop = simt::Stop::BasicBlock}, __builtin_return_address(0));
    } else if (running.function) {
        running.function->start_block();
    }
}
/// `bound` is the most threads that the function was compiled for, or 0 if it does not say.
DAVSIM_EXPORT void davsim_enter(const void* caller, uint64_t variable_bytes, uint32_t bound) {
    if (running.lane) {
        if (bound != 0) {
            *running.core->launch.simt->bound = bound;
        }
        simt::enter_function(caller, __builtin_return_address(0), variable_bytes);
    }
}
DAVSIM_EXPORT void davsim_leave(uint64_t variable_bytes) {
    if (running.lane) {
        simt::leave_function(variable_bytes);
    }
}

DAVSIM_EXPORT clock_t davsim_clock() {
    const InlineLibraryCall entry(__builtin_return_address(0));
    report({.severity = Severity::Warning,
            .message = "clock gives a rising count and not a time, because davsim times a kernel after it runs",
            .fix = "read times from the report"});
    static clock_t readings = 0;
    return ++readings;
}

// LLVM calls these to narrow to bfloat16, which libgcc lacks before version 13. The result is in a float's low bits.
DAVSIM_EXPORT float __truncsfbf2(float value) { return bits_to_float(float_to_bfloat16_bits(value)); }
DAVSIM_EXPORT float __truncdfbf2(double value) { return __truncsfbf2(float_rounded_to_odd(value)); }
}

} // namespace davsim::execute
