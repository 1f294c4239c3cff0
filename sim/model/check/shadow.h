// Shadow memory: the accesses to one memory that a later one could still conflict with.
//
// Each page has a list of accesses, with their bytes as bit masks. A new access is compared with all of them, and a
// conflict that its clock does not order goes to the `HazardLog`. The new access then takes the place of those that it
// makes redundant, as a write does for all earlier accesses to its bytes, which keeps the lists short.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "model/check/cached_lines.h"
#include "model/check/clock.h"
#include "model/check/footprint.h"
#include "model/check/hazard.h"

namespace davsim::check {

enum class Use : uint8_t {
    Read,
    Write,
    Atomic,      ///< These do not race with each other
    CachedStore, ///< A scalar store to global memory, which gets there when its line is written back
    Repeated,    ///< A write that another has repeated. Reads no longer depend on it, but it may still land last
};

/// The instruction that makes an access, and how it uses the bytes.
struct Toucher {
    static constexpr uint32_t not_written_back = UINT32_MAX;

    uint32_t stream = 0;
    uint32_t index = 0;
    /// The index on `lane` that must have ended for this to have: its own, or that of the flush of its line.
    uint32_t ends_with = 0;
    uint8_t lane = 0;
    Use use = Use::Read;
    bool unit_flag = false; ///< The Cube and the FixPipe order such accesses to L0C between themselves

    bool operator==(const Toucher&) const = default;
};

class Shadow {
public:
    Shadow(Memory memory, uint64_t cache_line_bytes, HazardLog& log)
        : memory_(memory), cache_line_bytes_(cache_line_bytes), log_(&log) {}

    /// Compares an access with those before it, and remembers it if `keep`.
    void touch(uint64_t page, const Patch& patch, const Toucher& toucher, const Clock& clock, bool keep);
    /// Looks for writes that a scalar read misses because it finds `line` in its cache.
    void read_cached(uint64_t page, const Patch& patch, const Toucher& reader, const Clock& clock,
                     const CachedLines::Line& line);
    /// Instruction `flush` of `stream` writes back its stores to these blocks.
    void write_back(uint64_t page, uint64_t blocks, uint32_t stream, uint32_t flush);
    void clear();

    /// It holds the `count` pages from `first`.
    void cover(uint64_t first, uint64_t count);
    bool covers(uint64_t page) const { return page - first_page_ < pages_.size(); }

private:
    struct Touch {
        Patch patch;
        Toucher by;
    };

    /// Thousands of blocks may read one page, or add to it. Such accesses are put aside by their use, so that only an
    /// access that could conflict with them has to look at them.
    struct Shelf {
        Use use = Use::Read;
        Patch hull;
        std::vector<Touch> touches;
    };

    enum class Outcome : uint8_t { Apart, Harmless, Harmful };

    /// Reports a hazard, and takes from `earlier` what the later access replaces, if that is kept.
    Outcome compare(uint64_t page, Touch& earlier, const Touch& later, const Clock& clock, bool keep);
    void compare_with_shelves(uint64_t page, const Touch& later, const Clock& clock, bool keep);
    void shelve(uint64_t page);
    Shelf* shelf_of(uint64_t page, Use use);

    /// False if it does no harm.
    bool report(HazardKind kind, uint64_t page, const Patch& where, const Toucher& earlier, const Toucher& later,
                uint32_t filled_by = 0);

    Memory memory_;
    uint64_t cache_line_bytes_;
    HazardLog* log_;
    uint64_t first_page_ = 0;
    std::vector<std::vector<Touch>> pages_;
    std::unordered_map<uint64_t, std::vector<Shelf>> shelves_; ///< By page
};

/// All blocks of each data cache line that holds one of these.
constexpr uint64_t whole_lines(uint64_t blocks, uint64_t line_bytes) {
    constexpr uint64_t lower_halves[] = {0x5555'5555'5555'5555, 0x3333'3333'3333'3333};
    for (unsigned level = 0; level < std::size(lower_halves) && uint64_t{block_bytes} << level < line_bytes; ++level) {
        const unsigned half_blocks = 1U << level;
        const uint64_t lower = (blocks | blocks >> half_blocks) & lower_halves[level];
        blocks = lower | lower << half_blocks;
    }
    return blocks;
}

} // namespace davsim::check
