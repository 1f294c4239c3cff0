#include "analysis/timeline.h"

#include <algorithm>

#include "analysis/figures.h"
#include "base/names.h"

namespace davsim::analysis {
namespace {

using timing::Span;
using timing::Tick;

constexpr ptrdiff_t instructions_shown = 6;
/// A pipe that is busy for less than this share of the busiest one's time does not stretch the window.
constexpr double minor_share = 0.05;

/// Long enough for each pipe that matters to show a few instructions.
Span window_of(const timing::CoreTiming& core) {
    const timing::Sample& sample = core.sample;
    const Tick busiest = std::ranges::max_element(core.pipes, {}, &timing::PipeTiming::busy)->busy;
    Span window = sample.window;
    // The wait for the block's code would fill much of a short window with nothing.
    if (const std::vector<Span>& scalar = sample.spans[index_of(Pipe::Scalar)]; window.begin == 0 && !scalar.empty()) {
        window.begin = std::min(scalar.front().begin, window.end);
    }
    Tick enough = 0;
    for (size_t pipe = index_of(Pipe::Scalar) + 1; pipe < pipe_count; ++pipe) {
        if (static_cast<double>(core.pipes[pipe].busy) <= minor_share * static_cast<double>(busiest)) {
            continue;
        }
        const std::vector<Span>& spans = sample.spans[pipe];
        const auto first = std::ranges::lower_bound(spans, window.begin, {}, &Span::begin);
        enough =
            std::max(enough, spans.end() - first > instructions_shown ? first[instructions_shown - 1].end : window.end);
    }
    // Where little would be cut off, the end of the run is worth seeing.
    if (enough > window.begin && enough < window.end - (window.end - window.begin) / 3) {
        window.end = enough;
    }
    return window;
}

std::vector<float> busy_shares(const std::vector<Span>& spans, Span window) {
    std::vector<float> shares(results::timeline_slices);
    const double slice_ticks = static_cast<double>(window.end - window.begin) / results::timeline_slices;
    Tick covered = window.begin;
    for (const Span& span : spans) {
        const Tick begin = std::max(span.begin, covered);
        const Tick end = std::min(span.end, window.end);
        if (end <= begin) {
            continue;
        }
        covered = end;
        const double from = static_cast<double>(begin - window.begin) / slice_ticks;
        const double to = static_cast<double>(end - window.begin) / slice_ticks;
        for (auto slice = static_cast<unsigned>(from); slice < shares.size() && slice < to; ++slice) {
            const double share = std::min<double>(to, slice + 1) - std::max<double>(from, slice);
            shares[slice] = std::min(1.0F, shares[slice] + static_cast<float>(share));
        }
    }
    return shares;
}

} // namespace

results::Timeline timeline_of(const timing::LaunchTiming& timing, double clock_hz) {
    if (timing.cores.empty()) {
        return {};
    }
    // Not by running time alone: in a mixed block, a core that only waits runs as long as the one that works.
    const timing::CoreTiming& core =
        *std::ranges::max_element(timing.cores, {}, [](const timing::CoreTiming& candidate) {
            return std::max(candidate.any_busy, candidate.pipes[index_of(Pipe::Scalar)].busy);
        });
    const Span window = window_of(core);
    results::Timeline timeline{.core = core.index,
                               .begin_us = timing::microseconds_of(window.begin, clock_hz),
                               .end_us = timing::microseconds_of(window.end, clock_hz)};
    for (const Pipe pipe : pipes_of(core.kind)) {
        timeline.rows.push_back({core.kind, pipe, busy_shares(core.sample.spans[index_of(pipe)], window)});
    }
    return timeline;
}

} // namespace davsim::analysis
