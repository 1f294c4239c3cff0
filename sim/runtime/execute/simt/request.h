// What a launch on a chip with SIMT knows beyond any other.
#pragma once

#include <cstddef>
#include <optional>

#include "davsim/intrinsics/simt.h"

namespace davsim::execute {
class Core;
struct Issued;
} // namespace davsim::execute

namespace davsim::execute::simt {

using davsim::simt::Extent;

struct Request {
    Extent grid;
    std::optional<Extent> block; ///< Empty if the kernel's own code is scalar
    const void* site = nullptr;  ///< The line that launches it
    uint64_t dynamic_bytes = 0;
    uint64_t stack_bytes = 0;
};

/// What the host has configured since the last launch.
Request take_request();

/// The body of a block of a launch that has threads.
void run_kernel_threads(void (*invoke)(void* kernel, const void* arguments), void* kernel, const void* arguments);

/// Runs the threads of a Simt instruction, which its pipe has reached.
void run_thread_block(Core& core, const Issued& instruction);

/// For an instruction of another unit in a thread's code.
[[noreturn]] void stop_at_scalar_call();

} // namespace davsim::execute::simt
