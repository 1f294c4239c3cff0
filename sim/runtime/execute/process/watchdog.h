// Ends the program with a finding at its own line when it crashes, loops for ever or runs out of time.
#pragma once

#include <ctime>

#include "common/base/fatal_signals.h"
#include "runtime/execute/finding_log.h"

namespace davsim::execute {

class Core;

/// `timeout_seconds` is for the whole program; 0 for none. davsim sends SIGALRM when they are over.
void start_watchdog(double timeout_seconds);

/// Says that the kernel's code is still passing through basic blocks.
void feed_watchdog();

/// Watches the launch of this thread, for as long as it lives: for a loop so empty that the compiler gave it no hook,
/// for a stack that runs out, and for the time limit.
class LaunchWatch {
public:
    LaunchWatch();
    ~LaunchWatch();
    LaunchWatch(const LaunchWatch&) = delete;
    LaunchWatch& operator=(const LaunchWatch&) = delete;

private:
    SignalStack stack_;
    timer_t ticker_{};
};

Problem endless_loop(const Core& core, Site site);

} // namespace davsim::execute
