// The buffers that one core's kernel has set aside in its local memories. They give findings their names and the report
// its map of memory. Buffers may overlap, so those that lie in no other are also kept sorted by offset, where a binary
// search finds the one that an access runs out of.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "common/base/names.h"
#include "common/isa/region.h"
#include "davsim/intrinsics/library.h"
#include "runtime/execute/byte_ranges.h"
#include "runtime/execute/finding_log.h"

namespace davsim::execute {

class Core;

struct DeclaredBuffer {
    Memory memory = Memory::Ub;
    uint16_t queue = 0;
    uint64_t offset_bytes = 0;
    uint64_t bytes = 0;
    Site site = nullptr;

    isa::ByteRange range() const { return range_at(offset_bytes, bytes); }
    bool operator==(const DeclaredBuffer&) const = default;
};

class BufferMap {
public:
    explicit BufferMap(Core& core) : core_(core) {}

    void declare(const DeclaredBuffer& buffer);
    /// Null if no buffer has this byte.
    const DeclaredBuffer* holding(const Address& address) const;
    /// Of those that start at or before this byte, the one that ends last. Null if there is none.
    const DeclaredBuffer* last_before(const Address& address) const;
    /// If `span` starts in a buffer, and ends past every buffer in which it starts, the one of those that ends last.
    const DeclaredBuffer* overrun_by(Memory memory, isa::ByteRange span) const;
    /// By offset, the buffers that lie in no other. So their ends rise too.
    using Outermost = std::map<uint64_t, DeclaredBuffer>;
    const Outermost& outermost(Memory memory) const { return outermost_[index_of(memory)]; }
    void clear() {
        buffers_.clear();
        outermost_ = {};
    }
    /// All that the block has declared, cleared or not, as indices into the trace's buffers.
    const std::set<uint32_t>& traced() const { return traced_; }

    void note_access(Memory memory) { is_accessed_[index_of(memory)] = true; }
    /// The `capacity` error behind an access that leaves its memory, if buffers were set aside there.
    std::optional<Problem> take_excess(Memory memory, isa::ByteRange access);
    /// Warns of the buffers that did not fit, unless the core has left their memory alone.
    void finish();

private:
    /// The first buffer that does not fit in its memory, together with those after it. The chip faults only if the
    /// bytes beyond are touched, so the finding is held back until then.
    struct Excess {
        Memory memory = Memory::Ub;
        isa::ByteRange bytes;
        Problem problem;
    };

    void add_if_outermost(const DeclaredBuffer& buffer);
    void add_excess(const DeclaredBuffer& buffer);
    Problem capacity_problem(const DeclaredBuffer& buffer) const;

    Core& core_;
    std::vector<DeclaredBuffer> buffers_;
    std::array<Outermost, memory_count> outermost_;
    std::set<uint32_t> traced_;
    std::vector<Excess> excesses_;
    std::array<bool, memory_count> is_accessed_{};
};

} // namespace davsim::execute
