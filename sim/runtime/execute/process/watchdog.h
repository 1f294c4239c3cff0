// Ends the program with a finding at its own line when it crashes or runs out of time.
#pragma once

#include "common/base/fatal_signals.h"

namespace davsim::execute {

/// `timeout_seconds` is for the whole program; 0 for none. davsim sends SIGALRM when they are over.
void start_watchdog(double timeout_seconds);

/// Watches the launch of this thread, for as long as it lives: for a stack that runs out, and for the time limit.
class LaunchWatch {
public:
    LaunchWatch();
    ~LaunchWatch();
    LaunchWatch(const LaunchWatch&) = delete;
    LaunchWatch& operator=(const LaunchWatch&) = delete;

private:
    SignalStack stack_;
};

} // namespace davsim::execute
