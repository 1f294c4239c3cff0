// A pipe's busy time is the union of its instructions' spans. They come in order, so one mark for each pipe is enough.
// The union over all pipes is harder, since one pipe may be far ahead of another. Those spans are held until no earlier
// one can still come, and are then sorted and merged, which is called settling them.
#include "model/timing/activity.h"

#include <algorithm>

namespace davsim::timing {
namespace {

constexpr int sample_spans = 1024;
constexpr size_t spans_between_settling = 32;

} // namespace

void Activity::work(Pipe pipe, TickRange span) {
    if (sampling_) {
        sample(pipe, span);
    }
    Tick& busy_until = busy_until_[index_of(pipe)];
    span.begin = std::max(span.begin, busy_until);
    if (span.end <= span.begin) {
        return;
    }
    busy_until = span.end;
    timing_.pipes[index_of(pipe)].busy += span.end - span.begin;
    if (!unsettled_.empty() && unsettled_.back().begin <= span.begin && span.begin <= unsettled_.back().end) {
        unsettled_.back().end = std::max(unsettled_.back().end, span.end);
    } else {
        unsettled_.push_back(span);
    }
}

void Activity::block_ran(TickRange span) {
    timing_.running += span.end - span.begin;
    last_block_end_ = span.end;
}

CoreTotals Activity::totals(uint32_t core, const CacheOutcomes& l2) const {
    using enum Stall;
    CoreTotals totals{.core = core,
                      .running = timing_.running,
                      .bank_conflicts = timing_.bank_conflicts,
                      .queue_full = queue_full_,
                      .l2 = l2};
    for (size_t pipe = 0; pipe < pipe_count; ++pipe) {
        totals.busy[pipe] = timing_.pipes[pipe].busy + timing_.pipes[pipe].counted_waits;
        for (const Stall reason : {Flag, Barrier, OtherCore, Dependency, UnitFlag}) {
            totals.waiting[pipe] += timing_.pipes[pipe].stalls[index_of(reason)];
        }
    }
    return totals;
}

void Activity::start_sample(Tick time) {
    timing_.sample.window.begin = time;
    sampling_ = true;
    sample_room_ = sample_spans;
}

void Activity::sample(Pipe pipe, TickRange span) {
    std::vector<TickRange>& spans = timing_.sample.spans[index_of(pipe)];
    if (pipe == Pipe::Scalar && !spans.empty() && spans.back().end == span.begin) {
        spans.back().end = span.end;
    } else if (span.begin != span.end) {
        spans.push_back(span);
        --sample_room_;
    }
}

void Activity::settle(Tick time) {
    std::ranges::sort(unsettled_, {}, &TickRange::begin);
    auto span = unsettled_.begin();
    for (; span != unsettled_.end() && span->begin <= time; ++span) {
        if (span->end > any_busy_until_) {
            timing_.any_busy += span->end - std::max(span->begin, any_busy_until_);
            any_busy_until_ = span->end;
        }
    }
    unsettled_.erase(unsettled_.begin(), span);
    settle_at_ = 2 * unsettled_.size() + spans_between_settling;

    if (sample_room_ < 0) {
        // The sample is full. But if long instructions in a queue have kept `time` from reaching the window, it would
        // show nothing, so sampling goes on.
        sampling_ = time <= timing_.sample.window.begin;
        sample_room_ = sampling_ ? sample_spans : 0;
        timing_.sample.window.end = time;
    }
}

CoreTiming Activity::finish() {
    settle(last_block_end_);
    if (sampling_) {
        timing_.sample.window.end = last_block_end_;
    }
    return std::move(timing_);
}

} // namespace davsim::timing
