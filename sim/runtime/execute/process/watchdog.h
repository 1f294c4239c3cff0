// Ends the program with a finding at its own line when it crashes, loops for ever or runs out of time.
#pragma once

#include "runtime/execute/finding_log.h"

namespace davsim::execute {

class Core;

/// `timeout_seconds` is for the whole program; 0 for none. davsim sends SIGALRM when they are over.
void start_watchdog(double timeout_seconds);

/// Says that the kernel's code is still passing through basic blocks.
void feed_watchdog();

/// Watches, for as long as it lives, for a loop so empty that the compiler gave it no hook.
class SpinWatch {
public:
    SpinWatch();
    ~SpinWatch();
    SpinWatch(const SpinWatch&) = delete;
    SpinWatch& operator=(const SpinWatch&) = delete;
};

Problem endless_loop(const Core& core, Site site);

} // namespace davsim::execute
