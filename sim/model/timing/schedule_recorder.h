// Keeps what the pages and Perfetto's trace draw: each pipe's work and waits, the handovers between pipes, and how busy
// all are over time. There is room for a limited number of spans, so of a long launch only the first part is kept.
#pragma once

#include <cstdint>
#include <vector>

#include "common/isa/trace.h"
#include "model/timing/memory_system.h"
#include "model/timing/observation.h"
#include "model/timing/path_tree.h"
#include "model/timing/time_profile.h"

namespace davsim::timing {

/// Work and handovers give their entry in the schedule, or `PathTree::none` once their core has no room left.
class ScheduleRecorder {
public:
    ScheduleRecorder(const isa::Launch& launch, uint32_t cores, ScheduleLimits limits);

    bool is_on() const { return slices_ != 0; }
    bool has_room(uint32_t track) const { return room_[track / pipe_count] != 0; }
    /// Null unless it is on.
    BandwidthProfiles* bandwidth() { return is_on() ? &bandwidth_ : nullptr; }

    /// `busy` is the part of its time that no earlier work of the pipe covers. Call it only if the recorder is on.
    uint32_t add_work(const RecordedSchedule::Work& work, TickRange busy);
    /// For the track's latest work.
    void add_access(uint32_t track, const isa::Instruction* instruction, const CacheOutcomes& l2);
    uint32_t add_handover(const RecordedSchedule::Handover& handover);
    /// Call it only if its track has room.
    void add_wait(const RecordedSchedule::Wait& wait) { schedule_.waits.push_back(wait); }

    /// For each step of the critical path, in the order of time.
    void mark_critical(const PathTree::Step& step, TickRange time);
    RecordedSchedule finish(Tick end);

private:
    const isa::Launch& launch_;
    uint32_t slices_;
    std::vector<uint64_t> room_;       ///< By core
    std::vector<uint32_t> last_entry_; ///< By track
    std::vector<TimeProfile> busy_;    ///< Likewise
    BandwidthProfiles bandwidth_;
    RecordedSchedule schedule_;
};

} // namespace davsim::timing
