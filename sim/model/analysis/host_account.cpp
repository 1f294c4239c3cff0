#include "model/analysis/host_account.h"

#include <algorithm>

namespace davsim::analysis {
namespace {

const char* name_of_host_step(const isa::HostEvent& event) {
    using enum isa::HostOpcode;
    switch (event.opcode) {
    case Allocate: return event.pinned ? "pinned allocation" : "device allocation";
    case Free: return "free";
    case CopyOnDevice: return "copy on the device";
    case Set: return "fill";
    default: return event.pinned ? "pinned copy" : "pageable copy";
    }
}

} // namespace

std::optional<results::HostLane> HostStep::lane() const {
    using enum isa::HostOpcode;
    using enum results::HostLane;
    if (launch_seconds) {
        return Device;
    }
    switch (event.opcode) {
    case Allocate:
    case Free: return Allocation;
    case CopyToDevice: return ToDevice;
    case CopyToHost: return ToHost;
    case CopyOnDevice:
    case Set: return Device;
    default: return std::nullopt;
    }
}

const HostStep& HostAccount::add(HostStep step) {
    step.time =
        step.launch_seconds ? timeline_.launch(step.event.stream, *step.launch_seconds) : timeline_.run(step.event);
    return steps_.emplace_back(step);
}

double HostAccount::busy_us(std::initializer_list<results::HostLane> lanes) const {
    std::vector<timing::Interval> intervals;
    for (const HostStep& step : steps_) {
        if (std::ranges::find(lanes, step.lane()) != lanes.end()) {
            intervals.push_back(step.time);
        }
    }
    std::ranges::sort(intervals, {}, &timing::Interval::begin);
    double seconds = 0;
    double covered_until = 0;
    for (const auto& [begin, end] : intervals) {
        seconds += std::max(0.0, end - std::max(begin, covered_until));
        covered_until = std::max(covered_until, end);
    }
    return seconds * 1e6;
}

results::HostFigures HostAccount::figures() const {
    using enum results::HostLane;
    const double kernels_us = busy_us({Device});
    const double with_transfers_us = std::max(kernels_us, busy_us({Device, ToDevice, ToHost}));
    const double with_allocation_us = std::max(with_transfers_us, busy_us({Device, ToDevice, ToHost, Allocation}));
    results::HostFigures figures{.kernels_us = kernels_us,
                                 .transfers_us = with_transfers_us - kernels_us,
                                 .allocation_us = with_allocation_us - with_transfers_us,
                                 .other_us = std::max(0.0, timeline_.end() * 1e6 - with_allocation_us)};
    for (const auto& [time_us, name] : {std::pair(figures.kernels_us, "kernels"),
                                        {figures.transfers_us, "transfers"},
                                        {figures.allocation_us, "allocation"},
                                        {figures.other_us, "other calls"}}) {
        if (time_us > 0) {
            figures.parts.push_back({name, time_us, time_us / (timeline_.end() * 1e6)});
        }
    }
    for (const HostStep& step : steps_) {
        figures.to_device_bytes += step.lane() == ToDevice ? step.event.bytes : 0;
        figures.to_host_bytes += step.lane() == ToHost ? step.event.bytes : 0;
    }
    return figures;
}

std::vector<results::HostSpan> HostAccount::spans(std::span<const results::LaunchFigures> launches,
                                                  std::span<const SourceLocation> sites) const {
    std::vector<results::HostSpan> spans;
    auto launch = launches.begin();
    for (const HostStep& step : steps_) {
        if (const std::optional<results::HostLane> lane = step.lane()) {
            const bool has_site = !step.launch_seconds && step.event.site < sites.size();
            spans.push_back({.lane = *lane,
                             .name = step.launch_seconds ? (launch++)->kernel : name_of_host_step(step.event),
                             .stream = step.event.stream,
                             .bytes = step.event.bytes,
                             .begin_us = step.time.begin * 1e6,
                             .end_us = step.time.end * 1e6,
                             .source = has_site ? sites[step.event.site] : SourceLocation{}});
        }
    }
    return spans;
}

} // namespace davsim::analysis
