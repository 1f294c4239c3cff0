// TPipe and TBufPool, which hand out local memory.
//
// Each has an Arena, a bump allocator: it counts the bytes used in each memory, and a new buffer starts where the last
// one ended, on a block of 32 B. No buffer is freed alone; a reset frees them all. A pool's arena lies in one piece of
// its parent's. The core also keeps the end of the highest buffer in each memory, and what lies above that is the spare
// space that PopStackBuffer and the high-level functions use.
#include <algorithm>

#include <fmt/core.h>

#include "ascendc/system.h"
#include "common/base/units.h"
#include "davsim/rules.h"
#include "runtime/api/queue_state.h"

namespace davsim::ascendc {
namespace {

/// Select and others overwrite the top of UB.
constexpr uint64_t reserved_ub_bytes = 8 * KiB;

LocalView view_at(AscendC::TPosition position, uint64_t offset_bytes, uint64_t bytes) {
    if (memory_of(position) == Memory::Global) {
        unsupported("a local buffer at GM, CO2 or SPM", "on Atlas A2 these positions are global memory");
    }
    return {.offset_bytes = static_cast<uint32_t>(offset_bytes),
            .bytes = static_cast<uint32_t>(bytes),
            .memory = memory_of(position),
            .position = static_cast<uint8_t>(position)};
}

void raise_top(LocalView view) {
    uint64_t& top = core_state<QueueState>().top_bytes[static_cast<unsigned>(view.memory)];
    top = std::max(top, uint64_t{view.offset_bytes} + view.bytes);
}

void check_fits_pool(const Arena& arena, Memory memory, uint64_t end_bytes) {
    if (arena.pool.position == static_cast<uint8_t>(AscendC::TPosition::MAX)) {
        stop({.kind = Fault::QueueMisuse,
              .message = "the TBufPool has no memory",
              .fix = "call InitBufPool on it first"});
    }
    if (memory != arena.pool.memory) {
        stop({.kind = Fault::QueueMisuse, .message = "the buffer's position is not in its TBufPool's memory"});
    }
    if (end_bytes > arena.pool.bytes) {
        const std::string message =
            fmt::format("the buffers need {} B, but their TBufPool has {} B", end_bytes, arena.pool.bytes);
        report({.kind = Fault::Capacity, .message = message.c_str(), .fix = "give InitBufPool a greater length"});
    }
}

LocalView take_memory(Arena& arena, AscendC::TPosition position, uint32_t wanted_bytes, bool is_shared = false) {
    // A negative length arrives as nearly 4 GiB. It must not round up to nothing.
    const uint64_t bytes = std::min<uint64_t>(round_up<uint64_t>(wanted_bytes, block_bytes), 4 * GiB - block_bytes);
    uint32_t& used = arena.used_bytes[static_cast<unsigned>(memory_of(position))];
    LocalView view = view_at(position, (arena.is_pool ? arena.pool.offset_bytes : 0) + uint64_t{used}, bytes);
    if (position == AscendC::TPosition::TSCM && !is_shared && !arena.is_pool && task_ratio() == 2) {
        // The two Vector cores of a block have their buffers side by side in the one L1.
        used += view.bytes;
        raise_top(view_at(position, used, bytes));
        view.offset_bytes += this_core().sub_block * view.bytes;
    }
    if (arena.is_pool) {
        check_fits_pool(arena, view.memory, used + bytes);
    }
    used += view.bytes;
    raise_top(view);
    core_state<QueueState>().pipe_has_buffers = true;
    return view;
}

LocalView take_buffer(Arena& arena, AscendC::TPosition position, uint32_t bytes, QueueNumber queue,
                      bool is_shared = false) {
    if (++arena.buffers == most_buffers + 1) {
        report({.kind = Fault::Capacity,
                .message = "this is buffer 65, and a TPipe keeps track of 64",
                .fix = "merge TBufs and divide them with GetWithOffset"});
    }
    if (arena.is_pool && arena.buffers == arena.pool_buffers + 1U) {
        report_breach(Rule::PoolBuffers, {std::to_string(arena.buffers), std::to_string(arena.pool_buffers)});
    }
    const LocalView view = take_memory(arena, position, bytes, is_shared);
    if (view.bytes != 0) {
        declare_buffer(view.address(), view.bytes, queue);
    }
    return view;
}

void empty_arena(QueueState& state, Arena& arena) {
    retire_queues(state, arena);
    std::ranges::fill(arena.used_bytes, 0);
    arena.buffers = 0;
}

/// A kernel that resets in a loop gives the same objects new buffers each time, and they keep their numbers.
QueueNumber number_for(QueueState& state, const void* owner) {
    const auto old = std::ranges::find_if(state.queues, [&](const Queue& q) { return q.retired && q.owner == owner; });
    if (old != state.queues.end()) {
        return old - state.queues.begin() + 1;
    }
    if (state.queues.size() == most_queues) {
        unsupported("a block with more than 1023 queues");
    }
    state.queues.emplace_back();
    return state.queues.size();
}

/// The end of a queue's route at which its buffers are.
AscendC::TPosition local_end_of(Route route) {
    const bool at_source = memory_of(route.destination) == Memory::Global || memory_of(route.source) == Memory::L0C;
    return at_source ? route.source : route.destination;
}

void add_buffer(Queue& queue, QueueNumber number, Route route, uint32_t bytes, bool is_shared = false) {
    LocalView view = take_buffer(*queue.arena, local_end_of(route), bytes, number, is_shared);
    view.buffer = number * most_buffers + queue.buffers.size();
    queue.buffers.push_back({.view = view});
}

/// On a Cube core a TPipe reserves the first three flags from the Cube to MTE1 and sets them, as if L0A, L0B and the
/// bias table had just been read. It waits for them again when it is destroyed.
constexpr int l0_flags = 3;

/// Marks those ids as held while a TPipe has them, and as free otherwise.
void hold_l0_flags(QueueState& state) {
    std::fill_n(state.events[event_code(Pipe::Cube, Pipe::Mte1)].begin(), l0_flags,
                EventHolder{.held = state.l0_flags_from != nullptr, .site = state.l0_flags_from});
}

} // namespace

void open_pipe(AscendC::TPipe* pipe, Arena& arena) {
    const LibraryCall call(LibraryCost::Pipe);
    auto& state = core_state<QueueState>();
    if (state.pipe != nullptr && state.pipe != pipe && state.pipe_has_buffers) {
        report({.kind = Fault::QueueMisuse,
                .severity = Severity::Warning,
                .message = "a second TPipe hands out the memory that the first still holds",
                .fix = "call Destroy on the first, or share one TPipe"});
    }
    empty_arena(state, arena);
    state.pipe = pipe;
    state.pipe_has_buffers = false;
    init_soc_state();
    if (this_core().core == CoreKind::Cube && state.l0_flags_from == nullptr) {
        state.l0_flags_from = current_site();
        hold_l0_flags(state);
        for (int id = 0; id < l0_flags; ++id) {
            set_flag(Pipe::Cube, Pipe::Mte1, id);
        }
    }
}

void close_pipe(const AscendC::TPipe* pipe, Arena& arena, bool drain) {
    const LibraryCall call;
    auto& state = core_state<QueueState>();
    if (state.pipe == pipe) {
        release_arena(arena);
        state.pipe_has_buffers = false;
        for (int id = 0; id < l0_flags && state.l0_flags_from != nullptr; ++id) {
            wait_flag(Pipe::Cube, Pipe::Mte1, id);
        }
        state.l0_flags_from = nullptr;
        hold_l0_flags(state);
        if (drain) {
            barrier_all();
        }
        state.pipe = nullptr;
    } else {
        empty_arena(state, arena);
    }
}

void reset_arena(Arena& arena) {
    const LibraryCall call;
    release_arena(arena);
    if (!arena.is_pool) {
        init_soc_state();
    }
}

void release_arena(Arena& arena) {
    const LibraryCall call(LibraryCost::QueueCall);
    auto& state = core_state<QueueState>();
    empty_arena(state, arena);
    if (arena.is_pool) {
        return;
    }
    for (const Queue& queue : state.queues) {
        if (!queue.retired) {
            retire_queues(state, *queue.arena);
        }
    }
    state.events = {};
    hold_l0_flags(state);
    state.top_bytes = {};
    forget_buffers();
}

AscendC::TPipe* current_pipe() { return core_state<QueueState>().pipe; }

QueueNumber init_queue(Arena& arena, const void* owner, Route route, int32_t depth, int64_t buffers, uint32_t bytes,
                       bool is_shared) {
    const LibraryCall call(LibraryCost::QueueCall);
    if (buffers < 1 || buffers > most_buffers) {
        const std::string message = fmt::format("InitBuffer is asked for {} buffers", buffers);
        stop({.kind = Fault::QueueMisuse,
              .message = message.c_str(),
              .fix = "its arguments are the queue, the number of buffers (1 to 64), and the bytes in each"});
    }
    auto& state = core_state<QueueState>();
    const QueueNumber number = number_for(state, owner);
    Queue& queue = state.queues[number - 1];
    queue = {.owner = owner,
             .arena = &arena,
             .site = current_site(),
             .pipes = pipes_of(route),
             .depth = static_cast<size_t>(depth > 0 ? depth : buffers)};
    for (int64_t index = 0; index < buffers; ++index) {
        add_buffer(queue, number, route, bytes, is_shared);
    }
    return number;
}

void add_queue_buffer(QueueNumber number, Route route, int32_t depth, uint32_t bytes) {
    const LibraryCall call(LibraryCost::Call);
    Queue& queue = core_state<QueueState>().queues.at(number - 1);
    add_buffer(queue, number, route, bytes);
    queue.depth = depth > 0 ? depth : queue.buffers.size();
}

QueueNumber place_queue(Arena& arena, const void* owner, Route route, int32_t depth, const BufferPlace* buffers,
                        uint32_t count) {
    const LibraryCall call;
    uint32_t& used = arena.used_bytes[static_cast<unsigned>(memory_of(local_end_of(route)))];
    // The arena's count is pointed at each buffer's place in turn, and then put back. So, as the manual warns, the
    // buffers that InitBuffer places itself may overlap these.
    const uint32_t used_before = used;
    used = buffers[0].offset_bytes;
    const QueueNumber number = init_queue(arena, owner, route, depth, 1, buffers[0].bytes);
    for (uint32_t i = 1; i < count; ++i) {
        used = buffers[i].offset_bytes;
        add_queue_buffer(number, route, depth, buffers[i].bytes);
    }
    used = used_before;
    return number;
}

LocalView init_buffer(Arena& arena, AscendC::TPosition position, uint32_t bytes) {
    const LibraryCall call(LibraryCost::QueueCall);
    return take_buffer(arena, position, bytes, 0);
}

void init_pool(Arena& parent, Arena& pool, AscendC::TPosition position, uint32_t bytes, const Arena* shared) {
    const LibraryCall call(LibraryCost::QueueCall);
    empty_arena(core_state<QueueState>(), pool);
    if (shared == nullptr) {
        pool.pool = take_memory(parent, position, bytes);
        return;
    }
    check_fits_pool(*shared, memory_of(position), bytes);
    pool.pool = view_at(position, shared->pool.offset_bytes, round_up(bytes, block_bytes));
}

LocalView part_of(LocalView buffer, uint32_t offset_bytes, uint32_t bytes) {
    const LibraryCall call;
    const uint64_t end_bytes = uint64_t{offset_bytes} + bytes;
    if (end_bytes > buffer.bytes) {
        const std::string message = fmt::format("the tensor ends {} B into a TBuf of {} B", end_bytes, buffer.bytes);
        report({.kind = Fault::OutOfBounds,
                .severity = Severity::Warning,
                .message = message.c_str(),
                .fix = "Get counts elements, while InitBuffer counts bytes"});
    }
    buffer.offset_bytes += offset_bytes;
    buffer.bytes = bytes;
    return buffer;
}

LocalView static_view(AscendC::TPosition position, uint32_t offset_bytes, uint32_t bytes) {
    const LibraryCall call;
    const LocalView view = view_at(position, offset_bytes, bytes);
    if (bytes != 0) {
        declare_buffer(view.address(), bytes);
        raise_top(view);
    }
    return view;
}

LocalView spare_view(AscendC::TPosition position) {
    const LibraryCall call;
    const Memory memory = memory_of(position);
    const uint64_t top = core_state<QueueState>().top_bytes[static_cast<unsigned>(memory)];
    const uint64_t start = round_up<uint64_t>(top, block_bytes);
    uint64_t end = std::max(memory_bytes(memory), start);
    if (memory == Memory::Ub && start + reserved_ub_bytes < end) {
        end -= reserved_ub_bytes;
    }
    if (memory == Memory::Ub) {
        note_stack_taken({start, end - start});
    }
    return view_at(position, start, end - start);
}

} // namespace davsim::ascendc
