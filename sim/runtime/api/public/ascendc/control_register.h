// The core's control register. For Atlas A2 the manual documents one bit of it, which is clear if floats saturate.
#pragma once

#include "ascendc/vector_mask.h"

namespace davsim::ascendc {
constexpr int8_t no_saturation_bit = 48;
}

namespace AscendC {

template <int8_t startBit, int8_t endBit>
DAVSIM_INLINE void SetCtrlSpr(int64_t value) {
    if constexpr (startBit != davsim::ascendc::no_saturation_bit || endBit != startBit) {
        davsim::unsupported("SetCtrlSpr on any bit but 48", "Atlas A2 offers no other");
    }
    SetSaturationFlag<SaturationMode::FLOAT>((value & 1) == 0);
}

template <int8_t startBit, int8_t endBit>
DAVSIM_INLINE int64_t GetCtrlSpr() {
    if constexpr (startBit != davsim::ascendc::no_saturation_bit || endBit != startBit) {
        davsim::unsupported("GetCtrlSpr on any bit but 48", "Atlas A2 offers no other");
    }
    return GetSaturationFlag<SaturationMode::FLOAT>() ? 0 : 1;
}

} // namespace AscendC

DAVSIM_INLINE constexpr uint64_t sbitset0(uint64_t bits, int index) { return bits & ~(uint64_t{1} << index); }
DAVSIM_INLINE constexpr uint64_t sbitset1(uint64_t bits, int index) { return bits | uint64_t{1} << index; }

/// The other bits read as 0.
DAVSIM_INLINE int64_t get_ctrl() {
    constexpr int8_t bit = davsim::ascendc::no_saturation_bit;
    return AscendC::GetCtrlSpr<bit, bit>() << bit;
}
DAVSIM_INLINE void set_ctrl(uint64_t bits) {
    constexpr int8_t bit = davsim::ascendc::no_saturation_bit;
    if (sbitset0(bits, bit) != 0) {
        davsim::unsupported("set_ctrl with any bit but 48", "set the mode by its own call");
    }
    AscendC::SetCtrlSpr<bit, bit>(static_cast<int64_t>(bits >> bit));
}
