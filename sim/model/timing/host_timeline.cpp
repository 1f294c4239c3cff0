#include "model/timing/host_timeline.h"

#include <utility>

namespace davsim::timing {

HostTimeline::HostTimeline(const config::Hardware& hardware)
    : host_(hardware.host), dram_bytes_per_second_(hardware.dram.bytes_per_second * hardware.dram.efficiency) {}

Interval HostTimeline::spend(double seconds) {
    const double begin = now_;
    now_ += seconds;
    return {begin, now_};
}

Interval HostTimeline::queue(Calendar<double>& unit, uint32_t stream, double seconds, bool blocks_host) {
    spend(host_.call_seconds);
    unit.forget_before(now_);
    double& stream_end = stream_ends_[stream];
    const double begin = unit.reserve(std::max(now_, stream_end), seconds);
    stream_end = begin + seconds;
    last_end_ = std::max(last_end_, stream_end);
    now_ = blocks_host ? stream_end : now_;
    return {begin, stream_end};
}

/// The copy engine reads only locked pages, so the host itself takes pageable memory through a pinned buffer.
Interval HostTimeline::copy(Calendar<double>& direction, const isa::HostEvent& event) {
    const auto bytes = static_cast<double>(event.bytes);
    const double on_link = host_.latency_seconds + bytes / std::min(host_.bytes_per_second, dram_bytes_per_second_);
    const double staging = event.pinned ? 0 : bytes / host_.staging_bytes_per_second;
    return queue(direction, event.stream, on_link + staging, !event.asynchronous || !event.pinned);
}

/// The host's own code takes no time, so a loop of polls would never end. One that asks for the same event again
/// goes on to when the first of those that it has asked for happens.
void HostTimeline::poll(uint32_t event) {
    if (std::exchange(polled_at_, now_) != now_) {
        polled_.clear();
    }
    if (time_of(event) > now_ && !polled_.insert(event).second) {
        now_ = std::max(now_, time_of(std::ranges::min(polled_, {}, [&](uint32_t one) { return time_of(one); })));
        polled_.clear();
    }
}

Interval HostTimeline::run(const isa::HostEvent& event) {
    using enum isa::HostOpcode;
    const auto bytes = static_cast<double>(event.bytes);
    switch (event.opcode) {
    case Allocate: return spend(host_.allocate_seconds + (event.pinned ? bytes / host_.pin_bytes_per_second : 0));
    case Free: return spend(host_.allocate_seconds);
    case CopyToDevice: return copy(to_device_, event);
    case CopyToHost: return copy(to_host_, event);
    case CopyOnDevice: return queue(chip_, event.stream, 2 * bytes / dram_bytes_per_second_, !event.asynchronous);
    case Set: return queue(chip_, event.stream, bytes / dram_bytes_per_second_, !event.asynchronous);
    case Synchronize: now_ = std::max(now_, stream_ends_[event.stream]); break;
    case SynchronizeAll: now_ = end(); break;
    case RecordEvent: events_[event.event] = std::max(now_, stream_ends_[event.stream]); break;
    case WaitForEvent: stream_ends_[event.stream] = std::max(stream_ends_[event.stream], time_of(event.event)); break;
    case ReadElapsed:
        if (event.asynchronous) {
            poll(event.event);
            break;
        }
        [[fallthrough]];
    case SynchronizeEvent: now_ = std::max(now_, time_of(event.event)); break;
    case Query: break;
    }
    return {now_, now_};
}

Interval HostTimeline::launch(uint32_t stream, double seconds) { return queue(chip_, stream, seconds, false); }

double HostTimeline::time_of(uint32_t event) const {
    const auto found = events_.find(event);
    return found == events_.end() ? 0 : found->second;
}

} // namespace davsim::timing
