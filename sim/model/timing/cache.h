// The tags of a set-associative write-back cache: L2, and each core's data caches. It holds no data.
//
// Each set lists its lines from the newest to the oldest, and the oldest leaves first. Under LRU a hit makes a line the
// newest again. Most reads find their line there already and change nothing, so the newest tags of neighbouring sets
// are also kept side by side, where they fit the host's own cache.
#pragma once

#include <cstdint>
#include <vector>

#include "common/config/hardware.h"

namespace davsim::timing {

/// A line is written and written back in sectors of this size, which is also what the chip's hit counters count.
constexpr uint32_t sector_bytes = 128;

class Cache {
public:
    /// In whole sectors.
    struct Outcome {
        uint32_t hit_bytes = 0;
        uint32_t miss_bytes = 0;
        uint32_t fetched_bytes = 0; ///< A read that misses brings in the rest of its line too
        uint32_t dirtied_bytes = 0; ///< To be written back some time, and not yet counted since `start_launch`
        uint32_t written_back_bytes = 0;
        uint64_t written_back_line = 0; ///< The address of the last dirty line that was evicted
    };

    /// `line_bytes` is a power of two, of at most 32 sectors.
    Cache(uint64_t size_bytes, uint64_t line_bytes, uint32_t ways,
          config::Replacement replacement = config::Replacement::Lru);

    /// Without `whole_line`, a read that misses fetches only its own sectors.
    Outcome access(uint64_t address, uint32_t bytes, bool write, bool whole_line = true);
    /// Whether the bytes lie in one line that is whole and the newest of its set. To read them is a hit that changes
    /// nothing, so `access` can be left out.
    bool is_newest(uint64_t address, uint32_t bytes) const {
        const uint64_t line = address >> line_bits_;
        return (address + bytes - 1) >> line_bits_ == line && is_newest(place_of(line));
    }
    /// Of the sectors that the bytes touch.
    uint32_t touched_bytes(uint64_t address, uint32_t bytes) const {
        return (((address + bytes - 1) >> sector_bits_) - (address >> sector_bits_) + 1) << sector_bits_;
    }
    void start_launch() { ++launch_; }
    /// The same, for this cache or a copy, only if the lines, their order and their marks are.
    uint64_t contents_id();
    bool contains(uint64_t address);
    /// Only for davsim's own speed: a large cache's tags do not fit the host's.
    void prefetch_tags(uint64_t address) const {
        if (const Place place = place_of(address >> line_bits_); !is_newest(place)) {
            prefetch_set(place.set);
        }
    }

    /// Drops the sectors that the range touches. True if one of them was dirty.
    bool invalidate(uint64_t address, uint64_t bytes);
    std::vector<uint64_t> dirty_lines() const;
    void clear();

private:
    /// The masks have a bit for each sector.
    struct Line {
        uint32_t tag = 0;
        uint32_t valid = 0;
        uint32_t dirty = 0;
        uint32_t written_in = 0; ///< The last launch that wrote to it
    };
    struct Place {
        uint32_t set = 0;
        uint32_t tag = 0;
    };

    /// Division would be the slowest step of a lookup. This is exact while number * sets is below 2^63.
    uint64_t divided_by_sets(uint64_t number) const {
        return static_cast<uint64_t>(static_cast<__uint128_t>(2 * number) * sets_reciprocal_ >> 64);
    }
    Place place_of(uint64_t line) const {
        const uint64_t pass = divided_by_sets(line);
        const uint64_t rotated = line + rotation_ * pass;
        return {static_cast<uint32_t>(rotated - divided_by_sets(rotated) * sets_), static_cast<uint32_t>(pass)};
    }
    bool is_newest(Place place) const { return !newest_.empty() && newest_[place.set] == uint64_t{place.tag} + 1; }
    void note_newest(uint32_t set, const Line& line);
    void prefetch_set(uint32_t set) const;
    void access_line(Place place, uint32_t wanted, bool write, bool whole_line, Outcome& outcome);
    uint64_t address_of(Place place) const;
    uint32_t sectors_in(uint64_t line, uint64_t begin, uint64_t end) const;
    /// The ways of a set, newest first. Null if its page was never touched.
    Line* ways_of(uint32_t set);
    /// The number of ways if the tag is absent.
    uint32_t find(const Line* ways, uint32_t tag) const;
    uint32_t victim_in(const Line* ways);

    uint32_t line_bits_;
    uint32_t sector_bits_;
    uint32_t all_sectors_;
    uint32_t ways_;
    config::Replacement replacement_;
    uint64_t evictions_ = 0;
    uint32_t launch_ = 0;
    uint32_t sets_;
    uint64_t rotation_;
    uint64_t sets_reciprocal_;
    /// Made on first use, so that a large cache costs only what a launch touches.
    std::vector<std::vector<Line>> pages_;
    /// By set: one more than the tag of its first line if that is whole, and otherwise 0. Empty until the first access.
    std::vector<uint32_t> newest_;
    uint64_t contents_id_ = 0; ///< 0 after any change, until it is asked for
};

} // namespace davsim::timing
