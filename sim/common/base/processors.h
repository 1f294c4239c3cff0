#pragma once

#include <sched.h>

namespace davsim {

/// The processors that this process may run on. Under Slurm or `taskset` they are fewer than the machine has.
inline unsigned usable_processors() {
    cpu_set_t allowed;
    return ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

} // namespace davsim
