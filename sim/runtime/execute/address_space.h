// One reservation of the host's addresses for all of the chip's memories, so that a single comparison tells a raw
// pointer into them from any other. It starts with the arena, which is global memory, and goes on with a window for
// each local memory of each core.
#pragma once

#include <cstddef>
#include <cstdint>

#include "common/base/units.h"

namespace davsim::execute {

class AddressSpace {
public:
    /// Global memory. Far more than any DRAM, because allocations lie well apart.
    static constexpr uint64_t arena_bytes = 1024 * GiB;
    /// A local memory starts on a multiple of this, so the low 32 bits of a pointer are its offset, as on the chip.
    static constexpr uint64_t window_bytes = 4 * GiB;

    explicit AddressSpace(uint64_t windows);
    ~AddressSpace();
    AddressSpace(const AddressSpace&) = delete;
    AddressSpace& operator=(const AddressSpace&) = delete;

    std::byte* arena() const { return base_; }
    uint64_t bytes() const { return bytes_; }

    /// The next window, with `bytes` of it usable.
    std::byte* open_window(uint64_t bytes);

private:
    uint64_t bytes_;
    void* mapping_;
    std::byte* base_;
    uint64_t windows_opened_ = 0;
};

/// Reserves addresses that fault until `make_usable`. Pages take memory only once they are touched.
void* reserve_pages(uint64_t bytes);
void make_usable(void* start, uint64_t bytes);

} // namespace davsim::execute
