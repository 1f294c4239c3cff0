// Discrete-event simulation over a graph of dependencies. A queued step follows the one before it on its stream, and a
// wait for an event also follows that event's record. Once all that it follows are settled, a step begins. A copy or
// fill then books the link or DRAM, and is settled at once. A launch goes to the `LaunchQueue`, which says later when
// it ends. Settling a step lets its followers begin in turn.
#include "model/timing/host_timeline.h"

#include <utility>

namespace davsim::timing {

void LaunchQueue::reach(size_t index, const HostStep& step, double time) {
    if (step.launch_seconds) {
        ready_.push_back({index, time, *step.launch_seconds});
    }
}

std::optional<LaunchQueue::Ended> LaunchQueue::run_until(double limit) {
    if (ready_.empty()) {
        return std::nullopt;
    }
    const auto [step, since, seconds] = ready_.front();
    const double begin = std::max(since, last_end_);
    if (begin + seconds > limit) {
        return std::nullopt;
    }
    ready_.pop_front();
    last_end_ = begin + seconds;
    return Ended{step, {begin, last_end_}};
}

HostTimeline::HostTimeline(const config::Hardware& hardware, LaunchQueue& chip)
    : host_(hardware.host), dram_bytes_per_second_(hardware.dram.bytes_per_second * hardware.dram.efficiency),
      chip_(chip) {}

void HostTimeline::add(const HostStep& step) {
    steps_.push_back({step.event, step.launch_seconds});
    call(steps_.size() - 1);
    while (advance(now_)) {
    }
    for (Calendar<double>* unit : {&to_device_, &to_host_, &within_device_}) {
        unit->forget_before(now_);
    }
}

void HostTimeline::finish() {
    while (run_ahead()) {
    }
}

void HostTimeline::call(size_t index) {
    using enum isa::HostOpcode;
    const isa::HostEvent& event = steps_[index].event;
    if (steps_[index].launch_seconds) {
        now_ += host_.call_seconds;
        queue(index);
        return;
    }
    Interval& time = steps_[index].time = {now_, now_};
    switch (event.opcode) {
    case Allocate:
    case Free: {
        const bool pins = event.opcode == Allocate && event.pinned;
        now_ += host_.allocate_seconds + (pins ? static_cast<double>(event.bytes) / host_.pin_bytes_per_second : 0);
        time.end = now_;
        break;
    }
    case CopyToDevice:
    case CopyToHost:
    case CopyOnDevice:
    case Set:
        now_ += host_.call_seconds;
        if (event.asynchronous) {
            queue(index);
        } else {
            settle(index, begin(index, now_).value());
        }
        // The copy engine reads only locked pages, so the host itself takes pageable memory through a pinned buffer.
        if (!event.asynchronous || (!event.pinned && (event.opcode == CopyToDevice || event.opcode == CopyToHost))) {
            wait_for(index);
        }
        break;
    case Synchronize: wait_for(last_on_stream_, event.stream); break;
    case SynchronizeAll:
        finish();
        now_ = end();
        break;
    case RecordEvent: last_record_[event.event] = index; [[fallthrough]];
    case WaitForEvent: queue(index); break;
    case ReadElapsed:
        if (event.asynchronous) {
            poll(event.event);
            break;
        }
        wait_for(last_record_, event.source);
        [[fallthrough]];
    case SynchronizeEvent: wait_for(last_record_, event.event); break;
    case Query: break;
    }
}

void HostTimeline::queue(size_t index) {
    HostStep& step = steps_[index];
    step.time = {endless_seconds, endless_seconds};
    Waiting waiting{now_};
    const auto follow = [&](const std::map<uint32_t, size_t>& steps, uint32_t key) {
        if (const auto found = steps.find(key); found != steps.end() && steps_[found->second].is_settled()) {
            waiting.since = std::max(waiting.since, steps_[found->second].time.end);
        } else if (found != steps.end()) {
            followers_.emplace(found->second, index);
            ++waiting.steps;
        }
    };
    follow(last_on_stream_, step.event.stream);
    if (step.event.opcode == isa::HostOpcode::WaitForEvent) {
        follow(last_record_, step.event.event);
    }
    last_on_stream_[step.event.stream] = index;
    if (waiting.steps != 0) {
        waiting_[index] = waiting;
    } else if (const std::optional<Interval> time = begin(index, waiting.since)) {
        settle(index, *time);
    }
}

std::optional<Interval> HostTimeline::begin(size_t index, double time) {
    using enum isa::HostOpcode;
    if (steps_[index].launch_seconds) {
        coming_.emplace(time, index);
        return std::nullopt;
    }
    const auto take = [&](Calendar<double>& unit, double seconds) {
        const double start = unit.reserve(time, seconds);
        coming_.emplace(start, index);
        return Interval{start, start + seconds};
    };
    const isa::HostEvent& event = steps_[index].event;
    const auto bytes = static_cast<double>(event.bytes);
    const double on_link = host_.latency_seconds + bytes / std::min(host_.bytes_per_second, dram_bytes_per_second_);
    const double staging = event.pinned ? 0 : bytes / host_.staging_bytes_per_second;
    const bool crosses_link = !host_.shares_memory && (event.opcode == CopyToDevice || event.opcode == CopyToHost);
    if (crosses_link) {
        return take(event.opcode == CopyToDevice ? to_device_ : to_host_, on_link + staging);
    }
    switch (event.opcode) {
    case CopyToDevice:
    case CopyToHost:
    // DRAM both reads and writes each byte.
    case CopyOnDevice: return take(within_device_, 2 * bytes / dram_bytes_per_second_);
    case Set: return take(within_device_, bytes / dram_bytes_per_second_);
    default: return Interval{time, time};
    }
}

/// Also settles all that this lets begin. It uses a work list, not recursion: a stream may have a million copies behind
/// one launch.
void HostTimeline::settle(size_t index, Interval time) {
    steps_[index].time = time;
    for (std::set<size_t> settled{index}; !settled.empty();) {
        const size_t leader = settled.extract(settled.begin()).value();
        const double leader_end = steps_[leader].time.end;
        last_end_ = std::max(last_end_, leader_end);
        while (const auto link = followers_.extract(leader)) {
            const size_t follower = link.mapped();
            Waiting& waiting = waiting_[follower];
            waiting.since = std::max(waiting.since, leader_end);
            if (--waiting.steps != 0) {
                continue;
            }
            if (const std::optional<Interval> taken = begin(follower, waiting.since)) {
                steps_[follower].time = *taken;
                settled.insert(follower);
            }
            waiting_.erase(follower);
        }
    }
}

/// Does the next thing that happens on the chip. False if nothing does until `limit`.
bool HostTimeline::advance(double limit) {
    const bool one_comes = !coming_.empty() && coming_.begin()->first <= limit;
    if (const std::optional<LaunchQueue::Ended> ended = chip_.run_until(one_comes ? coming_.begin()->first : limit)) {
        settle(ended->step, ended->time);
        return true;
    }
    if (one_comes) {
        const auto [time, index] = coming_.extract(coming_.begin()).value();
        chip_.reach(index, steps_[index], time);
    }
    return one_comes;
}

void HostTimeline::wait_for(size_t index) {
    while (!steps_[index].is_settled() && run_ahead()) {
    }
    now_ = std::max(now_, steps_[index].time.end);
}

void HostTimeline::wait_for(const std::map<uint32_t, size_t>& steps, uint32_t key) {
    if (const auto found = steps.find(key); found != steps.end()) {
        wait_for(found->second);
    }
}

/// The host's own code takes no time, so a loop that polls an event would never end. When the host asks about the same
/// pending event twice at one moment, its clock therefore jumps to the earliest of the events that it has asked about.
void HostTimeline::poll(uint32_t event) {
    if (std::exchange(polled_at_, now_) != now_) {
        polled_.clear();
    }
    if (time_of(event) > now_ && !polled_.insert(event).second) {
        const auto first = [&] {
            return time_of(std::ranges::min(polled_, {}, [&](uint32_t one) { return time_of(one); }));
        };
        while (advance(first())) {
        }
        now_ = std::max(now_, first());
        polled_.clear();
    }
}

double HostTimeline::time_of(uint32_t event) const {
    const auto found = last_record_.find(event);
    return found == last_record_.end() ? 0 : steps_[found->second].time.end;
}

} // namespace davsim::timing
