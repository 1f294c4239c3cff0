// The allocations in global memory. A device address is an offset in the arena, so it is the same in every run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "common/isa/trace.h"
#include "davsim/intrinsics/library.h"
#include "davsim/runtime.h"
#include "runtime/execute/byte_ranges.h"
#include "runtime/execute/defined_bytes.h"

namespace davsim::execute {

struct Allocation {
    uint64_t address = 0;
    uint64_t bytes = 0;
    std::byte* data = nullptr;
    Placement placement = Placement::Device;
    Site site = nullptr;
    bool is_image = false; ///< The constants of a kernel's module, which are outside the arena
    bool may_leak = false; ///< The program has to free it
    std::shared_ptr<DefinedBytes> defined;
    mutable bool is_used = false;     ///< By the launch that is running
    mutable int64_t uploaded_end = 0; ///< The offset past the last byte that the host has copied into it
};

inline isa::ByteRange range_of(const Allocation& allocation) { return range_at(allocation.address, allocation.bytes); }
/// Its range, and the margin of unused addresses on each side.
isa::ByteRange territory_of(const Allocation& allocation);

class GlobalMemory {
public:
    GlobalMemory(std::byte* arena, uint64_t capacity_bytes) : arena_(arena), capacity_bytes_(capacity_bytes) {}

    /// Null if it does not fit.
    const Allocation* allocate(uint64_t bytes, Placement placement, Site site);
    /// The next allocation goes to this address, if that and its margins are free.
    void continue_at(uint64_t address);
    void release(const Allocation& allocation);
    /// None of the live allocations can leak any more.
    void disown_all();
    /// Gives a loaded module device addresses, since kernels copy from constant `__gm__` arrays.
    void add_image(std::byte* data, uint64_t bytes);

    bool in_arena(const void* pointer) const;
    /// The allocation that holds `pointer`, or the one that a stray pointer has just run off. Null if there is none.
    const Allocation* nearest(const void* pointer) const;

    uint64_t used_bytes() const { return used_bytes_; }
    const std::map<uint64_t, Allocation>& allocations() const { return allocations_; }

private:
    Allocation* place(uint64_t bytes);

    std::byte* arena_;
    uint64_t capacity_bytes_;
    uint64_t used_bytes_ = 0;
    std::map<uint64_t, Allocation> allocations_;
    std::vector<const Allocation*> images_;
    uint64_t next_address_ = 0;
};

} // namespace davsim::execute
