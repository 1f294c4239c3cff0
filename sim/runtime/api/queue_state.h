// A core's queues, and the event ids that they share with the kernel's own flags.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "ascendc/pipe.h"

namespace davsim::ascendc {

struct PipePair {
    Pipe from = Pipe::Scalar;
    Pipe to = Pipe::Scalar;
};

/// A flag that a queue has set and not yet waited for. It holds its event id until then.
struct PendingFlag {
    PipePair pipes;
    int id = 0;
    FlagOwner owner;
};

struct QueueBuffer {
    LocalView view;
    bool allocated = false;
    Site allocated_at = nullptr;
    std::optional<PendingFlag> release;
};

struct EnqueuedTensor {
    LocalView view;
    Site site = nullptr;
    std::optional<PendingFlag> ready;
};

struct Queue {
    const void* owner = nullptr;
    Arena* arena = nullptr;
    /// Its arena was reset. It still works, as on the chip, until its owner is given new buffers.
    bool retired = false;
    Site site = nullptr;
    PipePair pipes; ///< From producer to consumer
    size_t depth = 0;
    size_t next_buffer = 0;
    Site refused_at = nullptr; ///< The last EnQue that found it full
    std::vector<QueueBuffer> buffers;
    std::vector<EnqueuedTensor> enqueued;
};

struct EventHolder {
    bool held = false;
    QueueNumber queue = 0; ///< 0: the kernel itself
    Site site = nullptr;
};

struct QueueState {
    std::vector<Queue> queues;
    std::array<std::array<EventHolder, event_id_count>, size_t{pipe_count} * pipe_count> events{};

    AscendC::TPipe* pipe = nullptr;
    bool pipe_has_buffers = false;
    Site l0_flags_from = nullptr; ///< The TPipe that holds the first flags from M to MTE1
    /// The end of the highest buffer in each memory.
    std::array<uint64_t, memory_count> top_bytes{};
};

/// The most buffers of one TPipe. LocalView::buffer is a queue's number times this, plus the buffer's index.
constexpr unsigned most_buffers = 64;
constexpr unsigned most_queues = 1023;

/// Stops the program if the chip has no such path.
PipePair pipes_of(Route route);

/// Waits for every flag that the arena's queues still hold, and retires them. Reports tensors that were never freed.
void retire_queues(QueueState& state, const Arena& arena);
/// Takes back all its buffers, and leaves the core's modes as they are.
void release_arena(Arena& arena);

/// Stops the program, naming the holders, if all ids are held.
int lowest_free_event(const QueueState& state, PipePair pipes);

} // namespace davsim::ascendc
