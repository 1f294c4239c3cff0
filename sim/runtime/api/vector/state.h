// The registers of a core that Vector calls depend on. The intrinsics are given their values with each instruction.
#pragma once

#include <optional>

#include "ascendc/vector_mask.h"
#include "davsim/rules.h"

namespace davsim::ascendc {

struct VectorState {
    AscendC::MaskMode mode = AscendC::MaskMode::NORMAL;
    uint64_t mask_low = ~uint64_t{0}; ///< In counter mode, a count of elements
    uint64_t mask_high = ~uint64_t{0};
    bool mask_is_length = false; ///< The bits stand for a number of lanes, so counter mode would misread them
    Site counter_mode_from = nullptr;
    bool saturate_floats = false;
    bool saturate_casts = true;
    std::optional<uint64_t> deq_scale; ///< From SetDeqScale
    std::optional<Address> deq_table;  ///< Likewise, in place of a scale

    /// Runs when the block ends, and warns of a mode that is left on.
    ~VectorState();
};

/// The lanes of a call whose widest type has this many bits. It leaves the mask as the vendor's call does.
Lanes lanes_for(const LaneRequest& request, unsigned widest_bits);

/// The same arithmetic, but saturating or not as the core's flags say.
Arithmetic under_saturation_flags(Arithmetic arithmetic);

} // namespace davsim::ascendc
