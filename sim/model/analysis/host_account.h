// Where a program's time goes on the host's timeline.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "common/results/run.h"
#include "model/timing/host_timeline.h"

namespace davsim::analysis {

using timing::HostStep;

std::optional<results::HostLane> lane_of(const HostStep& step);

class HostAccount {
public:
    /// All its steps are settled.
    explicit HostAccount(const timing::HostTimeline& timeline) : timeline_(timeline) {}

    results::HostFigures figures() const;
    /// `launches` are those of the steps.
    std::vector<results::HostSpan> spans(std::span<const results::LaunchFigures> launches,
                                         std::span<const SourceLocation> sites) const;

private:
    /// The time in which at least one of the lanes is in use.
    double busy_us(std::initializer_list<results::HostLane> lanes) const;

    const timing::HostTimeline& timeline_;
};

} // namespace davsim::analysis
