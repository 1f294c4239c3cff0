#include "tools/driver/stopwatch.h"

#include <algorithm>
#include <condition_variable>
#include <utility>

namespace davsim::driver {

Stopwatch::Stopwatch() : counter_([this](const std::stop_token& stop) { count_ticks(stop); }) {}

void Stopwatch::set_alarm(Seconds when, std::function<void()> ring) {
    const std::scoped_lock lock(mutex_);
    alarm_time_ = when;
    ring_ = std::move(ring);
}

void Stopwatch::count_ticks(const std::stop_token& stop) {
    constexpr std::chrono::milliseconds tick(20);
    constexpr Seconds longest_tick(0.25);
    std::condition_variable_any sleeper;
    std::unique_lock lock(mutex_);
    for (auto last = std::chrono::steady_clock::now(); !stop.stop_requested();) {
        sleeper.wait_for(lock, stop, tick, [] { return false; });
        const auto now = std::chrono::steady_clock::now();
        elapsed_ = elapsed() + std::min<Seconds>(now - std::exchange(last, now), longest_tick);
        if (ring_ && elapsed() >= alarm_time_) {
            std::exchange(ring_, nullptr)();
        }
    }
}

} // namespace davsim::driver
