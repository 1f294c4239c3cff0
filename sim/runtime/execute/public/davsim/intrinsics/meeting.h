// Barriers between cores, for a library that on the chip would poll flags in global memory. Here each wait is an
// explicit dependency on the arrivals, so no polls are simulated.
#pragma once

#include "davsim/intrinsics/core.h"

namespace davsim {

struct Meeting {
    uint64_t name = 0;     ///< Tells it from other meetings. The address of its flag will do
    uint32_t senders = 1;  ///< A round is complete when this many cores have arrived
    bool consumed = false; ///< One wait uses up a round. Otherwise every core sees every round.
};

/// Arrives when `pipe` has drained.
DAVSIM_EXPORT void arrive_at(const Meeting& meeting, Pipe pipe);
/// The scalar unit waits for the next round. `what` names the call in a deadlock.
DAVSIM_EXPORT void wait_at(const Meeting& meeting, const char* what);

} // namespace davsim
