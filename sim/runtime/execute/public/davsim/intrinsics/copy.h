// Copies between memories. The two memories choose the pipe:
//   global to UB or L1: MTE2      UB or L1 to global: MTE3      UB to UB: Vector
//   L1 to the bias table: MTE1    L1 to the FixPipe buffer: FixPipe      On the 950, UB to L1: MTE3
#pragma once

#include "davsim/intrinsics/core.h"

namespace davsim {

/// `count` runs of `bytes` each. Strides go from the start of one burst to the start of the next; in local memory
/// they are whole blocks.
struct Bursts {
    uint32_t count = 1;
    uint32_t bytes = 0;
    uint64_t destination_stride_bytes = 0;
    uint64_t source_stride_bytes = 0;
};

/// How a copy to global memory combines with what is there. Other copies ignore it.
struct AtomicMode {
    Atomic operation = Atomic::None;
    DataType type = DataType::None; ///< I8, I16, I32, F16, Bf16 or F32
};

/// What surrounds each burst on its way into UB: `left_bytes`, the data, `right_bytes`, and then as much as
/// completes a block. With neither margin, the burst's first element completes the block instead of `bits`.
struct Padding {
    uint8_t element_bytes = 1;
    uint8_t left_bytes = 0;  ///< At most a block
    uint8_t right_bytes = 0; ///< Likewise
    uint64_t bits = 0;       ///< One element
};

/// Bursts of whole blocks.
DAVSIM_EXPORT_AS(Copy) void copy(Address destination, Address source, const Bursts& bursts, AtomicMode atomic = {});

DAVSIM_INLINE void copy(Address destination, Address source, uint32_t bytes) {
    copy(destination, source, Bursts{1, bytes, 0, 0});
}

/// Bursts of any length, between global memory and UB. On the way out, exactly the bursts' bytes are written.
DAVSIM_EXPORT_AS(Copy)
void copy_padded(Address destination, Address source, const Bursts& bursts, const Padding& padding = {},
                 AtomicMode atomic = {});

} // namespace davsim
