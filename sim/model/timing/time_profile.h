// How a quantity spreads over a launch whose length is not known yet.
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
    /// Bins double in width whenever time outgrows them.
    std::vector<double> bins_;
    unsigned width_bits_ = std::countr_zero(ticks_per_cycle);
};

} // namespace davsim::timing
