// Holds a process and all below it to limits on time and memory. RLIMIT_AS cannot do that: it counts addresses, and
// davsim's runtime reserves a terabyte of them.
#pragma once

#include "common/base/process.h"
#include "common/base/units.h"

namespace davsim::grade {

struct Limits {
    /// Of computing and of sleeping. Waiting for a processor is free, so a busy machine fails nobody.
    double seconds = 20;
    uint64_t memory_bytes = 2 * GiB;
};

enum class Breach { None, Time, Memory };

/// Until the process ends, or breaks a limit and is killed with all below it.
Breach watch(const Process& process, const Limits& limits);

} // namespace davsim::grade
