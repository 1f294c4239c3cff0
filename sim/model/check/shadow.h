// The accesses to one memory that a later one could still conflict with.
#pragma once

#include <cstdint>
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
    Shadow(Memory memory, HazardLog& log) : memory_(memory), log_(&log) {}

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

    /// False if it does no harm.
    bool report(HazardKind kind, uint64_t page, const Patch& where, const Toucher& earlier, const Toucher& later,
                uint32_t filled_by = 0);

    Memory memory_;
    HazardLog* log_;
    uint64_t first_page_ = 0;
    std::vector<std::vector<Touch>> pages_;
};

/// Both blocks of each 64 B data cache line that holds one of these.
constexpr uint64_t whole_lines(uint64_t blocks) {
    constexpr uint64_t even = 0x5555'5555'5555'5555;
    const uint64_t lines = (blocks | blocks >> 1) & even;
    return lines | lines << 1;
}

} // namespace davsim::check
