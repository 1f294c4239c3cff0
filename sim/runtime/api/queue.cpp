// Queues (TQue), as flags between the pipe that fills a buffer and the pipe that uses it.
//
// EnQue sets a ready flag from the producer to the consumer, and DeQue waits for it. FreeTensor sets a release flag the
// other way, and the buffer's next AllocTensor waits for it. Buffers are given out round-robin. A flag holds an event
// id from its set to its wait. The waits stall a pipe, never the scalar unit, so a call that finds no buffer or no
// tensor can never succeed later, and stops the program.
#include <algorithm>

#include <fmt/core.h>

#include "runtime/api/queue_state.h"

namespace davsim::ascendc {
namespace {

Queue& queue_numbered(QueueState& state, QueueNumber number) {
    if (number == 0 || number > state.queues.size()) {
        stop({.kind = Fault::QueueMisuse, .message = "the queue has no buffers", .fix = "call InitBuffer on it first"});
    }
    return state.queues[number - 1];
}

/// Null for a tensor that no queue gave out.
QueueBuffer* buffer_of(QueueState& state, LocalView tensor) {
    const size_t number = tensor.buffer / most_buffers;
    const size_t index = tensor.buffer % most_buffers;
    if (number == 0 || number > state.queues.size() || index >= state.queues[number - 1].buffers.size()) {
        return nullptr;
    }
    return &state.queues[number - 1].buffers[index];
}

void warn_of_misuse(const Queue& queue, const char* message, const char* fix) {
    const RelatedLine origin{queue.site, "the queue gets its buffers here"};
    report({.kind = Fault::QueueMisuse,
            .severity = Severity::Warning,
            .message = message,
            .fix = fix,
            .related = &origin,
            .related_count = 1});
}

/// Sets a flag with the lowest free id. Within one pipe there is no flag: the vendor's compiler orders the Vector pipe
/// itself, and any other pipe gets a barrier.
std::optional<PendingFlag> raise_flag(QueueState& state, PipePair pipes, FlagOwner owner) {
    if (pipes.from == pipes.to) {
        if (pipes.from != Pipe::Vector) {
            barrier(pipes.from);
        }
        return std::nullopt;
    }
    const int id = lowest_free_event(state, pipes);
    state.events[event_code(pipes.from, pipes.to)][id] = {true, owner.queue, state.queues[owner.queue - 1].site};
    set_flag(pipes.from, pipes.to, id, owner);
    return PendingFlag{pipes, id, owner};
}

void consume_flag(QueueState& state, std::optional<PendingFlag>& flag) {
    if (flag) {
        wait_flag(flag->pipes.from, flag->pipes.to, flag->id, flag->owner);
        state.events[event_code(flag->pipes.from, flag->pipes.to)][flag->id] = {};
        flag.reset();
    }
}

bool has_room(const Queue& queue) { return queue.enqueued.size() < queue.depth; }

[[noreturn]] void stop_without_free_buffer(const Queue& queue) {
    std::vector<RelatedLine> related{{queue.site, "the queue gets its buffers here"}};
    for (const QueueBuffer& buffer : queue.buffers) {
        if (buffer.allocated_at != current_site() &&
            std::ranges::find(related, buffer.allocated_at, &RelatedLine::site) == related.end()) {
            related.push_back({buffer.allocated_at, "allocated here and not yet freed"});
        }
    }
    const std::string message =
        fmt::format("AllocTensor would wait for ever: the queue has {} buffer{} and none is free", queue.buffers.size(),
                    queue.buffers.size() == 1 ? "" : "s");
    stop({.kind = Fault::QueueMisuse,
          .message = message.c_str(),
          .fix = "call FreeTensor on each tensor when it is done with, or give InitBuffer more buffers",
          .related = related.data(),
          .related_count = static_cast<unsigned>(related.size())});
}

bool push_tensor(QueueState& state, QueueNumber number, LocalView tensor, PipePair pipes) {
    Queue& queue = state.queues[number - 1];
    if (!has_room(queue)) {
        queue.refused_at = current_site();
        const std::string message =
            "EnQue drops the tensor, because the queue is full at its depth of " + std::to_string(queue.depth);
        warn_of_misuse(queue, message.c_str(), "call DeQue first, or raise the depth in the queue's type");
        return false;
    }
    const QueueBuffer* buffer = buffer_of(state, tensor);
    if (buffer != nullptr && !buffer->allocated) {
        warn_of_misuse(queue, "EnQue is given a tensor that has been freed", "call FreeTensor after the last DeQue");
    }
    queue.enqueued.push_back(
        {buffer != nullptr ? buffer->view : tensor, current_site(), raise_flag(state, pipes, {.queue = number})});
    return true;
}

} // namespace

PipePair pipes_of(Route route) {
    using AscendC::TPosition;
    struct Path {
        Memory from;
        Memory to;
        PipePair pipes;
    };
    static constexpr Path paths[] = {
        {Memory::Global, Memory::Ub, {Pipe::Mte2, Pipe::Vector}},
        {Memory::Ub, Memory::Global, {Pipe::Vector, Pipe::Mte3}},
        {Memory::Ub, Memory::Ub, {Pipe::Mte2, Pipe::Mte3}}, // VECCALC too, so it does not order the Vector pipe
        {Memory::Global, Memory::L1, {Pipe::Mte2, Pipe::Mte1}},
        {Memory::Ub, Memory::L1, {Pipe::Mte3, Pipe::Mte1}},
        {Memory::Global, Memory::L0A, {Pipe::Mte2, Pipe::Cube}},
        {Memory::Global, Memory::L0B, {Pipe::Mte2, Pipe::Cube}},
        {Memory::L1, Memory::Global, {Pipe::Mte2, Pipe::Mte3}},
        {Memory::L1, Memory::L0A, {Pipe::Mte1, Pipe::Cube}},
        {Memory::L1, Memory::L0B, {Pipe::Mte1, Pipe::Cube}},
        {Memory::L1, Memory::Bias, {Pipe::Mte1, Pipe::Cube}},
        {Memory::L1, Memory::FixBuffer, {Pipe::Mte1, Pipe::Fixpipe}},
        {Memory::L0C, Memory::Global, {Pipe::Cube, Pipe::Fixpipe}},
        {Memory::L0C, Memory::L1, {Pipe::Cube, Pipe::Fixpipe}},
    };
    if (route.destination == TPosition::TSCM && this_core().core == CoreKind::Vector) {
        return {Pipe::Vector, Pipe::Vector}; // The Cube core orders these, as it serves the requests in order
    }
    const Memory from = memory_of(route.source);
    const Memory to = memory_of(route.destination);
    const auto* path = std::ranges::find_if(paths, [&](const Path& p) { return p.from == from && p.to == to; });
    if (path == std::end(paths)) {
        unsupported("a queue at this position or between these positions",
                    "on Atlas A2, CO2 is global memory, and the Cube and Vector cores share no local memory");
    }
    return path->pipes;
}

void retire_queues(QueueState& state, const Arena& arena) {
    const auto warn_of_leak = [](Site site, const char* message, const char* fix) {
        report({.kind = Fault::Leak, .severity = Severity::Warning, .message = message, .fix = fix, .site = site});
    };
    for (Queue& queue : state.queues) {
        if (queue.arena != &arena) {
            continue;
        }
        for (EnqueuedTensor& tensor : queue.enqueued) {
            warn_of_leak(tensor.site, "a tensor that is enqueued here is never dequeued",
                         "pair each EnQue with a DeQue");
            consume_flag(state, tensor.ready);
        }
        for (QueueBuffer& buffer : queue.buffers) {
            if (buffer.allocated && queue.enqueued.empty()) {
                warn_of_leak(buffer.allocated_at, "a tensor that is allocated here is never freed",
                             "call FreeTensor, or use a TBuf for scratch memory");
            }
            buffer.allocated = false;
            consume_flag(state, buffer.release);
        }
        queue.enqueued.clear();
        queue.retired = true;
    }
}

LocalView alloc_tensor(QueueNumber number) {
    const LibraryCall call(LibraryCost::QueueCall);
    auto& state = core_state<QueueState>();
    Queue& queue = queue_numbered(state, number);
    for (size_t tried = 0; tried < queue.buffers.size(); ++tried) {
        QueueBuffer& buffer = queue.buffers[queue.next_buffer];
        queue.next_buffer = queue.next_buffer + 1 == queue.buffers.size() ? 0 : queue.next_buffer + 1;
        if (!buffer.allocated) {
            buffer.allocated = true;
            buffer.allocated_at = current_site();
            consume_flag(state, buffer.release);
            return buffer.view;
        }
    }
    stop_without_free_buffer(queue);
}

void free_tensor(QueueNumber number, LocalView tensor) {
    const LibraryCall call(LibraryCost::QueueCall);
    auto& state = core_state<QueueState>();
    const Queue& queue = queue_numbered(state, number);
    QueueBuffer* buffer = buffer_of(state, tensor);
    const auto origin = static_cast<QueueNumber>(tensor.buffer / most_buffers);
    if (buffer == nullptr) {
        warn_of_misuse(queue, "FreeTensor is given a tensor that no queue allocated",
                       "free only what AllocTensor gave");
        return;
    }
    if (!buffer->allocated) {
        warn_of_misuse(queue, "FreeTensor is given a tensor that is already free", "free each tensor once");
        return;
    }
    if (origin != number) {
        warn_of_misuse(queue, "FreeTensor is given a tensor of another queue",
                       "free it on the queue that allocated it");
    }
    buffer->allocated = false;
    buffer->release = raise_flag(state, {queue.pipes.to, queue.pipes.from}, {.queue = origin, .releases_buffer = true});
}

bool enqueue(QueueNumber number, LocalView tensor) {
    const LibraryCall call(LibraryCost::QueueCall);
    auto& state = core_state<QueueState>();
    return push_tensor(state, number, tensor, queue_numbered(state, number).pipes);
}

bool enqueue(QueueNumber number, LocalView tensor, Route route) {
    const LibraryCall call(LibraryCost::QueueCall);
    auto& state = core_state<QueueState>();
    queue_numbered(state, number); // Stops if there is no such queue
    return push_tensor(state, number, tensor, pipes_of(route));
}

LocalView dequeue(QueueNumber number, uint16_t buffer) {
    const LibraryCall call(LibraryCost::QueueCall);
    auto& state = core_state<QueueState>();
    Queue& queue = queue_numbered(state, number);
    if (queue.enqueued.empty()) {
        const RelatedLine refusal{queue.refused_at, "this EnQue found the queue full"};
        stop({.kind = Fault::QueueMisuse,
              .message = "DeQue finds the queue empty",
              .fix = "each DeQue needs an earlier EnQue on the same queue, within the queue's depth",
              .related = &refusal,
              .related_count = queue.refused_at != nullptr ? 1U : 0U});
    }
    auto tensor = std::ranges::find(queue.enqueued, buffer, [](const EnqueuedTensor& t) { return t.view.buffer; });
    if (buffer == 0 || tensor == queue.enqueued.end()) {
        tensor = queue.enqueued.begin();
    }
    consume_flag(state, tensor->ready);
    const LocalView view = tensor->view;
    queue.enqueued.erase(tensor);
    return view;
}

void free_all_events(QueueNumber number) {
    const LibraryCall call(LibraryCost::QueueCall);
    auto& state = core_state<QueueState>();
    if (number != 0) {
        for (QueueBuffer& buffer : queue_numbered(state, number).buffers) {
            consume_flag(state, buffer.release);
        }
    }
}

QueueStatus queue_status(QueueNumber number) {
    const LibraryCall call;
    if (number == 0) {
        return {.enqueued = 0, .has_room = true, .has_free_buffer = false};
    }
    const Queue& queue = queue_numbered(core_state<QueueState>(), number);
    return {static_cast<int32_t>(queue.enqueued.size()), has_room(queue),
            !std::ranges::all_of(queue.buffers, &QueueBuffer::allocated)};
}

} // namespace davsim::ascendc
