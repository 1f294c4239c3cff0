// Each lane is a coroutine, on Boost's raw context switch. To advance a set of lanes, the warp jumps to the first. Each
// runs to its next stop and jumps straight on to the next lane, and the last one jumps back to the warp.
#include "runtime/execute/simt/lane.h"

#include <cstring>

#include <boost/context/detail/fcontext.hpp>
#include <fmt/core.h>
#include <sys/mman.h>

#include "runtime/execute/byte_ranges.h"
#include "runtime/execute/device.h"

#ifdef DAVSIM_SANITIZER_LIBRARY
#include <sanitizer/asan_interface.h>
#endif

// Kernels see these as constants: no thread can tell that they change while it is stopped.
extern "C" {
DAVSIM_EXPORT std::array<uint32_t, 3> davsim_thread_index;
DAVSIM_EXPORT std::array<davsim::simt::Extent, 3> davsim_thread_block;
}

// The code sets it before each place where a lane may stop.
extern "C" {
DAVSIM_EXPORT const davsim::protocol::CodePoint* davsim_next_point;
}

namespace davsim::execute::simt {
namespace {

// A warp switches lanes at each of its instructions. Boost's `fiber` would need two jumps for that, and a return that
// the host's processor mispredicts.
namespace context = boost::context::detail;

/// Below all the stacks. `enter_function` stops a thread long before it leaves its own.
constexpr size_t lane_guard_bytes = 256 * MiB;
constexpr size_t all_stacks_bytes = isa::warp_lanes * Lanes::stack_bytes;
/// What a call keeps on the chip's stack beside its variables: where it returns to, and a few registers.
constexpr uint64_t call_bytes = 32;

struct Turn {
    Lane* lanes = nullptr;
    uint32_t waiting = 0;
    void* scheduler = nullptr; ///< Its context
};
/// Only one warp runs at a time, since the host's threads take turns at the device.
Turn turn;

/// Leaves the caller's context in `own`, and comes back when something jumps there.
[[gnu::always_inline]] inline void pass_on(void*& own) {
    void* next = turn.scheduler;
    running.lane = nullptr;
    if (turn.waiting != 0) {
        Lane& lane = turn.lanes[std::countr_zero(turn.waiting)];
        turn.waiting &= turn.waiting - 1;
        running.lane = &lane;
        davsim_thread_index = lane.index;
        next = lane.context;
    }
    const context::transfer_t from = context::jump_fcontext(next, static_cast<void*>(&own));
    *static_cast<void**>(from.data) = from.fctx;
}

void run_lane(context::transfer_t from) noexcept {
    *static_cast<void**>(from.data) = from.fctx;
    Lane& lane = *running.lane;
    lane.stack_top = static_cast<const std::byte*>(__builtin_frame_address(0));
    lane.body->invoke(lane.body->function, lane.body->arguments);
    lane.point = nullptr;
    lane.intent = {};
    pass_on(lane.context);
}

[[gnu::cold]] void report_deep_stack(Lane& lane, uint64_t host_bytes, Site entry) {
    if (host_bytes > Lanes::stack_bytes / 2) {
        device().stop({Fault::Crash,
                       Severity::Error,
                       fmt::format("a thread overflowed its stack of {}", format_bytes(lane.stack_bytes)),
                       "keep large arrays in UB or global memory, and check that any recursion ends",
                       {{entry}}});
    }
    device().report({Fault::Capacity,
                     Severity::Warning,
                     fmt::format("a thread needs about {} B of stack here and has {} B, so the chip is likely to stop "
                                 "with a stack overflow",
                                 lane.frame_bytes, lane.stack_bytes),
                     "make its arrays smaller or its recursion a loop, or raise simt_stack_size in aclInit's file",
                     {{entry}}});
}

} // namespace

Lanes::Lanes()
    : stacks_(static_cast<std::byte*>(reserve_pages(lane_guard_bytes + all_stacks_bytes)) + lane_guard_bytes) {
    make_usable(stacks_, all_stacks_bytes);
    madvise(stacks_, all_stacks_bytes, MADV_NOHUGEPAGE);
    for (unsigned number = 0; number < lanes_.size(); ++number) {
        lanes_[number].number = number;
    }
}

Lanes::~Lanes() {
#ifdef DAVSIM_SANITIZER_LIBRARY
    ASAN_UNPOISON_MEMORY_REGION(stacks_, all_stacks_bytes);
#endif
    munmap(stacks_ - lane_guard_bytes, lane_guard_bytes + all_stacks_bytes);
}

void Lanes::start(unsigned number) {
    // Staggered, so that the lanes' frames fall into different sets of the host's cache.
    constexpr size_t stagger_bytes = 448;
    std::byte* top = stacks_ + ((number + 1) * stack_bytes) - (number * stagger_bytes);
#ifdef DAVSIM_SANITIZER_LIBRARY
    ASAN_UNPOISON_MEMORY_REGION(top - 4 * KiB, 4 * KiB);
#endif
    lanes_[number].context = context::make_fcontext(top, stack_bytes / 2, run_lane);
    lanes_[number].call_depth = 0;
    lanes_[number].frame_bytes = 0;
}

void Lanes::advance(uint32_t mask) {
    turn = {lanes_.data(), mask};
    pass_on(turn.scheduler);
}

bool Lanes::holds(const void* pointer) const { return lies_in(pointer, stacks_, all_stacks_bytes); }

void stop_lane(Intent intent, Site site) {
    Lane& lane = *running.lane;
    lane.intent = intent;
    lane.point = davsim_next_point;
    lane.site = site;
    pass_on(lane.context);
}

void enter_function(Site caller, Site entry, uint64_t variable_bytes) {
    Lane& lane = *running.lane;
    lane.frame_bytes += variable_bytes + call_bytes;
    const uint64_t depth_bytes = lane.stack_top - static_cast<const std::byte*>(__builtin_frame_address(0));
    if (lane.frame_bytes > lane.stack_bytes || depth_bytes > Lanes::stack_bytes / 2) {
        report_deep_stack(lane, depth_bytes, entry);
    }
    if (lane.call_depth++ > 0) {
        stop_lane({.stop = Stop::Call}, caller);
    }
}

void leave_function(uint64_t variable_bytes) {
    running.lane->frame_bytes -= variable_bytes + call_bytes;
    if (--running.lane->call_depth > 0) {
        stop_lane({.stop = Stop::Return}, nullptr);
    }
}

void show_block(davsim::simt::Extent index, davsim::simt::Extent block, davsim::simt::Extent grid) {
    davsim_thread_block = {index, block, grid};
}

bool is_built_in_variable(const void* pointer) {
    return lies_in(pointer, &davsim_thread_index, sizeof davsim_thread_index) ||
           lies_in(pointer, &davsim_thread_block, sizeof davsim_thread_block);
}

} // namespace davsim::execute::simt
