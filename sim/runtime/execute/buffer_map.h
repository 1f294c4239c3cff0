// The pieces of local memory that one core's kernel has set aside.
#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "common/isa/region.h"
#include "davsim/intrinsics/library.h"

namespace davsim::execute {

class Core;

struct DeclaredBuffer {
    Memory memory = Memory::Ub;
    uint16_t queue = 0;
    uint64_t offset_bytes = 0;
    uint64_t bytes = 0;
    Site site = nullptr;

    isa::ByteRange range() const {
        return {static_cast<int64_t>(offset_bytes), static_cast<int64_t>(offset_bytes + bytes)};
    }
    bool operator==(const DeclaredBuffer&) const = default;
};

class BufferMap {
public:
    explicit BufferMap(Core& core) : core_(core) {}

    void declare(const DeclaredBuffer& buffer);
    /// Null if no buffer has this byte.
    const DeclaredBuffer* holding(const Address& address) const;
    /// The buffer in which `span` starts, if it ends past that and past every other in which it starts.
    const DeclaredBuffer* overrun_by(Memory memory, isa::ByteRange span) const;
    const std::vector<DeclaredBuffer>& all() const { return buffers_; }
    void clear() { buffers_.clear(); }
    /// All that the block has declared, cleared or not, as indices into the trace's buffers.
    const std::set<uint32_t>& traced() const { return traced_; }

private:
    [[noreturn]] void stop_full(const DeclaredBuffer& buffer) const;

    Core& core_;
    std::vector<DeclaredBuffer> buffers_;
    std::set<uint32_t> traced_;
};

} // namespace davsim::execute
