#include "model/timing/cache.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "common/base/hash.h"
#include "common/base/units.h"

namespace davsim::timing {
namespace {

constexpr uint32_t sets_per_page = 128;

/// Each pass over the sets starts this much further on. Plain modulo would pile power-of-two strides on a few sets,
/// and a random hash would keep parts of a long stream that the chip evicts in order. The small odd part spreads
/// strides. The large part keeps cores that move in step away from each other's sets, where jitter would give hits.
uint64_t rotation_for(uint64_t sets) {
    constexpr uint64_t small = 97;
    constexpr uint64_t unit = 768;
    return small + sets * 5 / 13 / unit * unit;
}

/// Faster than std::popcount where that is a library call: masks seldom have more than four bits.
uint32_t count_sectors(uint32_t mask) {
    uint32_t count = 0;
    for (; mask != 0; mask >>= 4) {
        count += (0x4332'3221'3221'2110ULL >> (4 * (mask & 15))) & 15;
    }
    return count;
}

} // namespace

Cache::Cache(uint64_t size_bytes, uint64_t line_bytes, uint32_t ways, config::Replacement replacement)
    : line_bits_(std::countr_zero(line_bytes)),
      sector_bits_(std::countr_zero(std::min<uint64_t>(line_bytes, sector_bytes))),
      all_sectors_(sectors_in(0, 0, line_bytes)), ways_(ways), replacement_(replacement),
      sets_(std::max<uint64_t>(1, size_bytes / line_bytes / ways)), rotation_(rotation_for(sets_)),
      sets_reciprocal_(ceil_div<uint64_t>(uint64_t{1} << 63, sets_)), pages_(ceil_div(sets_, sets_per_page)) {}

uint64_t Cache::address_of(Place place) const {
    const uint64_t pass = place.tag;
    return (pass * sets_ + (place.set + sets_ - rotation_ * pass % sets_) % sets_) << line_bits_;
}

uint32_t Cache::sectors_in(uint64_t line, uint64_t begin, uint64_t end) const {
    const uint64_t start = line << line_bits_;
    const uint64_t first = (std::max(begin, start) - start) >> sector_bits_;
    const uint64_t last = (std::min(end, (line + 1) << line_bits_) - 1 - start) >> sector_bits_;
    return static_cast<uint32_t>((uint64_t{2} << last) - (uint64_t{1} << first));
}

Cache::Line* Cache::ways_of(uint32_t set) {
    std::vector<Line>& page = pages_[set / sets_per_page];
    return page.empty() ? nullptr : &page[set % sets_per_page * ways_];
}

void Cache::note_newest(uint32_t set, const Line& line) {
    newest_[set] = line.valid == all_sectors_ ? line.tag + 1 : 0;
}

uint32_t Cache::find(const Line* ways, uint32_t tag) const {
    // Empty ways are all at the end.
    for (uint32_t way = 0; way < ways_ && ways[way].valid != 0; ++way) {
        if (ways[way].tag == tag) {
            return way;
        }
    }
    return ways_;
}

uint32_t Cache::victim_in(const Line* ways) {
    const uint32_t last = ways_ - 1;
    return replacement_ == config::Replacement::Random && ways[last].valid != 0 ? scrambled(++evictions_) % ways_
                                                                                : last;
}

Cache::Outcome Cache::access(uint64_t address, uint32_t bytes, bool write, bool whole_line) {
    Outcome outcome;
    const uint64_t end = address + bytes;
    for (uint64_t number = address >> line_bits_; number << line_bits_ < end; ++number) {
        access_line(place_of(number), sectors_in(number, address, end), write, whole_line, outcome);
    }
    return outcome;
}

inline void Cache::access_line(Place place, uint32_t wanted, bool write, bool whole_line, Outcome& outcome) {
    Line* ways = ways_of(place.set);
    if (ways == nullptr) {
        pages_[place.set / sets_per_page].resize(sets_per_page * ways_);
        newest_.resize(sets_);
        ways = ways_of(place.set);
    }
    uint32_t way = find(ways, place.tag);
    const bool is_new = way == ways_;
    if (is_new) {
        way = victim_in(ways);
        if (const Line victim = ways[way]; victim.dirty != 0) {
            outcome.written_back_bytes += count_sectors(victim.dirty) << sector_bits_;
            outcome.written_back_line = address_of({place.set, victim.tag});
        }
    }
    const Line before = is_new ? Line{.tag = place.tag} : ways[way];
    Line line = before;
    outcome.hit_bytes += count_sectors(wanted & line.valid) << sector_bits_;
    outcome.miss_bytes += count_sectors(wanted & ~line.valid) << sector_bits_;
    if (!write && (wanted & ~line.valid) != 0) {
        const uint32_t whole = whole_line ? all_sectors_ : wanted;
        outcome.fetched_bytes += count_sectors(whole & ~line.valid) << sector_bits_;
        line.valid |= whole;
    }
    line.valid |= wanted;
    if (write) {
        const uint32_t counted = std::exchange(line.written_in, launch_) == launch_ ? line.dirty : 0;
        line.dirty |= wanted;
        outcome.dirtied_bytes += count_sectors(line.dirty & ~counted) << sector_bits_;
    }
    const bool moves = way != 0 && (is_new || replacement_ == config::Replacement::Lru);
    if (moves) {
        std::copy_backward(ways, ways + way, ways + way + 1);
    }
    ways[moves ? 0 : way] = line;
    if (moves || line.valid != before.valid || line.dirty != before.dirty) {
        contents_id_ = 0;
        note_newest(place.set, ways[0]);
    }
}

uint64_t Cache::contents_id() {
    static uint64_t ids_given = 0;
    return contents_id_ = contents_id_ != 0 ? contents_id_ : ++ids_given;
}

void Cache::prefetch_set(uint32_t set) const {
    constexpr uint32_t ways_in_host_line = 64 / sizeof(Line);
    if (const std::vector<Line>& page = pages_[set / sets_per_page]; !page.empty()) {
        const Line* ways = &page[set % sets_per_page * ways_];
        for (uint32_t way = 0; way < ways_; way += ways_in_host_line) {
            __builtin_prefetch(ways + way);
        }
        __builtin_prefetch(ways + ways_ - 1); // A set need not start on a line of the host
    }
    asm volatile(""); // g++ drops a call that only prefetches
}

bool Cache::contains(uint64_t address) {
    const uint64_t number = address >> line_bits_;
    const Place place = place_of(number);
    const Line* ways = ways_of(place.set);
    const uint32_t way = ways ? find(ways, place.tag) : ways_;
    return way != ways_ && (ways[way].valid & sectors_in(number, address, address + 1)) != 0;
}

bool Cache::invalidate(uint64_t address, uint64_t bytes) {
    if (newest_.empty() || bytes == 0) {
        return false;
    }
    bool was_dirty = false;
    const uint64_t end = address + bytes;
    for (uint64_t number = address >> line_bits_; number << line_bits_ < end; ++number) {
        const Place place = place_of(number);
        Line* ways = ways_of(place.set);
        const uint32_t way = ways ? find(ways, place.tag) : ways_;
        if (way == ways_) {
            continue;
        }
        Line& line = ways[way];
        const uint32_t dropped = sectors_in(number, address, end);
        was_dirty = was_dirty || (line.dirty & dropped) != 0;
        contents_id_ = 0;
        line.valid &= ~dropped;
        line.dirty &= ~dropped;
        if (line.valid == 0) {
            std::rotate(ways + way, ways + way + 1, ways + ways_);
        }
        note_newest(place.set, ways[0]);
    }
    return was_dirty;
}

std::vector<uint64_t> Cache::dirty_lines() const {
    std::vector<uint64_t> addresses;
    for (uint32_t page = 0; page < pages_.size(); ++page) {
        for (uint32_t index = 0; index < pages_[page].size(); ++index) {
            if (const Line& line = pages_[page][index]; line.dirty != 0) {
                addresses.push_back(address_of({page * sets_per_page + index / ways_, line.tag}));
            }
        }
    }
    return addresses;
}

void Cache::clear() {
    for (std::vector<Line>& page : pages_) {
        page.clear();
    }
    newest_.clear();
    evictions_ = 0;
    contents_id_ = 0;
}

} // namespace davsim::timing
