#include "runtime/execute/host/stream_order.h"

#include <algorithm>

namespace davsim::execute {
namespace {

/// Two reads cannot, and nor can two atomics.
bool can_race(ByteUse a, ByteUse b) { return a != b || a == ByteUse::Write; }

/// The first of the disjoint ranges that ends after `address`.
auto first_range_after(auto& ranges, int64_t address) {
    const auto next = ranges.upper_bound(address);
    return next != ranges.begin() && std::prev(next)->second.end > address ? std::prev(next) : next;
}

} // namespace

std::vector<StreamOrder::Conflict> StreamOrder::conflicts(std::optional<uint32_t> stream,
                                                          const UsedBytes& bytes) const {
    const auto clock = stream ? stream_clocks_.find(*stream) : stream_clocks_.end();
    std::vector<Conflict> found;
    for (const auto& [other, busy] : busy_) {
        const bool is_waited_for = clock != stream_clocks_.end() && clock->second.contains(other);
        const uint64_t ordered = std::max(busy.ended, is_waited_for ? clock->second.at(other) : 0);
        for (const ByteUse use : {ByteUse::Write, ByteUse::Atomic, ByteUse::Read}) {
            if (ordered >= busy.last || !can_race(use, bytes.use)) {
                continue;
            }
            const LastUses& uses = busy.uses[static_cast<size_t>(use)];
            for (auto at = first_range_after(uses, bytes.range.begin); at != uses.end() && at->first < bytes.range.end;
                 ++at) {
                if (at->second.work->number > ordered) {
                    found.push_back({at->second.work.get(), use, std::max(at->first, bytes.range.begin)});
                }
            }
        }
    }
    return found;
}

void StreamOrder::overwrite(LastUses& uses, isa::ByteRange range, const std::shared_ptr<const QueuedWork>& work) {
    for (const int64_t cut : {range.begin, range.end}) {
        if (const auto at = first_range_after(uses, cut); at != uses.end() && at->first < cut) {
            uses.emplace_hint(std::next(at), cut, at->second);
            at->second.end = cut;
        }
    }
    const auto next = uses.erase(uses.lower_bound(range.begin), uses.lower_bound(range.end));
    uses.emplace_hint(next, range.begin, LastUse{range.end, work});
}

uint64_t StreamOrder::enqueue(QueuedWork work, const std::vector<UsedBytes>& used) {
    BusyStream& busy = busy_.try_emplace(work.stream, BusyStream{.ended = queued_}).first->second;
    work.number = ++queued_;
    busy.last = work.number;
    stream_clocks_[work.stream][work.stream] = work.number;
    const auto shared = std::make_shared<const QueuedWork>(std::move(work));
    for (const UsedBytes& bytes : used) {
        overwrite(busy.uses[static_cast<size_t>(bytes.use)], bytes.range, shared);
    }
    return queued_;
}

/// What the host has waited for is left out, so a clock is no longer than the list of busy streams.
void StreamOrder::join(Clock& clock, const Clock& other) const {
    for (const auto& [stream, number] : other) {
        clock[stream] = std::max(clock[stream], number);
    }
    std::erase_if(clock, [&](const auto& entry) { return has_ended(entry.first, entry.second); });
}

void StreamOrder::join_host(const Clock& clock) {
    for (const auto& [stream, number] : clock) {
        if (has_ended(stream, number)) {
            continue;
        }
        BusyStream& busy = busy_.at(stream);
        busy.ended = number;
        if (number == busy.last) {
            busy_.erase(stream);
        }
    }
}

void StreamOrder::record_event(uint32_t event, uint32_t stream) {
    event_clocks_[event].clear();
    join(event_clocks_[event], stream_clocks_[stream]);
}

void StreamOrder::wait_for_event(uint32_t event, uint32_t stream) {
    join(stream_clocks_[stream], event_clocks_[event]);
}

void StreamOrder::synchronize(uint32_t stream) {
    join_host(stream_clocks_[stream]);
    stream_clocks_.erase(stream);
}

void StreamOrder::synchronize_event(uint32_t event) {
    join_host(event_clocks_[event]);
    event_clocks_.erase(event);
}

void StreamOrder::synchronize_all() {
    busy_.clear();
    stream_clocks_.clear();
    event_clocks_.clear();
}

bool StreamOrder::has_ended(uint32_t stream, uint64_t number) const {
    const auto busy = busy_.find(stream);
    return busy == busy_.end() || number <= busy->second.ended;
}

bool StreamOrder::has_ended(uint32_t event) const {
    const auto clock = event_clocks_.find(event);
    return clock == event_clocks_.end() ||
           std::ranges::all_of(clock->second, [&](const auto& entry) { return has_ended(entry.first, entry.second); });
}

} // namespace davsim::execute
