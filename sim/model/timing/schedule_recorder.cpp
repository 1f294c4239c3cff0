#include "model/timing/schedule_recorder.h"

#include <algorithm>
#include <utility>

namespace davsim::timing {

// Cores run ahead of one another, so each gets room of its own, mostly in proportion to its first block. What is kept
// is then about the same first part of the launch on all of them.
ScheduleRecorder::ScheduleRecorder(const isa::Launch& launch, uint32_t cores, ScheduleLimits limits)
    : launch_(launch), slices_(limits.slices), room_(cores) {
    if (!is_on()) {
        return;
    }
    last_entry_.assign(size_t{cores} * pipe_count, PathTree::none);
    busy_.resize(last_entry_.size());
    double instructions = 0;
    for (size_t core = 0; core < cores; ++core) {
        instructions += static_cast<double>(launch.streams[core].instructions.size());
    }
    const double even = 1.0 / cores;
    for (size_t core = 0; core < cores; ++core) {
        const double own = static_cast<double>(launch.streams[core].instructions.size()) / std::max(1.0, instructions);
        room_[core] = static_cast<double>(limits.spans) * (0.75 * own + 0.25 * even);
    }
}

uint32_t ScheduleRecorder::add_work(const RecordedSchedule::Work& work, TickRange busy) {
    busy_[work.track].add(busy, static_cast<double>(busy.end - busy.begin));
    uint32_t& last = last_entry_[work.track];
    if (!has_room(work.track)) {
        schedule_.left_out += work.is_scalar_code ? 0 : 1;
        return last = PathTree::none;
    }
    --room_[work.track / pipe_count];
    // The scalar code of one line is one span.
    if (RecordedSchedule::Work* before = last != PathTree::none ? &schedule_.work[last] : nullptr;
        before && work.is_scalar_code && before->is_scalar_code && before->time.end == work.time.begin &&
        launch_.shapes[before->shape].site == launch_.shapes[work.shape].site) {
        before->time.end = work.time.end;
        return last;
    }
    schedule_.work.push_back(work);
    return last = schedule_.work.size() - 1;
}

void ScheduleRecorder::add_access(uint32_t track, const isa::Instruction* instruction, const CacheOutcomes& l2) {
    if (last_entry_[track] != PathTree::none) {
        schedule_.accesses.push_back({last_entry_[track], instruction, l2});
    }
}

uint32_t ScheduleRecorder::add_handover(const RecordedSchedule::Handover& handover) {
    if (!has_room(handover.to_track)) {
        return PathTree::none;
    }
    schedule_.handovers.push_back(handover);
    return schedule_.handovers.size() - 1;
}

void ScheduleRecorder::mark_critical(const PathTree::Step& step, TickRange time) {
    if (step.entry != PathTree::none) {
        (step.cause >= Cause::Flag ? schedule_.handovers[step.entry].critical : schedule_.work[step.entry].critical) =
            true;
    }
    if (!step.scheduled || step.ticks == 0) {
        return;
    }
    std::vector<RecordedSchedule::Stretch>& path = schedule_.critical_path;
    if (!path.empty() && path.back().track == step.track && path.back().time.end == time.begin) {
        path.back().time.end = time.end;
    } else {
        path.push_back({time, step.track});
    }
}

RecordedSchedule ScheduleRecorder::finish(Tick end) {
    for (const TimeProfile& profile : busy_) {
        schedule_.busy_ticks.push_back(profile.slices(end, slices_));
    }
    schedule_.l2_bytes = bandwidth_.l2.slices(end, slices_);
    schedule_.dram_bytes = bandwidth_.dram.slices(end, slices_);
    return std::move(schedule_);
}

} // namespace davsim::timing
