// Packs a schedule by delta coding, since it is most of a page's size. Times become whole cycles, and each is written
// as its distance from the one before, so most numbers have a few digits. Lists are flat, with a fixed count of numbers
// for each item. Operations, causes of stalls and footprints are written once, at their first use, and then named by
// their numbers. web/play/data.d.ts gives the layout, and web/play/schedule.js unpacks it.
#include "tools/report/schedule_json.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include <fmt/core.h>

#include "tools/report/json.h"
#include "tools/report/labels.h"
#include "tools/report/schedule_budget.h"

namespace davsim::report {
namespace {

using results::Schedule;
using results::Track;

/// The time from which the schedule itself lacks the track's instructions. It lacks some if the pipe is still busy
/// after the last one that it has.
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
    /// The critical path may take a third of the room.
    SchedulePacker(const Schedule& schedule, double clock_hz, uint64_t most_items)
        : schedule_(schedule), cycles_per_us_(clock_hz / 1e6),
          stretches_(std::min<uint64_t>(schedule.critical_path.size(), most_items / 3)),
          keeping_(keeping_of(schedule, most_items - stretches_)), operation_numbers_(schedule.operations.size(), -1),
          cause_numbers_(schedule.stall_causes.size(), -1), footprint_numbers_(schedule.footprints.size(), -1) {}

    std::string pack(uint64_t most_slices) {
        constexpr size_t fewest_slices = 8;
        const size_t slices = std::max<size_t>(most_slices / std::max<size_t>(keeping_.size(), 1), fewest_slices);
        // The tracks come first, because writing them fills the lists of what is used.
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

    int64_t number_of_operation(uint32_t index) {
        if (operation_numbers_[index] < 0) {
            const auto& [name, source, bytes, thread_lines] = schedule_.operations[index];
            // Operations that differ only in their bytes share a place.
            const auto [place, is_new] = place_numbers_.try_emplace({name, source}, places_.size());
            if (is_new) {
                std::vector<std::string> lines(thread_lines.size());
                std::ranges::transform(thread_lines, lines.begin(),
                                       [](const SourceLocation& line) { return "{" + location_members(line) + "}"; });
                places_.push_back(fmt::format(R"({{"name":{},{},"thread_lines":[{}]}})", json_string(name),
                                              location_members(source), join(lines, ",")));
            }
            append_numbers(operations_, {place->second, static_cast<int64_t>(bytes)});
            operation_numbers_[index] = operation_count_++;
        }
        return operation_numbers_[index];
    }

    int64_t number_of_cause(uint32_t index) {
        if (cause_numbers_[index] < 0) {
            const auto& [reason, waiter, signal, work, pipe, queue, awaits_free_buffer] = schedule_.stall_causes[index];
            std::string operations;
            for (const std::optional<uint32_t>& operation : {waiter, signal, work}) {
                append_numbers(operations, {operation ? number_of_operation(*operation) : -1});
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
            append_numbers(list,
                           {begin - last_end, end - begin, 2 * number_of_operation(operation) + (critical ? 1 : 0)});
            if (touches_memory) {
                append_numbers(footprints, {footprint ? number_of_footprint(*footprint) : -1});
            }
            last_end = end;
        }
        return fmt::format(R"({{"core":"{}","pipe":"{}","rank":{},"work":[{}],"footprints":[{}],"stalls":[{}],)"
                           R"("until":{},"busy":"{}"}})",
                           core_label(schedule_, track), key_of(track.pipe), keeping.rank, list, footprints,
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

    // By the index in the schedule: the number in the page, or -1 until it is used.
    std::vector<int64_t> operation_numbers_;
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

std::string schedule_json(const Schedule& schedule, double clock_hz, uint64_t most_items, uint64_t most_slices) {
    return SchedulePacker(schedule, clock_hz, most_items).pack(most_slices);
}

} // namespace davsim::report
