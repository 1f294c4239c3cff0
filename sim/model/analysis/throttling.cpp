// The clock at which a launch fits the power cap, by bisection. Timing the launch again at each would take too long, so
// the busiest pipe's work is stretched with the clock, and the rest of the time is left as it is.
#include "model/analysis/throttling.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "common/base/names.h"
#include "common/config/die.h"

namespace davsim::analysis {
namespace {

constexpr double step_hz = 10e6;

/// The part of the launch's time that stretches with the clock: the busiest pipe's work. A pipe that reaches global
/// memory is busy while it waits too, so for it only the width of its path counts.
double clocked_us(const TimedLaunch& timed) {
    double longest_us = 0;
    for (const timing::CoreTiming& core : timed.timing.cores) {
        for (const Pipe pipe : {Pipe::Scalar, Pipe::Vector, Pipe::Cube, Pipe::Mte1}) {
            longest_us = std::max(longest_us, timed.us(core.pipes[index_of(pipe)].busy));
        }
        for (const PipeWork& pipe : timed.work.cores[index_of(core.kind)].pipes) {
            longest_us = std::max(longest_us, timed.us_of_cycles(pipe.cycles_at_peak) / timed.cores(core.kind)->used);
        }
    }
    return longest_us;
}

} // namespace

results::Throttling throttling_of(const TimedLaunch& timed, double cores_j, double traffic_j) {
    const config::Hardware& hardware = timed.hardware;
    const config::Die die = config::die_of(hardware);
    const double stretched_us = clocked_us(timed);
    const double nominal_j = cores_j / config::core_energy_scale(hardware, hardware.clock_hz);
    const auto time_us_at = [&](double clock_hz) {
        return timed.figures.time_us + stretched_us * (hardware.clock_hz / clock_hz - 1);
    };
    const auto fits = [&](double clock_hz) {
        const double dynamic_j = nominal_j * config::core_energy_scale(hardware, clock_hz) + traffic_j;
        return dynamic_j / time_us_at(clock_hz) * 1e6 + config::static_power_w(hardware, die, clock_hz) <=
               hardware.power.cap_w;
    };
    const auto steps = std::views::iota(1, std::max(1, static_cast<int>(std::ceil(hardware.clock_hz / step_hz))));
    const auto too_fast = std::ranges::partition_point(steps, [&](int step) { return fits(step * step_hz); });
    const double clock_hz = static_cast<double>(too_fast - steps.begin()) * step_hz;
    return {hardware.power.cap_w, clock_hz, clock_hz > 0 ? time_us_at(clock_hz) : 0};
}

} // namespace davsim::analysis
