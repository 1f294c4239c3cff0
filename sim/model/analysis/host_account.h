// Where a program's time goes on the host's timeline.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "common/results/run.h"
#include "model/timing/host_timeline.h"

namespace davsim::analysis {

/// A call of the host's.
struct HostStep {
    isa::HostEvent event;                 ///< Of a launch, only the stream
    std::optional<double> launch_seconds; ///< Empty unless it is a launch
    timing::Interval time;

    std::optional<results::HostLane> lane() const;
    double seconds() const { return time.end - time.begin; }
};

class HostAccount {
public:
    explicit HostAccount(const config::Hardware& hardware) : timeline_(hardware) {}

    /// Returns the step with its time.
    const HostStep& add(HostStep step);

    const std::vector<HostStep>& steps() const { return steps_; }
    const timing::HostTimeline& timeline() const { return timeline_; }

    results::HostFigures figures() const;
    /// `launches` are those of the steps.
    std::vector<results::HostSpan> spans(std::span<const results::LaunchFigures> launches,
                                         std::span<const SourceLocation> sites) const;

private:
    /// The time in which at least one of the lanes is in use.
    double busy_us(std::initializer_list<results::HostLane> lanes) const;

    timing::HostTimeline timeline_;
    std::vector<HostStep> steps_;
};

} // namespace davsim::analysis
