// A copy between global memory and UB that walks up to five axes, and may pad each of them at the destination.
#pragma once

#include "davsim/intrinsics/copy.h"

namespace davsim {

struct CopyAxis {
    uint64_t source_stride_bytes = 0;
    uint64_t destination_stride_bytes = 0;
    uint32_t count = 1;
    uint16_t before = 0; ///< Steps of padding
    uint16_t after = 0;
};

struct StridedCopy {
    enum class Pad : uint8_t { Constant, Nearest, Undefined };
    static constexpr unsigned most_axes = 5;

    CopyAxis axes[most_axes]; ///< Innermost first
    uint64_t pad_bits = 0;
    uint16_t element_bytes = 1;
    uint16_t tail_elements = 0; ///< Of padding, after each pass over the first two axes, which leave no gaps
    Pad pad = Pad::Constant;
    AtomicMode atomic{};
    bool bypass_l2 = false;
};

DAVSIM_EXPORT_AS(Copy) void copy_strided(Address destination, Address source, StridedCopy copy);

/// The same through the core's cache for ND-DMA. It gives fresh values, and warns where the chip's may be stale.
DAVSIM_EXPORT_AS(Copy) void copy_through_cache(Address destination, Address source, const StridedCopy& copy);
DAVSIM_EXPORT void drop_copy_cache();

} // namespace davsim
