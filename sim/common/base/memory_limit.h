// The one limit on the memory that a run takes beside the program's own data, and how it is shared out.
#pragma once

#include "common/base/units.h"

namespace davsim {

struct MemoryLimit {
    uint64_t bytes = 4 * GiB;

    /// The largest trace of one launch. It gets a third, because the program holds it twice while it grows, and davsim
    /// may still hold the trace of the launch before.
    uint64_t trace_bytes() const { return bytes / 3; }
    /// The largest trace that a trial of advice may copy.
    uint64_t trial_bytes() const { return bytes / 8; }
    /// Of the launches that a later one may still overlap.
    uint64_t pending_traces_bytes() const { return bytes / 16; }
    /// Of the instructions whose values the program has yet to compute.
    uint64_t backlog_bytes() const { return bytes / 16; }
    /// The figures of all launches and host calls so far.
    uint64_t results_bytes() const { return bytes / 4; }
    /// Of each of the program's two streams of output.
    uint64_t held_output_bytes() const { return bytes / 64; }
};

} // namespace davsim
