// Addresses, the running core, and what its scalar unit does itself.
#pragma once

#include "davsim/annotations.h"

/// Marks every function that a public header defines. A source line is found from the address that a library call
/// returns to, and that must be in the user's function and not in a wrapper.
#define DAVSIM_INLINE inline __attribute__((always_inline))

namespace davsim {

/// An operand. In local memory `value` is an offset in bytes; in global memory it is a device pointer.
struct Address {
    uint64_t value = 0;
    Memory memory = Memory::Ub;
    bool bypass_l2 = false;
    /// A raw pointer and not a tensor, so the vendor's compiler does not order the instruction.
    bool is_raw = false;

    DAVSIM_INLINE constexpr Address operator+(int64_t bytes) const {
        return {value + bytes, memory, bypass_l2, is_raw};
    }
};

DAVSIM_INLINE Address gm(__gm__ const volatile void* pointer, bool bypass_l2 = false) {
    return {reinterpret_cast<uint64_t>(pointer), Memory::Global, bypass_l2};
}
DAVSIM_INLINE constexpr Address ub(uint32_t offset_bytes) { return {offset_bytes, Memory::Ub, false}; }

struct CoreInfo {
    CoreKind core;
    KernelKind kernel;
    uint32_t block; ///< From 0 to `blocks` - 1. The cores of a mixed block share it.
    uint32_t blocks;
    uint32_t sub_block; ///< Which Vector core of a mixed block

    /// Whether it has the units and memories of that kind of core.
    DAVSIM_INLINE constexpr bool has(CoreKind kind) const { return core == kind || kernel == KernelKind::Unified; }
};

/// The core that is running this code.
DAVSIM_EXPORT_AS(Query) CoreInfo this_core();

/// The size of one of the chip's memories.
DAVSIM_EXPORT_AS(Query) uint64_t memory_bytes(Memory memory);

/// A pointer that the scalar unit can follow. For local memory its low 32 bits are the offset.
/// Nothing orders such an access against the other pipes.
DAVSIM_EXPORT_AS(Query) void* pointer_to(Address address);

/// Scalar access to 1, 2, 4 or 8 bytes, ordered against the other pipes as the vendor's compiler does it.
/// In global memory it goes through the core's data cache, unless `bypass_cache`.
DAVSIM_EXPORT_AS(Load) uint64_t load(Address address, unsigned bytes, bool bypass_cache = false);
DAVSIM_EXPORT_AS(Store) void store(Address address, unsigned bytes, uint64_t bits, bool bypass_cache = false);

/// A value that the scalar unit moves from one place in UB to another, with `pick_up` and `put_down`. Nothing depends
/// on it on the way, so it may be undefined, and then the place where it lands becomes undefined too.
struct Carried {
    uint64_t bits = 0;
    bool is_defined = true;
    const void* origin = nullptr; ///< Where its undefined bytes came from
};
DAVSIM_EXPORT Carried pick_up(Address address, unsigned bytes);
DAVSIM_EXPORT void put_down(Address address, unsigned bytes, const Carried& value);

/// Writes back and drops the data cache line that holds `address`, or every line.
DAVSIM_EXPORT void flush_data_cache(Address address, bool whole_cache);

} // namespace davsim
