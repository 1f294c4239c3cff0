// SIMT: a Vector core runs a block of threads, 32 to a warp. Loads and stores need no intrinsic: they are raw pointers.
#pragma once

#include "davsim/intrinsics/core.h"

namespace davsim::simt {

struct Extent {
    uint32_t x = 1;
    uint32_t y = 1;
    uint32_t z = 1;
};

/// On the host, in place of `configure_launch`: each block of the next launch is a block of threads.
DAVSIM_EXPORT void configure_threads(Extent grid, Extent block, uint32_t stream);
/// On the host: how much of UB the next launch's `extern __ubuf__` arrays have.
DAVSIM_EXPORT void configure_dynamic_memory(uint64_t bytes);
/// On the host: the stack of each thread in later launches.
DAVSIM_EXPORT void configure_thread_stack(uint64_t bytes);

/// In a kernel's scalar code: queues a block of threads on the Vector pipe. Each calls `invoke(function, arguments)`,
/// with a copy of the arguments' bytes.
DAVSIM_EXPORT_AS(StartsThreads)
void call_threads(Extent block, void (*invoke)(void* function, const void* arguments), void* function,
                  const void* arguments, uint64_t argument_bytes);

/// In the running core's UB. The address of `name` tells one variable from another.
__attribute__((const)) DAVSIM_EXPORT void* shared_variable(const char* name, uint64_t bytes,
                                                           uint64_t alignment) noexcept;
__attribute__((const)) DAVSIM_EXPORT void* dynamic_memory() noexcept;

__attribute__((const)) DAVSIM_EXPORT int32_t lane_index() noexcept;

enum class Exchange : uint8_t { Shuffle, ShuffleUp, ShuffleDown, ShuffleXor, Ballot, Sum, Max, Min };
enum class AtomicOperation : uint8_t {
    Add,
    Subtract,
    Swap,
    Max,
    Min,
    Increment,
    Decrement,
    CompareAndSwap,
    And,
    Or,
    Xor
};

/// Each of these is one instruction for the lanes that reach it together.
namespace warp {

/// For all threads of the block.
DAVSIM_EXPORT_AS(Warp) void barrier() noexcept;
DAVSIM_EXPORT_AS(Warp) void fence() noexcept;
DAVSIM_EXPORT_AS(Warp) void drop_cache() noexcept;

/// `type` matters to reductions, `lane` and `width` to shuffles.
DAVSIM_EXPORT_AS(Warp)
uint64_t exchange(Exchange operation, DataType type, uint64_t bits, uint32_t lane = 0, uint32_t width = 32) noexcept;

/// On `count` numbers side by side, which make up at most 8 bytes.
DAVSIM_EXPORT_AS(Warp)
void atomic(AtomicOperation operation, DataType type, uint32_t count, volatile void* address, uint64_t bits,
            uint64_t expected_bits = 0) noexcept;

/// A copy that does not go through the data cache. One side is the thread's own variable.
DAVSIM_EXPORT_AS(Warp) void load_uncached(void* variable, const void* address, uint32_t bytes) noexcept;
DAVSIM_EXPORT_AS(Warp) void store_uncached(void* address, const void* variable, uint32_t bytes) noexcept;

} // namespace warp

/// What the thread's last atomic found. The compiler drops the call if nothing needs it, and the chip is then faster.
__attribute__((pure)) DAVSIM_EXPORT uint64_t atomic_result() noexcept;

} // namespace davsim::simt
