#include "model/analysis/confidence.h"

#include <algorithm>

namespace davsim::analysis {
namespace {

/// Below this, fixed costs decide the error.
constexpr double short_launch_us = 10;

config::LaunchKind launch_kind_of(const results::LaunchFigures& figures) {
    using enum config::LaunchKind;
    const auto multiplies = [](const results::PipeFigures& use) { return use.pipe == Pipe::Cube && use.busy_us > 0; };
    if (figures.simt) {
        return Simt;
    }
    if (figures.time_us < short_launch_us) {
        return Short;
    }
    if (figures.cube_cores && std::ranges::any_of(figures.cube_cores->pipes, multiplies)) {
        return Cube;
    }
    return figures.bound == "scalar" ? Scalar : figures.bound == "compute" ? Vector : Memory;
}

} // namespace

results::Confidence confidence_of(const config::Hardware& hardware, const results::LaunchFigures& figures) {
    const size_t kind = index_of(launch_kind_of(figures));
    results::Confidence confidence{.kind = config::launch_kind_names[kind]};
    if (const auto [low, high] = hardware.time_ranges[kind]; high != 0 && !figures.host_link) {
        confidence.time_range = {low * figures.time_us, high * figures.time_us};
    }
    return confidence;
}

} // namespace davsim::analysis
