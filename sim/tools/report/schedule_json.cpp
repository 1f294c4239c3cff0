#include "tools/report/schedule_json.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <utility>

#include <fmt/core.h>

#include "tools/report/json.h"
#include "tools/report/labels.h"

namespace davsim::report {
namespace {

using results::Schedule;
using results::Track;

constexpr double for_ever = std::numeric_limits<double>::infinity();

struct Keeping {
    size_t rank = 0;            ///< Of the seat, by its part of the critical path
    double until_us = for_ever; ///< Later instructions are left out for lack of room
};

/// The cores that run one block: a Cube core with its Vector cores, or one core.
struct Seat {
    double critical_us = 0;
    std::vector<double> item_times_us;
    std::vector<const Track*> tracks;
    Keeping keeping;
};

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

/// For each track.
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
    for (size_t rank = 0; Seat * seat : by_rank) {
        seat->keeping.rank = rank++;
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

/// The time from which the schedule itself lacks the track's instructions.
double recorded_until(const Schedule& schedule, const Track& track) {
    const double last_us = track.work.empty() ? 0 : track.work.back().end_us;
    const auto slices = static_cast<double>(track.busy.size());
    for (size_t slice = 0; schedule.left_out != 0 && slice < track.busy.size(); ++slice) {
        if (track.busy[slice] > 0 && static_cast<double>(slice) / slices * schedule.duration_us >= last_us) {
            return last_us;
        }
    }
    return for_ever;
}

/// A letter for each slice, from 'a' for none to 'z' for the whole; any share above none is at least 'b'.
std::string share_letters(const std::vector<float>& values, double whole, size_t most_slices) {
    const size_t slices = std::min(values.size(), most_slices);
    std::string letters;
    for (size_t slice = 0; slice < slices; ++slice) {
        const size_t first = slice * values.size() / slices;
        const size_t end = (slice + 1) * values.size() / slices;
        const double share =
            std::accumulate(values.data() + first, values.data() + end, 0.0) / static_cast<double>(end - first) / whole;
        letters += static_cast<char>('a' + (share > 0 ? std::clamp<long>(std::lround(share * 25), 1, 25) : 0));
    }
    return letters;
}

void append_numbers(std::string& list, std::initializer_list<int64_t> numbers) {
    for (const int64_t number : numbers) {
        list.append(list.empty() ? "" : ",").append(std::to_string(number));
    }
}

class SchedulePacker {
public:
    SchedulePacker(const Schedule& schedule, double clock_hz, uint64_t most_items)
        : schedule_(schedule), cycles_per_us_(clock_hz / 1e6),
          stretches_(std::min<uint64_t>(schedule.critical_path.size(), most_items / 3)),
          keeping_(keeping_of(schedule, most_items - stretches_)), numbers_(schedule.operations.size(), -1),
          cause_numbers_(schedule.stall_causes.size(), -1), footprint_numbers_(schedule.footprints.size(), -1) {}

    std::string pack(uint64_t most_slices) {
        constexpr size_t fewest_slices = 8;
        const size_t slices = std::max<size_t>(most_slices / std::max<size_t>(keeping_.size(), 1), fewest_slices);
        std::vector<std::string> tracks;
        tracks.reserve(keeping_.size());
        for (size_t index = 0; index < keeping_.size(); ++index) {
            tracks.push_back(track_json(schedule_.tracks[index], keeping_[index], slices));
        }
        return fmt::format(
            R"({{"format":{},"cycles_per_us":{},"duration":{},"left_out":{},"places":[{}],"operations":[{}],)"
            R"("tracks":[{}],"stall_causes":[{}],"footprints":[{}],"tensors":[{}],)"
            R"("dependencies":[{}],"critical_path":[{}],"critical_until":{},"bandwidth":[{}]}})",
            packed_schedule_format, cycles_per_us_, cycles(schedule_.duration_us), schedule_.left_out + dropped_,
            join(places_, ","), operations_, join(tracks, ","), join(causes_, ","), join(footprints_, ","),
            tensor_list(), dependency_list(), critical_list(), cycles_or_null(critical_until()), bandwidth_list());
    }

private:
    int64_t cycles(double time_us) const { return std::llround(time_us * cycles_per_us_); }
    std::string cycles_or_null(double time_us) const {
        return time_us == for_ever ? "null" : std::to_string(cycles(time_us));
    }

    int64_t number_of(uint32_t index) {
        if (numbers_[index] < 0) {
            const auto& [name, source, bytes, thread_lines] = schedule_.operations[index];
            const auto [place, is_new] = place_numbers_.try_emplace({name, source}, places_.size());
            if (is_new) {
                std::vector<std::string> lines(thread_lines.size());
                std::ranges::transform(thread_lines, lines.begin(),
                                       [](const SourceLocation& line) { return "{" + location_members(line) + "}"; });
                places_.push_back(fmt::format(R"({{"name":{},{},"thread_lines":[{}]}})", json_string(name),
                                              location_members(source), join(lines, ",")));
            }
            append_numbers(operations_, {place->second, static_cast<int64_t>(bytes)});
            numbers_[index] = operation_count_++;
        }
        return numbers_[index];
    }

    int64_t number_of_cause(uint32_t index) {
        if (cause_numbers_[index] < 0) {
            const auto& [reason, waiter, signal, work, pipe, queue, awaits_free_buffer] = schedule_.stall_causes[index];
            std::string operations;
            for (const std::optional<uint32_t>& operation : {waiter, signal, work}) {
                append_numbers(operations, {operation ? number_of(*operation) : -1});
            }
            cause_numbers_[index] = std::ssize(causes_);
            causes_.push_back(fmt::format(R"([{},{},"{}",{},{}])", json_string(reason), operations, key_of(pipe), queue,
                                          awaits_free_buffer));
        }
        return cause_numbers_[index];
    }

    int64_t number_of_footprint(uint32_t index) {
        if (footprint_numbers_[index] < 0) {
            const auto& [touches, tensor, sub_block, hits, misses] = schedule_.footprints[index];
            std::string list = fmt::format("{},{},{},{},{},{}", tensor ? int64_t{*tensor} : -1, sub_block, hits[0],
                                           misses[0], hits[1], misses[1]);
            for (const auto& [memory, reads, writes, offset_bytes, bytes] : touches) {
                const int64_t code = 4 * static_cast<int64_t>(memory) + (writes ? 2 : 0) + (reads ? 1 : 0);
                append_numbers(list, {code, offset_bytes / block_bytes, bytes / block_bytes});
            }
            footprint_numbers_[index] = std::ssize(footprints_);
            footprints_.push_back("[" + list + "]");
        }
        return footprint_numbers_[index];
    }

    std::string tensor_list() const {
        std::vector<std::string> all;
        all.reserve(schedule_.tensors.size());
        for (const auto& [name, on_host] : schedule_.tensors) {
            all.push_back(fmt::format(R"({{"name":{},"on_host":{}}})", json_string(name), on_host));
        }
        return join(all, ",");
    }

    std::string stall_list(const Track& track, double cutoff_us) {
        std::string list;
        int64_t last_end = 0;
        for (const auto& [begin_us, end_us, cause] : track.stalls) {
            if (begin_us < cutoff_us) {
                append_numbers(
                    list, {cycles(begin_us) - last_end, cycles(end_us) - cycles(begin_us), number_of_cause(cause)});
                last_end = cycles(end_us);
            }
        }
        return list;
    }

    std::string track_json(const Track& track, const Keeping& keeping, size_t slices) {
        const double cutoff_us = keeping.until_us;
        const bool touches_memory =
            std::ranges::any_of(track.work, [](const auto& work) { return work.footprint.has_value(); });
        std::string list;
        std::string footprints;
        int64_t last_end = 0;
        double until_us = recorded_until(schedule_, track);
        for (const auto& [begin_us, end_us, operation, critical, footprint] : track.work) {
            if (begin_us >= cutoff_us) {
                ++dropped_;
                until_us = cutoff_us;
                continue;
            }
            const int64_t begin = cycles(begin_us);
            const int64_t end = cycles(end_us);
            append_numbers(list, {begin - last_end, end - begin, 2 * number_of(operation) + (critical ? 1 : 0)});
            if (touches_memory) {
                append_numbers(footprints, {footprint ? number_of_footprint(*footprint) : -1});
            }
            last_end = end;
        }
        return fmt::format(R"({{"core":"{}","pipe":"{}","rank":{},"work":[{}],"footprints":[{}],"stalls":[{}],)"
                           R"("until":{},"busy":"{}"}})",
                           core_label(track.core_kind, track.core), key_of(track.pipe), keeping.rank, list, footprints,
                           stall_list(track, cutoff_us), cycles_or_null(until_us),
                           until_us == for_ever ? "" : share_letters(track.busy, 1, slices));
    }

    std::string dependency_list() const {
        std::string list;
        int64_t last_set = 0;
        for (const auto& [from, to, critical] : schedule_.dependencies) {
            if (from.time_us < keeping_[from.track].until_us && to.time_us < keeping_[to.track].until_us) {
                const int64_t set = cycles(from.time_us);
                append_numbers(list, {from.track, 2 * (int64_t{to.track} - from.track) + (critical ? 1 : 0),
                                      set - std::exchange(last_set, set), cycles(to.time_us) - set});
            }
        }
        return list;
    }

    std::string critical_list() const {
        std::string list;
        int64_t last_end = 0;
        for (size_t index = 0; index < stretches_; ++index) {
            const auto& [track, begin_us, end_us] = schedule_.critical_path[index];
            append_numbers(list, {track, cycles(begin_us) - last_end, cycles(end_us) - cycles(begin_us)});
            last_end = cycles(end_us);
        }
        return list;
    }

    double critical_until() const {
        const std::vector<results::CriticalStretch>& path = schedule_.critical_path;
        return stretches_ < path.size() ? path[stretches_].begin_us : for_ever;
    }

    std::string bandwidth_list() const {
        std::vector<std::string> all;
        for (const auto& [name, peak, rates] : schedule_.bandwidth) {
            std::string thousandths;
            for (const float rate : rates) {
                append_numbers(thousandths, {std::lround(1000 * rate / peak)});
            }
            all.push_back(
                fmt::format(R"({{"name":{},"peak":{},"thousandths":[{}]}})", json_string(name), peak, thousandths));
        }
        return join(all, ",");
    }

    const Schedule& schedule_;
    double cycles_per_us_;
    uint64_t stretches_;           ///< Of the critical path, that are kept
    std::vector<Keeping> keeping_; ///< By track
    uint64_t dropped_ = 0;

    // Only the operations, causes and footprints that are used are written.
    std::vector<int64_t> numbers_;
    std::vector<int64_t> cause_numbers_;
    std::vector<int64_t> footprint_numbers_;
    std::vector<std::string> causes_;
    std::vector<std::string> footprints_;
    int64_t operation_count_ = 0;
    std::string operations_;
    std::map<std::pair<std::string, SourceLocation>, int64_t> place_numbers_;
    std::vector<std::string> places_;
};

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

std::string schedule_json(const Schedule& schedule, double clock_hz, uint64_t most_items, uint64_t most_slices) {
    return SchedulePacker(schedule, clock_hz, most_items).pack(most_slices);
}

} // namespace davsim::report
