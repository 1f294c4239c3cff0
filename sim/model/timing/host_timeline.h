// The host's calls in one row, and the streams that they queue work on. Times are in seconds from the first call.
//
// A later call can change how long a launch takes, so a step is settled only once the steps that it waits for are, and
// the chip is run no further than the host's clock.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "common/config/hardware.h"
#include "common/isa/trace.h"
#include "model/timing/calendar.h"

namespace davsim::timing {

constexpr double endless_seconds = std::numeric_limits<double>::infinity();

struct Interval {
    double begin = 0;
    double end = 0;
};

/// A call of the host's.
struct HostStep {
    isa::HostEvent event;                 ///< Of a launch, only the stream
    std::optional<double> launch_seconds; ///< Alone on the chip. Empty unless it is a launch.
    /// When its allocation, copy, fill or launch is under way. Endless until it is settled.
    Interval time{endless_seconds, endless_seconds};

    bool is_settled() const { return time.end != endless_seconds; }
    double seconds() const { return time.end - time.begin; }
};

/// The chip as the timeline sees it. This base class runs launches one after another, each for its time alone.
class LaunchQueue {
public:
    struct Ended {
        size_t step = 0;
        Interval time;
    };

    LaunchQueue() = default;
    LaunchQueue(const LaunchQueue&) = delete;
    LaunchQueue& operator=(const LaunchQueue&) = delete;
    virtual ~LaunchQueue() = default;

    /// A stream has come to a launch, a copy or a fill. Calls come in the order of time.
    virtual void reach(size_t index, const HostStep& step, double time);
    /// The launch that ends next, unless that is after `limit`.
    virtual std::optional<Ended> run_until(double limit);

protected:
    struct Ready {
        size_t step = 0;
        double since = 0;
        double seconds = 0;
    };

    std::deque<Ready> ready_;
    double last_end_ = 0;
};

class HostTimeline {
public:
    HostTimeline(const config::Hardware& hardware, LaunchQueue& chip);

    void add(const HostStep& step);
    /// Settles the next step on the chip, even if the host has not got that far. False if there is none.
    bool run_ahead() { return advance(endless_seconds); }
    /// Settles all steps.
    void finish();

    const std::vector<HostStep>& steps() const { return steps_; }
    /// What a ReadElapsed that has been added tells the program. Of an event that is still to come, only the sign
    /// counts.
    double elapsed_seconds(const isa::HostEvent& read) const {
        return time_of(read.event) - (read.asynchronous ? now_ : time_of(read.source));
    }
    /// When all that is settled is done.
    double end() const { return std::max(now_, last_end_); }

private:
    /// A step that waits for others.
    struct Waiting {
        double since = 0;
        unsigned steps = 0;
    };

    void call(size_t index);
    void queue(size_t index);
    /// Nothing holds the step back from `time` on. Empty for a launch, whose time the chip gives later.
    std::optional<Interval> begin(size_t index, double time);
    void settle(size_t index, Interval time);
    bool advance(double limit);
    void wait_for(size_t index);
    void wait_for(const std::map<uint32_t, size_t>& steps, uint32_t key);
    void poll(uint32_t event);
    /// When an event happens, as it was last recorded; 0 if it never was.
    double time_of(uint32_t event) const;

    config::Hardware::Host host_;
    double dram_bytes_per_second_;
    LaunchQueue& chip_;
    double now_ = 0; ///< The host's
    double last_end_ = 0;
    std::vector<HostStep> steps_;
    std::map<uint32_t, size_t> last_on_stream_;
    std::map<uint32_t, size_t> last_record_; ///< By event
    std::map<size_t, Waiting> waiting_;
    std::multimap<size_t, size_t> followers_;    ///< Of each step that is not settled
    std::set<std::pair<double, size_t>> coming_; ///< Steps that the chip has yet to hear of, by their time
    /// The events that the host has found not to have happened at `polled_at_`.
    std::set<uint32_t> polled_;
    double polled_at_ = 0;
    Calendar<double> to_device_;
    Calendar<double> to_host_;
    Calendar<double> within_device_;
};

} // namespace davsim::timing
