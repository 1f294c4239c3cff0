// How a quantity spreads over a launch whose length is not known yet. It is a histogram with a limited number of bins:
// whenever time outgrows them, neighbours are merged in pairs.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "model/timing/ticks.h"

namespace davsim::timing {

class TimeProfile {
public:
    /// The launch begins at `origin`.
    explicit TimeProfile(Tick origin) : origin_(origin) {}
    TimeProfile() = default;

    /// `amount` is spread evenly over `span`.
    void add(TickRange span, double amount);
    /// The amount in each of `count` equal slices of `duration`.
    std::vector<float> slices(Tick duration, uint32_t count) const;

private:
    Tick origin_ = 0;
    std::vector<double> bins_;
    unsigned width_bits_ = std::countr_zero(ticks_per_cycle);
};

} // namespace davsim::timing
