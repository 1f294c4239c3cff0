// Measures the time for which davsim was awake. A thread adds up short ticks, and a tick that comes far too late
// counts little: the process was stopped, as by Ctrl-Z, or its machine slept.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <thread>

namespace davsim::driver {

class Stopwatch {
public:
    using Seconds = std::chrono::duration<double>;

    Stopwatch();

    /// For any thread.
    Seconds elapsed() const { return elapsed_; }

    /// Calls `ring` once, on another thread, when that much has elapsed.
    void set_alarm(Seconds when, std::function<void()> ring);
    void cancel_alarm() { set_alarm({}, nullptr); }

private:
    void count_ticks(const std::stop_token& stop);

    std::atomic<Seconds> elapsed_{};
    std::mutex mutex_;
    Seconds alarm_time_{};
    std::function<void()> ring_;
    std::jthread counter_;
};

} // namespace davsim::driver
