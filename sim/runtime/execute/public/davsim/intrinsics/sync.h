// Pipes meet only through flags and barriers, and cores through cross-core flags or global memory.
#pragma once

#include "davsim/intrinsics/core.h"

namespace davsim {

/// Names the queue that a flag belongs to, for findings and advice.
struct FlagOwner {
    uint16_t queue = 0; ///< As given to `declare_buffer`
    bool releases_buffer = false;
};

/// `from` raises the flag once its earlier work has ended, and carries on.
DAVSIM_EXPORT void set_flag(Pipe from, Pipe to, int id, FlagOwner owner = {});
/// `to` stalls until the flag is up, and clears it. Only a wait by the scalar pipe stalls the C++.
DAVSIM_EXPORT void wait_flag(Pipe from, Pipe to, int id, FlagOwner owner = {});

/// Later work on the pipe starts after its earlier work has ended.
DAVSIM_EXPORT void barrier(Pipe pipe);
/// The scalar unit waits until every pipe is empty.
DAVSIM_EXPORT void barrier_all();
/// The scalar unit waits until its stores to UB have landed. On some chips, that is `barrier_all`.
DAVSIM_EXPORT void barrier_for_ub();

/// Who sends a cross-core flag, and who receives it.
enum class SignalScope : uint8_t {
    SameKind,   ///< All cores of the caller's kind, to all of them
    VectorPair, ///< The Vector cores of a block, to both
    OtherKind,  ///< A block's Cube core to its Vector cores, or all of those together to the Cube core
    OneCore,    ///< A Vector core to its Cube core, or that to one of its Vector cores
};
constexpr unsigned signal_id_count = 16;

/// Fires when `pipe` has drained. When every sender has fired, each receiver's counter for `id` rises by one.
DAVSIM_EXPORT void signal_cores(SignalScope scope, Pipe pipe, int id);
/// The scalar unit waits until its counter for `id` is positive, and lowers it.
DAVSIM_EXPORT void wait_for_signal(int id);

} // namespace davsim
