// Writes to global memory that combine with what is there, for copies and FixPipe alike.
#pragma once

#include <cstddef>

#include "common/isa/region.h"
#include "davsim/intrinsics/copy.h"

namespace davsim::execute {

/// An atomic write reads its destination too.
inline isa::Access access_of(AtomicMode mode) {
    return mode.operation == Atomic::None ? isa::Access::Write : isa::Access::ReadWrite;
}

/// Stops the program unless the chip has this mode.
void require_supported(AtomicMode mode);

/// Writes `bytes` from `source`, element by element if the mode is atomic. Neither pointer need be aligned.
void write_combined(std::byte* destination, const std::byte* source, size_t bytes, AtomicMode mode);

} // namespace davsim::execute
