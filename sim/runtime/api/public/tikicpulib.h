// The vendor's CPU-debug interface. Its launches run on the simulator like any other, and wait for the kernel.
#pragma once

// Hosts count on getting these from here.
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <string>
#include <vector>

#include "kernel_operator.h"
#include "securec.h"

enum class KernelMode : uint8_t { MIX_MODE, AIC_MODE, AIV_MODE };

namespace davsim::ascendc {

DAVSIM_HOST_EXPORT void* allocate_shared(size_t bytes);
DAVSIM_HOST_EXPORT void release_shared(void* pointer);

/// The vendor forks a process for each core, so a kernel can read the host's own memory, though its writes are lost.
/// For a pointer to that this gives a copy in device memory, with a warning. Any other comes back as it is.
DAVSIM_HOST_EXPORT uint8_t* readable_by_cores(uint8_t* pointer);
/// Waits for the launch, and frees those copies.
DAVSIM_HOST_EXPORT void end_debug_launch();

template <typename T>
DAVSIM_INLINE decltype(auto) debug_argument(T&& argument) {
    if constexpr (std::is_same_v<std::decay_t<T>, uint8_t*>) {
        return readable_by_cores(argument);
    } else {
        return static_cast<T&&>(argument);
    }
}

template <typename Kernel, typename... Arguments>
DAVSIM_INLINE void debug_launch(Kernel&& kernel, int64_t blocks, Arguments&&... arguments) {
    configure_launch(blocks, 0);
    kernel(debug_argument(static_cast<Arguments&&>(arguments))...);
    end_debug_launch();
}

} // namespace davsim::ascendc

namespace AscendC {

/// Device memory, zeroed, that the host may read and write too.
DAVSIM_INLINE void* GmAlloc(size_t size) { return davsim::ascendc::allocate_shared(size); }
DAVSIM_INLINE void GmFree(void* ptr) { davsim::ascendc::release_shared(ptr); }

/// The vendor's CPU model must be told a kernel's kind. davsim finds it as the chip's compiler does.
DAVSIM_INLINE void SetKernelMode(KernelMode /*mode*/) {}

} // namespace AscendC

/// The lambda leaves overloads and templates to be resolved by the arguments.
#define ICPU_RUN_KF(kernel, ...)                                                                                       \
    ::davsim::ascendc::debug_launch([&](auto&&... davsim_arguments) { kernel(davsim_arguments...); }, __VA_ARGS__)
