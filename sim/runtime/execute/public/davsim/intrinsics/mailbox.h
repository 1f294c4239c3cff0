// For a library in which one core of a block works for another: shared state, and notices that order the two.
#pragma once

#include "davsim/intrinsics/library.h"

namespace davsim {

DAVSIM_EXPORT void* block_state_in(unsigned slot, void* (*create)(), void (*destroy)(void*));

/// One T for all cores of the running block, until the launch ends. Using it takes no time and orders nothing.
/// For prebuilt code only, like `core_state`.
template <typename T>
T& block_state() {
    static const unsigned slot = new_core_state_slot();
    return *static_cast<T*>(
        block_state_in(slot, []() -> void* { return new T(); }, [](void* state) { delete static_cast<T*>(state); }));
}

/// Global memory of the library's own, with undefined contents, until the launch ends.
DAVSIM_EXPORT Address launch_scratch(uint64_t bytes);

/// A cross-core flag that is sent once, and so needs none of the kernel's ids.
enum class Notice : uint32_t {};

DAVSIM_EXPORT Notice new_notice();
/// Fires when `pipe` has drained.
DAVSIM_EXPORT void send_notice(Notice notice, Pipe pipe);
/// Asking takes no time and orders nothing.
DAVSIM_EXPORT bool has_fired(Notice notice);
/// The scalar unit waits for it. A deadlock is described as "<core> waits for <what>".
DAVSIM_EXPORT void await_notice(Notice notice, const char* what);

/// Lets every other core run as far as it can, and goes on once `is_over(context)`. It takes no time and orders
/// nothing.
DAVSIM_EXPORT void give_way_until(bool (*is_over)(const void*), const void* context, const char* what);

} // namespace davsim
