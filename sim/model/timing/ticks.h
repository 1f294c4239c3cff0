// Time in the model: whole numbers, so that sums do not depend on their order.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

namespace davsim::timing {

/// A small fraction of a core cycle, because L2 serves many requests in each.
using Tick = uint64_t;
constexpr Tick ticks_per_cycle = 1 << 14;
constexpr Tick never = std::numeric_limits<Tick>::max();

struct TickRange {
    Tick begin = 0;
    Tick end = 0;
};

inline Tick ticks_of_cycles(double cycles) { return static_cast<Tick>(std::llround(cycles * ticks_per_cycle)); }
inline Tick ticks_of_seconds(double seconds, double clock_hz) { return ticks_of_cycles(seconds * clock_hz); }
inline double cycles_of(Tick ticks) { return static_cast<double>(ticks) / ticks_per_cycle; }
inline double microseconds_of(Tick ticks, double clock_hz) { return cycles_of(ticks) / clock_hz * 1e6; }

/// The time that bytes take on a path, in fixed point: a request then costs one multiplication, and no division.
class Rate {
public:
    Rate() = default;
    explicit Rate(double bytes_per_cycle)
        : scaled_ticks_per_byte_(ticks_of_cycles((1 << scale_bits) / bytes_per_cycle)) {}

    /// For the size of a request or a cache line, not of a whole tensor.
    Tick ticks_for(uint32_t bytes) const {
        return (bytes * scaled_ticks_per_byte_ + (1 << scale_bits) - 1) >> scale_bits;
    }

private:
    static constexpr unsigned scale_bits = 16;
    Tick scaled_ticks_per_byte_ = 0;
};

} // namespace davsim::timing
