// Flags and barriers between the pipes of one core.
#pragma once

#include "davsim/intrinsics/sync.h"

enum pipe_t : int { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX = 10 };
enum event_t : int { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

namespace davsim::ascendc {

/// Any pipe but PIPE_ALL.
DAVSIM_INLINE constexpr Pipe pipe_of(pipe_t pipe) { return pipe == PIPE_FIX ? Pipe::Fixpipe : static_cast<Pipe>(pipe); }

/// A HardEvent's value holds its two pipes.
DAVSIM_INLINE constexpr uint8_t event_code(Pipe from, Pipe to) {
    return static_cast<unsigned>(from) * pipe_count + static_cast<unsigned>(to);
}

} // namespace davsim::ascendc

namespace AscendC {

using TEventID = int8_t;

#define DAVSIM_EVENT(from, to)                                                                                         \
    from##_##to =                                                                                                      \
        davsim::ascendc::event_code(davsim::ascendc::pipe_of(PIPE_##from), davsim::ascendc::pipe_of(PIPE_##to))
#define DAVSIM_EVENTS(a, b) DAVSIM_EVENT(a, b), DAVSIM_EVENT(b, a)
enum class HardEvent : uint8_t {
    DAVSIM_EVENTS(S, V),
    DAVSIM_EVENTS(S, MTE2),
    DAVSIM_EVENTS(S, MTE3),
    DAVSIM_EVENTS(V, MTE2),
    DAVSIM_EVENTS(V, MTE3),
    DAVSIM_EVENTS(MTE2, MTE3),
    DAVSIM_EVENTS(MTE1, MTE2),
    DAVSIM_EVENTS(MTE1, MTE3),
    DAVSIM_EVENTS(MTE1, M),
    DAVSIM_EVENTS(MTE2, M),
    DAVSIM_EVENTS(M, FIX),
    DAVSIM_EVENTS(MTE1, FIX),
    DAVSIM_EVENTS(MTE2, FIX),
    DAVSIM_EVENTS(M, V),
    DAVSIM_EVENTS(MTE1, V),
    DAVSIM_EVENT(V, V),
    DAVSIM_EVENT(FIX, FIX),
    DAVSIM_EVENT(FIX, S),
    DAVSIM_EVENT(M, S),
    DAVSIM_EVENT(FIX, MTE3),
    MAX = davsim::pipe_count * davsim::pipe_count
};
#undef DAVSIM_EVENTS
#undef DAVSIM_EVENT

enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };

} // namespace AscendC

namespace davsim::ascendc {

DAVSIM_INLINE constexpr Pipe sender_of(AscendC::HardEvent event) {
    return static_cast<Pipe>(static_cast<unsigned>(event) / pipe_count);
}
DAVSIM_INLINE constexpr Pipe receiver_of(AscendC::HardEvent event) {
    return static_cast<Pipe>(static_cast<unsigned>(event) % pipe_count);
}

} // namespace davsim::ascendc

DAVSIM_INLINE void set_flag(pipe_t from, pipe_t to, int id) {
    davsim::set_flag(davsim::ascendc::pipe_of(from), davsim::ascendc::pipe_of(to), id);
}
DAVSIM_INLINE void wait_flag(pipe_t from, pipe_t to, int id) {
    davsim::wait_flag(davsim::ascendc::pipe_of(from), davsim::ascendc::pipe_of(to), id);
}
DAVSIM_INLINE void pipe_barrier(pipe_t pipe) {
    if (pipe == PIPE_ALL) {
        davsim::barrier_all();
    } else {
        davsim::barrier(davsim::ascendc::pipe_of(pipe));
    }
}

namespace AscendC {

template <HardEvent event>
DAVSIM_INLINE void SetFlag(int32_t eventID) {
    davsim::set_flag(davsim::ascendc::sender_of(event), davsim::ascendc::receiver_of(event), eventID);
}

template <HardEvent event>
DAVSIM_INLINE void WaitFlag(int32_t eventID) {
    davsim::wait_flag(davsim::ascendc::sender_of(event), davsim::ascendc::receiver_of(event), eventID);
}

template <pipe_t pipe>
DAVSIM_INLINE void PipeBarrier() {
    ::pipe_barrier(pipe);
}

/// Holds the scalar unit until earlier memory accesses have ended.
template <MemDsbT memory>
DAVSIM_INLINE void DataSyncBarrier() {
    memory == MemDsbT::UB ? davsim::barrier_for_ub() : davsim::barrier_all();
}

template <pipe_t from, pipe_t to>
class TQueSync {
public:
    static_assert(from != PIPE_ALL && to != PIPE_ALL, "A flag joins two single pipes");

    DAVSIM_INLINE void SetFlag(TEventID id) { ::set_flag(from, to, id); }
    DAVSIM_INLINE void WaitFlag(TEventID id) { ::wait_flag(from, to, id); }
};

} // namespace AscendC
