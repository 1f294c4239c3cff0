#pragma once

#include <cstddef>
#include <vector>

#include "model/timing/ticks.h"

namespace davsim::timing {

/// A limit on requests in flight: a ring of the times when the latest end. The next must wait for the oldest of them.
class InFlight {
public:
    explicit InFlight(size_t most_requests) : ends_(most_requests) {}

    Tick room_at() const { return ends_[oldest_]; }
    void add(Tick end) {
        ends_[oldest_] = end;
        oldest_ = oldest_ + 1 == ends_.size() ? 0 : oldest_ + 1;
    }

private:
    std::vector<Tick> ends_;
    size_t oldest_ = 0;
};

} // namespace davsim::timing
