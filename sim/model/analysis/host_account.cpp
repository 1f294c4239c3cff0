// Splits the program's time into parts that add up to it. Where several things happen at once, the moment counts for
// the first of these: work on the device, copies over the link, allocation, and other calls.
#include "model/analysis/host_account.h"

#include <algorithm>

#include "common/results/coverage.h"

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

std::optional<results::HostLane> lane_of(const HostStep& step) {
    using enum isa::HostOpcode;
    using enum results::HostLane;
    if (step.launch_seconds) {
        return Device;
    }
    switch (step.event.opcode) {
    case Allocate:
    case Free: return Allocation;
    case CopyToDevice: return ToDevice;
    case CopyToHost: return ToHost;
    case CopyOnDevice:
    case Set: return Device;
    default: return std::nullopt;
    }
}

double HostAccount::busy_us(std::initializer_list<results::HostLane> lanes) const {
    results::Coverage busy;
    for (const HostStep& step : timeline_.steps()) {
        if (std::ranges::find(lanes, lane_of(step)) != lanes.end()) {
            busy.add(step.time.begin * 1e6, step.time.end * 1e6);
        }
    }
    return busy.time_us();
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
    for (const HostStep& step : timeline_.steps()) {
        figures.to_device_bytes += lane_of(step) == ToDevice ? step.event.bytes : 0;
        figures.to_host_bytes += lane_of(step) == ToHost ? step.event.bytes : 0;
    }
    return figures;
}

std::vector<results::HostSpan> HostAccount::spans(std::span<const results::LaunchFigures> launches,
                                                  std::span<const SourceLocation> sites) const {
    std::vector<results::HostSpan> spans;
    auto launch = launches.begin();
    for (const HostStep& step : timeline_.steps()) {
        if (const std::optional<results::HostLane> lane = lane_of(step)) {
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
