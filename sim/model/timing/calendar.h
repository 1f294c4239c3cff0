// Reservations of a unit that does one thing at a time, for users who do not book it in the order of time. It keeps the
// intervals that are taken, and places a new one by first fit.
#pragma once

#include <iterator>
#include <map>

namespace davsim::timing {

template <typename Time>
class Calendar {
public:
    /// Takes the first gap from `earliest` on that is long enough, and returns its start.
    Time reserve(Time earliest, Time duration) {
        if (duration == 0) {
            return earliest;
        }
        Time begin = earliest;
        auto next = begin_by_end_.upper_bound(earliest);
        for (; next != begin_by_end_.end() && next->second < begin + duration; ++next) {
            begin = next->first;
        }
        Time merged_begin = begin;
        if (next != begin_by_end_.begin() && std::prev(next)->first == begin) {
            merged_begin = std::prev(next)->second;
            begin_by_end_.erase(std::prev(next));
        }
        begin_by_end_.emplace_hint(next, begin + duration, merged_begin);
        return begin;
    }

    /// Nobody will ask for a time before this.
    void forget_before(Time time) { begin_by_end_.erase(begin_by_end_.begin(), begin_by_end_.lower_bound(time)); }

private:
    std::map<Time, Time> begin_by_end_;
};

} // namespace davsim::timing
