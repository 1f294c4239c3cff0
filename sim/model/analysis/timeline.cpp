// Chooses the small timeline that a terminal shows. It takes the busiest core, and in a mixed kernel also the busiest
// of the other kind in its AI Core. The window is cut from the sample that the core kept, so that it shows a few
// instructions of each pipe, and is then divided into slices, each with the share of it that a pipe was busy.
#include "model/analysis/timeline.h"

#include <algorithm>

#include "common/base/names.h"
#include "model/analysis/figures.h"

namespace davsim::analysis {
namespace {

using timing::Tick;
using timing::TickRange;

constexpr ptrdiff_t instructions_shown = 6;
/// A pipe that is busy for less than this share of the busiest one's time does not stretch the window.
constexpr double minor_share = 0.05;

/// Long enough for each pipe that matters to show a few instructions.
TickRange window_of(const timing::CoreTiming& core) {
    const timing::Sample& sample = core.sample;
    const Tick busiest = std::ranges::max_element(core.pipes, {}, &timing::PipeTiming::busy)->busy;
    TickRange window = sample.window;
    // The wait for the block's code would fill much of a short window with nothing.
    if (const std::vector<TickRange>& scalar = sample.spans[index_of(Pipe::Scalar)];
        window.begin == 0 && !scalar.empty()) {
        window.begin = std::min(scalar.front().begin, window.end);
    }
    Tick enough = 0;
    for (size_t pipe = index_of(Pipe::Scalar) + 1; pipe < pipe_count; ++pipe) {
        if (static_cast<double>(core.pipes[pipe].busy) <= minor_share * static_cast<double>(busiest)) {
            continue;
        }
        const std::vector<TickRange>& spans = sample.spans[pipe];
        const auto first = std::ranges::lower_bound(spans, window.begin, {}, &TickRange::begin);
        enough =
            std::max(enough, spans.end() - first > instructions_shown ? first[instructions_shown - 1].end : window.end);
    }
    // Where little would be cut off, the end of the run is worth seeing.
    if (enough > window.begin && enough < window.end - (window.end - window.begin) / 3) {
        window.end = enough;
    }
    return window;
}

std::vector<float> busy_shares(const std::vector<TickRange>& spans, TickRange window) {
    std::vector<float> shares(results::timeline_slices);
    const double slice_ticks = static_cast<double>(window.end - window.begin) / results::timeline_slices;
    Tick covered = window.begin;
    for (const TickRange& span : spans) {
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

/// Not by running time alone: in a mixed block, a core that only waits runs as long as the one that works.
Tick load_of(const timing::CoreTiming& core) {
    return std::max(core.any_busy, core.pipes[index_of(Pipe::Scalar)].busy);
}

/// The busiest core of the other kind in the same AI Core. Null unless the kernel is mixed.
const timing::CoreTiming* partner_of(const config::Hardware& hardware, const timing::LaunchTiming& timing,
                                     const timing::CoreTiming& core) {
    const auto ai_core_of = [&](const timing::CoreTiming& one) {
        return one.kind == CoreKind::Cube ? one.index : one.index / hardware.cores.vectors_per_cube;
    };
    const timing::CoreTiming* partner = nullptr;
    for (const timing::CoreTiming& other : timing.cores) {
        if (other.kind != core.kind && ai_core_of(other) == ai_core_of(core) &&
            (partner == nullptr || load_of(other) > load_of(*partner))) {
            partner = &other;
        }
    }
    return partner;
}

/// One window for two cores, if their samples have enough in common.
std::optional<TickRange> common_window(const timing::CoreTiming& one, const timing::CoreTiming& other) {
    const std::array windows{window_of(one), window_of(other)};
    const auto [shorter, longer] = std::minmax({windows[0].end - windows[0].begin, windows[1].end - windows[1].begin});
    const Tick begin = std::max(windows[0].begin, windows[1].begin);
    const Tick end = std::min({begin + longer, one.sample.window.end, other.sample.window.end});
    return end > begin + shorter / 2 ? std::optional(TickRange{begin, end}) : std::nullopt;
}

results::Timeline timeline_of(const timing::LaunchTiming& timing, const timing::CoreTiming& core, TickRange window,
                              double clock_hz) {
    results::Timeline timeline{.kind = core.kind,
                               .core = core.index,
                               .begin_us = timing::microseconds_of(window.begin, clock_hz),
                               .end_us = timing::microseconds_of(window.end, clock_hz)};
    for (const Pipe pipe : pipes_of(core.kind, timing)) {
        timeline.rows.push_back({pipe, busy_shares(core.sample.spans[index_of(pipe)], window)});
    }
    return timeline;
}

} // namespace

std::vector<results::Timeline> timelines_of(const config::Hardware& hardware, const timing::LaunchTiming& timing) {
    if (timing.cores.empty()) {
        return {};
    }
    const timing::CoreTiming& busiest = *std::ranges::max_element(timing.cores, {}, load_of);
    const timing::CoreTiming* partner = partner_of(hardware, timing, busiest);
    if (partner == nullptr) {
        return {timeline_of(timing, busiest, window_of(busiest), hardware.clock_hz)};
    }
    const timing::CoreTiming& cube = busiest.kind == CoreKind::Cube ? busiest : *partner;
    const timing::CoreTiming& vector = busiest.kind == CoreKind::Cube ? *partner : busiest;
    const std::optional<TickRange> common = common_window(cube, vector);
    return {timeline_of(timing, cube, common.value_or(window_of(cube)), hardware.clock_hz),
            timeline_of(timing, vector, common.value_or(window_of(vector)), hardware.clock_hz)};
}

} // namespace davsim::analysis
