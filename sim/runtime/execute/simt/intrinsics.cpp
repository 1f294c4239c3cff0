// The intrinsics of davsim/intrinsics/simt.h, bar `call_threads`.
#include <cstring>

#include <fmt/core.h>

#include "runtime/execute/device.h"
#include "runtime/execute/launch.h"
#include "runtime/execute/simt/launch_state.h"

namespace davsim::execute::simt {
namespace {

thread_local Request configured;
uint64_t thread_stack_bytes = 1152;

Lane& running_lane(Site site) {
    if (!running.lane) {
        device().stop({Fault::Unsupported,
                       Severity::Error,
                       "this function is for SIMT threads, and other code calls it",
                       "launch the kernel with <<<grid, block, shared bytes, stream>>>, or call it from a __simt_vf__ "
                       "function that asc_vf_call starts",
                       {{site}}});
    }
    return *running.lane;
}

void stop_for(Stop stop, Site site) {
    running_lane(site);
    stop_lane({.stop = stop}, site);
}

} // namespace

Request take_request() {
    configured.stack_bytes = thread_stack_bytes;
    return std::exchange(configured, {});
}

} // namespace davsim::execute::simt

namespace davsim::simt {

using execute::simt::Intent;
using execute::simt::Lane;
using execute::simt::LaunchState;
using execute::simt::running_lane;
using execute::simt::Stop;
using execute::simt::stop_for;
using execute::simt::stop_lane;

void configure_threads(Extent grid, Extent block, uint32_t stream) {
    const execute::InlineLibraryCall entry(__builtin_return_address(0));
    const auto extent = [](uint32_t blocks) { return int64_t{std::min(blocks, 1U << 20)}; };
    configure_launch(grid.y == 1 && grid.z == 1 ? grid.x : extent(grid.x) * extent(grid.y) * extent(grid.z), stream);
    execute::simt::configured.grid = grid;
    execute::simt::configured.block = block;
}

void configure_dynamic_memory(uint64_t bytes) { execute::simt::configured.dynamic_bytes = std::min(bytes, 1024 * GiB); }

void configure_thread_stack(uint64_t bytes) { execute::simt::thread_stack_bytes = bytes; }

void* shared_variable(const char* name, uint64_t bytes, uint64_t alignment) noexcept {
    const execute::InlineLibraryCall entry(__builtin_return_address(0));
    const int64_t offset = LaunchState::current().offset_of(name, bytes, alignment);
    return execute::running.core->resources.memory[static_cast<size_t>(Memory::Ub)] + offset;
}

void* dynamic_memory() noexcept {
    const execute::InlineLibraryCall entry(__builtin_return_address(0));
    return shared_variable(nullptr, 0, 1);
}

int32_t lane_index() noexcept { return running_lane(__builtin_return_address(0)).number; }

uint64_t atomic_result() noexcept {
    *execute::running.lane->result_is_used = true;
    return execute::running.lane->value;
}

namespace warp {

void barrier() noexcept { stop_for(Stop::Barrier, __builtin_return_address(0)); }
void fence() noexcept { stop_for(Stop::Fence, __builtin_return_address(0)); }
void drop_cache() noexcept { stop_for(Stop::DropCache, __builtin_return_address(0)); }

uint64_t exchange(Exchange operation, DataType type, uint64_t bits, uint32_t lane, uint32_t width) noexcept {
    Lane& own = running_lane(__builtin_return_address(0));
    own.value = bits;
    own.second = uint64_t{width} << 32 | lane;
    stop_lane({Stop::Exchange, static_cast<uint8_t>(operation), type}, __builtin_return_address(0));
    return own.value;
}

void atomic(AtomicOperation operation, DataType type, uint32_t count, volatile void* address, uint64_t bits,
            uint64_t expected_bits) noexcept {
    Lane& own = running_lane(__builtin_return_address(0));
    own.pointer = static_cast<std::byte*>(const_cast<void*>(address));
    own.value = bits;
    own.second = expected_bits;
    stop_lane({Stop::Atomic, static_cast<uint8_t>(operation), type, Intent::Plain, count * bits_of(type) / 8},
              __builtin_return_address(0));
}

void load_uncached(void* variable, const void* address, uint32_t bytes) noexcept {
    running_lane(__builtin_return_address(0));
    stop_at_access(address, bytes, false, Intent::Uncached, __builtin_return_address(0));
    std::memcpy(variable, address, bytes);
}

void store_uncached(void* address, const void* variable, uint32_t bytes) noexcept {
    running_lane(__builtin_return_address(0));
    stop_at_access(address, bytes, true, Intent::Uncached, __builtin_return_address(0));
    std::memcpy(address, variable, bytes);
}

} // namespace warp
} // namespace davsim::simt
