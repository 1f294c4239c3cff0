#include "model/check/shadow.h"

#include <bit>

#include "common/base/names.h"

namespace davsim::check {
namespace {

/// Thousands of blocks may read one page. Forgetting the oldest can miss a race but never makes one up.
constexpr size_t most_touches_in_page = 512;

constexpr uint8_t scalar_unit_lane = index_of(Pipe::Scalar);

bool is_scalar(const Toucher& toucher) { return toucher.lane == scalar_unit_lane || toucher.lane == raw_store_lane; }

bool can_conflict(const Toucher& a, const Toucher& b) {
    if ((a.use == b.use && (a.use == Use::Read || a.use == Use::Atomic)) ||
        (a.use == Use::Repeated && b.use == Use::Read)) {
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

/// Whatever is ordered after `later` is then ordered after `earlier` too, and whatever conflicts with `earlier`
/// conflicts with `later`.
bool replaces(const Toucher& later, const Toucher& earlier) {
    return later.use == Use::Write || later.use == Use::CachedStore ||
           (later.use == earlier.use && later.stream == earlier.stream && later.lane == earlier.lane);
}

bool writes_same_line(const Toucher& a, const Patch& a_patch, const Toucher& b, const Patch& b_patch) {
    return (a.use == Use::CachedStore || b.use == Use::CachedStore) && a.use != Use::Read && b.use != Use::Read &&
           (whole_lines(a_patch.blocks) & b_patch.blocks) != 0;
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
}

void Shadow::touch(uint64_t page, const Patch& patch, const Toucher& toucher, const Clock& clock, bool keep) {
    std::vector<Touch>& touches = pages_[page - first_page_];
    std::vector<Touch> repeated;
    size_t kept = 0;
    for (Touch& earlier : touches) {
        if (earlier.by == toucher && earlier.patch.bytes == patch.bytes) {
            earlier.patch.blocks |= patch.blocks;
            keep = false;
        } else if (earlier.patch.overlaps(patch)) {
            bool is_repeated = false;
            if (can_conflict(earlier.by, toucher)) {
                if (const uint32_t ended = ended_for(earlier.by, toucher, clock); ended <= earlier.by.ends_with) {
                    is_repeated = !report(
                        ended > earlier.by.index ? HazardKind::Unflushed : HazardKind::Unordered, page,
                        {earlier.patch.blocks & patch.blocks, earlier.patch.bytes & patch.bytes}, earlier.by, toucher);
                }
            }
            if (keep && (earlier.patch.bytes & ~patch.bytes) == 0 && replaces(toucher, earlier.by)) {
                if (is_repeated && earlier.by.use != Use::Read) {
                    repeated.push_back({{earlier.patch.blocks & patch.blocks, earlier.patch.bytes}, earlier.by});
                    repeated.back().by.use = Use::Repeated;
                }
                earlier.patch.blocks &= ~patch.blocks;
            }
        } else if (writes_same_line(earlier.by, earlier.patch, toucher, patch) && can_conflict(earlier.by, toucher) &&
                   ended_for(earlier.by, toucher, clock) <= earlier.by.ends_with) {
            report(HazardKind::SharedLine, page, {whole_lines(earlier.patch.blocks) & patch.blocks, patch.bytes},
                   earlier.by, toucher);
        }
        if (earlier.patch.blocks != 0) {
            touches[kept++] = earlier;
        }
    }
    touches.resize(kept);
    touches.insert(touches.end(), repeated.begin(), repeated.end());
    if (keep) {
        if (touches.size() >= most_touches_in_page) {
            touches.erase(touches.begin(), touches.begin() + most_touches_in_page / 2);
        }
        touches.push_back({patch, toucher});
    }
}

void Shadow::read_cached(uint64_t page, const Patch& patch, const Toucher& reader, const Clock& clock,
                         const CachedLines::Line& line) {
    for (const Touch& write : pages_[page - first_page_]) {
        const bool is_own_store = write.by.stream == reader.stream && write.by.use == Use::CachedStore;
        // A write that may not have ended even now is a race.
        if (write.by.use != Use::Read && write.by.use != Use::Repeated && !is_own_store &&
            write.patch.overlaps(patch) && ended_for(write.by, reader, line.filled) <= write.by.ends_with &&
            ended_for(write.by, reader, clock) > write.by.ends_with) {
            report(HazardKind::StaleRead, page, {write.patch.blocks & patch.blocks, write.patch.bytes & patch.bytes},
                   write.by, reader, line.filled_by);
        }
    }
}

void Shadow::write_back(uint64_t page, uint64_t blocks, uint32_t stream, uint32_t flush) {
    std::vector<Touch>& touches = pages_[page - first_page_];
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
}

bool Shadow::report(HazardKind kind, uint64_t page, const Patch& where, const Toucher& earlier, const Toucher& later,
                    uint32_t filled_by) {
    const auto party = [](const Toucher& toucher) {
        return Party{toucher.stream, toucher.index, toucher.use != Use::Read};
    };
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
