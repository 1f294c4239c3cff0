#include "runtime/api/matmul/hazards.h"

#include <algorithm>

#include "runtime/api/queue_state.h"

namespace davsim::mm {

void Fence::set() {
    if (set_ - waited_ == most_pending) {
        wait(waited_ + 1);
    }
    auto& state = core_state<ascendc::QueueState>();
    auto& holders = state.events[ascendc::event_code(from_, to_)];
    // Resetting a TPipe marks all event ids as free, so those that this fence still holds are marked again.
    for (Ticket pending = waited_; pending < set_; ++pending) {
        holders[ids_[pending % most_pending]].held = true;
    }
    int id = event_id_count - 1;
    while (id >= 0 && holders[id].held) {
        --id;
    }
    if (id < 0) {
        wait(set_);
        id = ascendc::lowest_free_event(state, {from_, to_});
    }
    holders[id] = {.held = true, .site = current_site()};
    ids_[set_++ % most_pending] = id;
    set_flag(from_, to_, id);
}

void Fence::wait(Ticket ticket) {
    if (ticket > set_) {
        set();
    }
    for (; waited_ < ticket; ++waited_) {
        const int id = ids_[waited_ % most_pending];
        wait_flag(from_, to_, id);
        core_state<ascendc::QueueState>().events[ascendc::event_code(from_, to_)][id] = {};
    }
}

void Fence::clear_flags() {
    for (; waited_ < set_; ++waited_) {
        wait_flag(from_, to_, ids_[waited_ % most_pending]);
    }
}

void Pieces::release(uint64_t begin, uint64_t end) {
    std::erase_if(pieces_, [&](const Piece& piece) {
        const bool overlaps = piece.begin < end && begin < piece.end;
        if (overlaps && piece.release != nullptr) {
            piece.release->wait(piece.ticket);
        }
        return overlaps;
    });
}

void Pieces::overwrite(Address start, int64_t bytes, const BlockKey& key) {
    const uint64_t end = (start + bytes).value;
    release(start.value, end);
    pieces_.push_back({start.value, end, key});
}

void Pieces::read(Address start, Fence& release) {
    const auto piece = std::ranges::find(pieces_, start.value, &Piece::begin);
    if (piece != pieces_.end()) {
        piece->release = &release;
        piece->ticket = release.next();
    }
}

std::optional<uint64_t> Pieces::find(const BlockKey& key) const {
    const auto piece = std::ranges::find(pieces_, key, &Piece::key);
    return piece == pieces_.end() ? std::nullopt : std::optional(piece->begin);
}

void Pieces::release_all() { release(0, UINT64_MAX); }

} // namespace davsim::mm
