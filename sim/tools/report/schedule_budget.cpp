// A greedy choice by the critical path. The cores that run one block are a seat, and seats are ranked by their part of
// the critical path. Each in turn keeps all its items while there is room. The first that does not fit is cut at the
// time of its first item too many, so that its pipes all end together, and later seats keep nothing.
#include "tools/report/schedule_budget.h"

#include <algorithm>
#include <numeric>

namespace davsim::report {
namespace {

using results::Schedule;
using results::Track;

/// The cores that run one block: a Cube core with its Vector cores, or one core.
struct Seat {
    double critical_us = 0;
    std::vector<double> item_times_us; ///< When each of its items begins
    std::vector<const Track*> tracks;
    Keeping keeping;
};

/// Each touch is three numbers, as a span of work is, and what precedes them is six.
uint64_t items_in(const results::Footprint& footprint) { return 2 + footprint.touches.size(); }

/// A footprint takes its room where it is first used.
void add_new_footprints(const Schedule& schedule, std::vector<bool>& is_counted, Seat& seat) {
    for (const Track* track : seat.tracks) {
        for (const results::ScheduledWork& work : track->work) {
            if (work.footprint && !is_counted[*work.footprint]) {
                is_counted[*work.footprint] = true;
                seat.item_times_us.insert(seat.item_times_us.end(), items_in(schedule.footprints[*work.footprint]),
                                          work.begin_us);
            }
        }
    }
}

} // namespace

uint64_t item_count(const Schedule& schedule) {
    uint64_t items = schedule.dependencies.size();
    for (const Track& track : schedule.tracks) {
        items += track.work.size() + track.stalls.size();
    }
    for (const results::Footprint& footprint : schedule.footprints) {
        items += items_in(footprint);
    }
    return items + schedule.critical_path.size();
}

std::vector<Keeping> keeping_of(const Schedule& schedule, uint64_t room) {
    const bool has_cubes = std::ranges::count(schedule.tracks, CoreKind::Cube, &Track::core_kind) != 0;
    std::vector<Seat> seats;
    std::vector<size_t> seat_of;
    const Track* last = nullptr;
    for (const Track& track : schedule.tracks) {
        const bool starts_core = last == nullptr || last->core != track.core || last->core_kind != track.core_kind;
        if (seats.empty() || (starts_core && (!has_cubes || track.core_kind == CoreKind::Cube))) {
            seats.emplace_back();
        }
        seat_of.push_back(seats.size() - 1);
        seats.back().tracks.push_back(&track);
        for (const results::ScheduledWork& work : track.work) {
            seats.back().item_times_us.push_back(work.begin_us);
        }
        for (const results::ScheduledStall& stall : track.stalls) {
            seats.back().item_times_us.push_back(stall.begin_us);
        }
        last = &track;
    }
    for (const results::Dependency& dependency : schedule.dependencies) {
        seats[seat_of[dependency.to.track]].item_times_us.push_back(dependency.to.time_us);
    }
    for (const results::CriticalStretch& stretch : schedule.critical_path) {
        seats[seat_of[stretch.track]].critical_us += stretch.end_us - stretch.begin_us;
    }

    std::vector<Seat*> by_rank(seats.size());
    std::iota(by_rank.begin(), by_rank.end(), seats.data());
    std::ranges::stable_sort(by_rank, std::greater(), &Seat::critical_us);
    std::vector<bool> is_counted(schedule.footprints.size());
    for (size_t rank = 0; rank < by_rank.size(); ++rank) {
        Seat* seat = by_rank[rank];
        seat->keeping.rank = rank;
        add_new_footprints(schedule, is_counted, *seat);
        std::vector<double>& times = seat->item_times_us;
        if (times.size() > room) {
            std::ranges::nth_element(times, times.begin() + static_cast<ptrdiff_t>(room));
            seat->keeping.until_us = room == 0 ? 0 : times[room];
        }
        room -= std::min<uint64_t>(room, times.size());
    }
    std::vector<Keeping> keeping(seat_of.size());
    std::ranges::transform(seat_of, keeping.begin(), [&](size_t seat) { return seats[seat].keeping; });
    return keeping;
}

} // namespace davsim::report
