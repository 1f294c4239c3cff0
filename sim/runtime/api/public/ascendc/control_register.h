// The core's control register. On Atlas A2, Ascend C reaches one bit of it, which is clear if floats saturate.
#pragma once

#include "ascendc/vector_mask.h"

namespace davsim::ascendc {

constexpr int8_t no_saturation_bit = 48;
/// On the Ascend 950. While it is clear, each Cast of a vector register says for itself whether it saturates.
constexpr int8_t global_saturation_bit = 60;

/// The modes that other calls set one at a time, as the register's bits.
DAVSIM_EXPORT_AS(Query) uint64_t control_register();
DAVSIM_EXPORT void set_control_register(uint64_t bits);
/// Only the fields that Ascend C reaches.
DAVSIM_EXPORT int64_t control_field(int first_bit, int last_bit);
DAVSIM_EXPORT void set_control_field(int first_bit, int last_bit, int64_t value);

} // namespace davsim::ascendc

namespace AscendC {

template <int8_t startBit, int8_t endBit>
DAVSIM_INLINE void SetCtrlSpr(int64_t value) {
    davsim::ascendc::set_control_field(startBit, endBit, value);
}

template <int8_t startBit, int8_t endBit>
DAVSIM_INLINE int64_t GetCtrlSpr() {
    return davsim::ascendc::control_field(startBit, endBit);
}

#if DAVSIM_ARCH == 3510
template <int8_t startBit, int8_t endBit>
DAVSIM_INLINE void ResetCtrlSpr() {
    SetCtrlSpr<startBit, endBit>(startBit == davsim::ascendc::global_saturation_bit ? 1 : 0);
}
#endif

} // namespace AscendC

DAVSIM_INLINE constexpr uint64_t sbitset0(uint64_t bits, int index) { return bits & ~(uint64_t{1} << index); }
DAVSIM_INLINE constexpr uint64_t sbitset1(uint64_t bits, int index) { return bits | uint64_t{1} << index; }

DAVSIM_INLINE int64_t get_ctrl() { return static_cast<int64_t>(davsim::ascendc::control_register()); }
DAVSIM_INLINE void set_ctrl(uint64_t bits) { davsim::ascendc::set_control_register(bits); }
