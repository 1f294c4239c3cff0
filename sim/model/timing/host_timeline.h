// The host's calls in one row, its streams, and the three things that they share: the link in each direction, and the
// chip. Times are in seconds from the first call.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>

#include "common/config/hardware.h"
#include "common/isa/trace.h"
#include "model/timing/calendar.h"

namespace davsim::timing {

struct Interval {
    double begin = 0;
    double end = 0;
};

class HostTimeline {
public:
    explicit HostTimeline(const config::Hardware& hardware);

    /// When its allocation, copy or fill is under way. Empty for the other events.
    Interval run(const isa::HostEvent& event);
    /// Launches take turns on the chip, whatever their streams.
    Interval launch(uint32_t stream, double seconds);

    /// When an event happened, as it was last recorded; 0 if it never was.
    double time_of(uint32_t event) const;
    /// What a ReadElapsed that has been run tells the program.
    double elapsed_seconds(const isa::HostEvent& read) const {
        return time_of(read.event) - (read.asynchronous ? now_ : time_of(read.source));
    }
    /// When all that was queued is done.
    double end() const { return std::max(now_, last_end_); }

private:
    Interval spend(double seconds);
    void poll(uint32_t event);
    Interval queue(Calendar<double>& unit, uint32_t stream, double seconds, bool blocks_host);
    Interval copy(Calendar<double>& direction, const isa::HostEvent& event);

    config::Hardware::Host host_;
    double dram_bytes_per_second_;
    double now_ = 0; ///< The host's
    double last_end_ = 0;
    std::map<uint32_t, double> stream_ends_;
    std::map<uint32_t, double> events_;
    /// The events that the host has found not to have happened at `polled_at_`.
    std::set<uint32_t> polled_;
    double polled_at_ = 0;
    Calendar<double> to_device_;
    Calendar<double> to_host_;
    Calendar<double> chip_;
};

} // namespace davsim::timing
