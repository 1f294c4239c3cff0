// The core's control register. On Atlas A2, Ascend C reaches one bit of it, which is clear if floats saturate.
#pragma once

#include "ascendc/vector_mask.h"

namespace davsim::ascendc {

constexpr int8_t no_saturation_bit = 48;

/// The modes that other calls set one at a time, as the register's bits.
DAVSIM_EXPORT_AS(Query) uint64_t control_register();
DAVSIM_EXPORT void set_control_register(uint64_t bits);

} // namespace davsim::ascendc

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

DAVSIM_INLINE int64_t get_ctrl() { return static_cast<int64_t>(davsim::ascendc::control_register()); }
DAVSIM_INLINE void set_ctrl(uint64_t bits) { davsim::ascendc::set_control_register(bits); }
