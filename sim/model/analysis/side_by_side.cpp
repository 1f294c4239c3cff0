#include "model/analysis/side_by_side.h"

#include <algorithm>
#include <span>
#include <utility>

#include "common/base/units.h"

namespace davsim::analysis {
namespace {

/// A copy of the chip costs about as much as timing a few small launches.
constexpr size_t launches_between_copies = 128;
constexpr uint64_t copies_in_room = 16;
/// Above the rounding of a sum of times.
constexpr double least_delay_seconds = 1e-9;

template <typename T>
uint64_t bytes_of(const std::vector<T>& items) {
    return items.capacity() * sizeof(T);
}

uint64_t trace_bytes(const isa::Launch& launch) {
    uint64_t bytes = bytes_of(launch.streams) + bytes_of(launch.shapes) + bytes_of(launch.sites) +
                     bytes_of(launch.repeated_writes) + bytes_of(launch.simt.offsets);
    for (const isa::Stream& stream : launch.streams) {
        bytes += bytes_of(stream.instructions);
    }
    for (const isa::Shape& shape : launch.shapes) {
        bytes += bytes_of(shape.regions);
    }
    for (const isa::ThreadBlock& block : launch.simt.blocks) {
        bytes += bytes_of(block.instructions);
    }
    return bytes;
}

} // namespace

SideBySide::SideBySide(timing::Chip& chip, uint64_t room_bytes, Hooks hooks)
    : chip_(chip), room_bytes_(room_bytes), hooks_(std::move(hooks)), timeline_(chip.hardware(), *this) {}

bool SideBySide::wants_copy() const {
    return launches_since_copy_ >= launches_between_copies || bytes_since_copy_ >= room_bytes_ / copies_in_room;
}

void SideBySide::expect_launch() {
    if (shared_chip_ && pending_ == 0 && !is_broken_) {
        chip_ = std::move(*shared_chip_);
        shared_chip_.reset();
        // The launches to come are timed as they are called, and so after the copies that are still queued.
        for (const timing::HostStep& step : std::span(timeline_.steps()).subspan(shared_since_step_)) {
            if (step.time.begin >= reached_) {
                chip_.observe(step.event);
            }
        }
    }
    if (!shared_chip_ && (held_.empty() || wants_copy())) {
        next_copy_ = std::make_unique<timing::Chip>(chip_);
    }
}

void SideBySide::add(std::shared_ptr<const isa::Launch> launch, double alone_seconds) {
    const uint64_t bytes = trace_bytes(*launch);
    const uint32_t stream = launch->host_stream;
    launches_since_copy_ = (next_copy_ ? 0 : launches_since_copy_) + 1;
    bytes_since_copy_ = (next_copy_ ? 0 : bytes_since_copy_) + bytes;
    held_bytes_ += bytes;
    ++pending_;
    held_[timeline_.steps().size()] = {std::move(launch), bytes, std::move(next_copy_)};
    timeline_.add({{.stream = stream}, alone_seconds});
    while ((held_bytes_ > room_bytes_ || pending_ > most_launches_held) && timeline_.run_ahead()) {
    }
}

void SideBySide::reach(size_t index, const timing::HostStep& step, double time) {
    reached_ = std::max(reached_, time);
    if (step.launch_seconds && time + least_delay_seconds < last_end_ && !first_held_back_ && !is_broken_) {
        first_held_back_ = index;
    } else if (!step.launch_seconds && shared_chip_) {
        shared_chip_->observe(step.event);
    }
    LaunchQueue::reach(index, step, std::max(time, last_end_));
}

std::optional<timing::LaunchQueue::Ended> SideBySide::run_until(double limit) {
    std::optional<Ended> ended;
    if (!is_broken_ && !ready_.empty() && (shared_chip_ || ready_.size() > 1)) {
        // It stays set if `run_together` throws.
        is_broken_ = true;
        ended = run_together(limit);
        is_broken_ = false;
    } else {
        ended = LaunchQueue::run_until(limit);
    }
    if (ended) {
        let_go(ended->step);
    }
    return ended;
}

std::optional<timing::LaunchQueue::Ended> SideBySide::run_together(double limit) {
    if (!shared_chip_) {
        roll_back();
    }
    const double clock_hz = chip_.hardware().clock_hz;
    if (!dispatcher_) {
        dispatcher_.emplace(*shared_chip_, timing::cores_of(chip_.hardware()), hooks_.progress);
        dispatcher_origin_ = ready_.front().since;
    }
    const auto ticks_at = [&](double time) {
        const double cycles = std::max(0.0, time - dispatcher_origin_) * clock_hz;
        return cycles < timing::cycles_of(timing::never / 4) ? timing::ticks_of_cycles(cycles) : timing::never / 2;
    };
    for (; dispatched_ < ready_.size(); ++dispatched_) {
        const Ready& ready = ready_[dispatched_];
        const isa::Launch& launch = *held_.at(ready.step).launch;
        hooks_.prepare(*shared_chip_, launch, dispatched_ == 0);
        dispatcher_->add(ready.step, launch, hooks_.pass(), ticks_at(ready.since));
    }
    const std::optional<timing::Dispatcher::Ended> ended = dispatcher_->run_until(ticks_at(limit));
    if (!ended) {
        return std::nullopt;
    }
    hooks_.retimed(*held_.at(ended->id).launch, *ended);
    const auto seconds_at = [&](double cycle) { return dispatcher_origin_ + cycle / clock_hz; };
    const auto first_cycle = static_cast<double>(ended->first_cycle);
    const auto cycles = static_cast<double>(ceil_div(ended->timing.duration, timing::ticks_per_cycle));
    const timing::Interval time{seconds_at(first_cycle - timing::cycles_of(ended->timing.overhead)),
                                seconds_at(first_cycle + cycles)};
    last_end_ = std::max(last_end_, time.end);
    ready_.erase(std::ranges::find(ready_, ended->id, &Ready::step));
    if (--dispatched_ == 0) {
        dispatcher_.reset();
    }
    return Ended{ended->id, time};
}

/// Takes the oldest copy of the chip, and brings it up to now: it runs the launches that have ended since then again,
/// and shows it the host's copies.
void SideBySide::roll_back() {
    shared_chip_ = std::move(held_.begin()->second.before);
    const std::vector<timing::HostStep>& steps = timeline_.steps();
    shared_since_step_ = held_.begin()->first;
    for (size_t step = shared_since_step_; step < steps.size(); ++step) {
        const auto held = held_.find(step);
        if (held != held_.end() && held->second.has_ended) {
            hooks_.prepare(*shared_chip_, *held->second.launch, true);
            shared_chip_->run(*held->second.launch, hooks_.progress);
            held_bytes_ -= held->second.bytes;
            held_.erase(held);
        } else if (held != held_.end()) {
            held->second.before.reset();
        } else if (steps[step].time.begin <= reached_) {
            shared_chip_->observe(steps[step].event);
        }
    }
}

/// A launch that has ended is still needed while a rollback would run it again.
void SideBySide::let_go(size_t step) {
    --pending_;
    const auto drop = [&](auto first, auto last) {
        std::for_each(first, last, [&](const auto& held) { held_bytes_ -= held.second.bytes; });
        held_.erase(first, last);
    };
    const auto ended = held_.find(step);
    ended->second.has_ended = true;
    if (shared_chip_) {
        drop(ended, std::next(ended));
    } else if (pending_ == 0 && wants_copy()) {
        drop(held_.begin(), held_.end());
    } else {
        auto needed = held_.begin();
        for (auto held = held_.begin(); held != held_.end(); ++held) {
            needed = held->second.before ? held : needed;
            if (!held->second.has_ended) {
                break;
            }
        }
        drop(held_.begin(), needed);
    }
}

} // namespace davsim::analysis
