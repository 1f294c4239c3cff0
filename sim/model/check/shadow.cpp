#include "model/check/shadow.h"

#include <bit>

#include "common/base/names.h"

namespace davsim::check {
namespace {

constexpr size_t touches_between_shelvings = 256;

constexpr uint8_t scalar_unit_lane = index_of(Pipe::Scalar);

bool is_scalar(const Toucher& toucher) { return toucher.lane == scalar_unit_lane || toucher.lane == raw_store_lane; }

bool commute(Use earlier, Use later) {
    return (earlier == later && (later == Use::Read || later == Use::Atomic)) ||
           (earlier == Use::Repeated && later == Use::Read);
}

bool can_conflict(const Toucher& a, const Toucher& b) {
    if (commute(a.use, b.use)) {
        return false;
    }
    if (a.stream != b.stream) {
        return true;
    }
    return a.index != b.index && !(is_scalar(a) && is_scalar(b)) && !(a.unit_flag && b.unit_flag && a.lane != b.lane);
}

uint32_t ended_for(const Toucher& earlier, const Toucher& later, const Clock& clock) {
    return earlier.stream == later.stream ? clock.own[earlier.lane]
                                          : clock.ended_elsewhere(earlier.stream, earlier.lane);
}

/// Whether `earlier` can be forgotten on the bytes that `later` touches. Whatever is ordered after `later` is then
/// ordered after `earlier` too, and whatever conflicts with `earlier` conflicts with `later`.
bool replaces(const Toucher& later, const Toucher& earlier) {
    return later.use == Use::Write || later.use == Use::CachedStore ||
           (later.use == earlier.use && later.stream == earlier.stream && later.lane == earlier.lane);
}

bool may_lose_line(Use a, Use b) {
    return (a == Use::CachedStore || b == Use::CachedStore) && a != Use::Read && b != Use::Read;
}

} // namespace

void Shadow::cover(uint64_t first, uint64_t count) {
    first_page_ = first;
    pages_.resize(count);
}

void Shadow::clear() {
    for (std::vector<Touch>& page : pages_) {
        page.clear();
    }
    shelves_.clear();
}

[[gnu::always_inline]] inline Shadow::Outcome Shadow::compare(uint64_t page, Touch& earlier, const Touch& later,
                                                              const Clock& clock, bool keep) {
    const auto is_unordered = [&] {
        return can_conflict(earlier.by, later.by) && ended_for(earlier.by, later.by, clock) <= earlier.by.ends_with;
    };
    Outcome outcome = Outcome::Apart;
    if (earlier.patch.overlaps(later.patch)) {
        if (is_unordered()) {
            // A cached store can have been made before the later access, and still not be written back.
            const bool is_in_order = ended_for(earlier.by, later.by, clock) > earlier.by.index;
            const Patch both{earlier.patch.blocks & later.patch.blocks, earlier.patch.bytes & later.patch.bytes};
            outcome =
                report(is_in_order ? HazardKind::Unflushed : HazardKind::Unordered, page, both, earlier.by, later.by)
                    ? Outcome::Harmful
                    : Outcome::Harmless;
        }
        if (keep && (earlier.patch.bytes & ~later.patch.bytes) == 0 && replaces(later.by, earlier.by)) {
            earlier.patch.blocks &= ~later.patch.blocks;
        }
    } else if (may_lose_line(earlier.by.use, later.by.use)) {
        const uint64_t blocks = whole_lines(earlier.patch.blocks, cache_line_bytes_) & later.patch.blocks;
        if (blocks != 0 && is_unordered()) {
            report(HazardKind::SharedLine, page, {blocks, later.patch.bytes}, earlier.by, later.by);
            outcome = Outcome::Harmful;
        }
    }
    return outcome;
}

void Shadow::touch(uint64_t page, const Patch& patch, const Toucher& toucher, const Clock& clock, bool keep) {
    const Touch later{patch, toucher};
    if (!shelves_.empty()) {
        compare_with_shelves(page, later, clock, keep);
    }
    std::vector<Touch>& touches = pages_[page - first_page_];
    std::vector<Touch> repeated;
    size_t kept = 0;
    for (Touch& earlier : touches) {
        const uint64_t blocks_before = earlier.patch.blocks;
        if (earlier.by == toucher && earlier.patch.bytes == patch.bytes) {
            earlier.patch.blocks |= patch.blocks;
            keep = false;
        } else if (compare(page, earlier, later, clock, keep) == Outcome::Harmless && earlier.by.use != Use::Read &&
                   earlier.patch.blocks != blocks_before) {
            repeated.push_back({{blocks_before & patch.blocks, earlier.patch.bytes}, earlier.by});
            repeated.back().by.use = Use::Repeated;
        }
        if (earlier.patch.blocks != 0) {
            touches[kept++] = earlier;
        }
    }
    const size_t count_before = touches.size();
    touches.resize(kept);
    touches.insert(touches.end(), repeated.begin(), repeated.end());
    if (keep) {
        touches.push_back(later);
    }
    if (touches.size() / touches_between_shelvings > count_before / touches_between_shelvings) {
        shelve(page);
    }
}

Shadow::Shelf* Shadow::shelf_of(uint64_t page, Use use) {
    const auto shelves = shelves_.find(page);
    if (shelves == shelves_.end()) {
        return nullptr;
    }
    const auto shelf = std::ranges::find(shelves->second, use, &Shelf::use);
    return shelf == shelves->second.end() ? nullptr : &*shelf;
}

// Plain writes are not shelved. Each replaces the one before it on its bytes, so they cannot pile up.
void Shadow::shelve(uint64_t page) {
    std::erase_if(pages_[page - first_page_], [&](const Touch& touch) {
        if (touch.by.use == Use::Write || touch.by.use == Use::CachedStore) {
            return false;
        }
        Shelf* known = shelf_of(page, touch.by.use);
        Shelf& shelf = known ? *known : shelves_[page].emplace_back(Shelf{.use = touch.by.use});
        shelf.hull = {shelf.hull.blocks | touch.patch.blocks, shelf.hull.bytes | touch.patch.bytes};
        shelf.touches.push_back(touch);
        return true;
    });
}

// An access leaves its shelf with its first hazard. Otherwise, n accesses that all race would take n * n comparisons.
void Shadow::compare_with_shelves(uint64_t page, const Touch& later, const Clock& clock, bool keep) {
    const auto shelves = shelves_.find(page);
    if (shelves == shelves_.end()) {
        return;
    }
    for (Shelf& shelf : shelves->second) {
        const bool shares_line = may_lose_line(shelf.use, later.by.use) &&
                                 (whole_lines(shelf.hull.blocks, cache_line_bytes_) & later.patch.blocks) != 0;
        if (commute(shelf.use, later.by.use) || !(shares_line || shelf.hull.overlaps(later.patch))) {
            continue;
        }
        for (Touch& earlier : shelf.touches) {
            if (compare(page, earlier, later, clock, keep) != Outcome::Apart) {
                earlier.patch.blocks = 0;
            }
        }
        std::erase_if(shelf.touches, [](const Touch& touch) { return touch.patch.blocks == 0; });
    }
}

void Shadow::read_cached(uint64_t page, const Patch& patch, const Toucher& reader, const Clock& clock,
                         const CachedLines::Line& line) {
    const auto look_at = [&](const Touch& write) {
        const bool is_own_store = write.by.stream == reader.stream && write.by.use == Use::CachedStore;
        // A write that may not have ended even now is a race.
        if (write.by.use != Use::Read && write.by.use != Use::Repeated && !is_own_store &&
            write.patch.overlaps(patch) && ended_for(write.by, reader, line.filled) <= write.by.ends_with &&
            ended_for(write.by, reader, clock) > write.by.ends_with) {
            report(HazardKind::StaleRead, page, {write.patch.blocks & patch.blocks, write.patch.bytes & patch.bytes},
                   write.by, reader, line.filled_by);
        }
    };
    std::ranges::for_each(pages_[page - first_page_], look_at);
    if (const Shelf* atomics = shelf_of(page, Use::Atomic); atomics && atomics->hull.overlaps(patch)) {
        std::ranges::for_each(atomics->touches, look_at);
    }
}

void Shadow::write_back(uint64_t page, uint64_t blocks, uint32_t stream, uint32_t flush) {
    const auto write_back_in = [&](std::vector<Touch>& touches) {
        for (size_t i = 0, count = touches.size(); i < count; ++i) {
            Touch flushed = touches[i];
            flushed.patch.blocks &= blocks;
            if (flushed.by.stream == stream && flushed.by.ends_with == Toucher::not_written_back &&
                flushed.patch.blocks != 0) {
                touches[i].patch.blocks &= ~blocks;
                flushed.by.ends_with = flush;
                touches.push_back(flushed);
            }
        }
    };
    write_back_in(pages_[page - first_page_]);
    if (Shelf* repeated = shelf_of(page, Use::Repeated)) {
        write_back_in(repeated->touches);
    }
}

bool Shadow::report(HazardKind kind, uint64_t page, const Patch& where, const Toucher& earlier, const Toucher& later,
                    uint32_t filled_by) {
    const auto party = [](const Toucher& toucher) {
        return Party{toucher.stream, toucher.index, toucher.use != Use::Read};
    };
    // Two writes by the same kind of pipe that meet in only part of a block may meet in the padding of a copy.
    const bool is_tail = where.bytes != ~uint32_t{0} && earlier.lane == later.lane && !is_scalar(later) &&
                         earlier.use != Use::Read && later.use != Use::Read;
    if (kind == HazardKind::Unordered && is_tail && (earlier.use == Use::Atomic || later.use == Use::Atomic)) {
        kind = HazardKind::AtomicTail;
    }
    const uint64_t address =
        page * page_bytes + std::countr_zero(where.blocks) * block_bytes + std::countr_zero(where.bytes);
    const uint64_t end =
        page * page_bytes + (std::bit_width(where.blocks) - 1) * block_bytes + std::bit_width(where.bytes);
    return log_->add({kind, party(earlier), party(later), memory_, address, end, filled_by});
}

} // namespace davsim::check
