// Scatter, which the Ascend 310B and the Ascend 950 have, and Atlas A2 lacks.
#pragma once

#include "ascendc/ascend950/lane_call.h"

namespace davsim::ascendc {

namespace accepts {
#if DAVSIM_ARCH == 3510
DAVSIM_TAKES(Scatter, (DAVSIM_ANY_NUMBER))
#else
DAVSIM_TAKES(Scatter, (uint8_t, int8_t, uint16_t, int16_t, half, uint32_t, int32_t, float))
#endif
} // namespace accepts

DAVSIM_EXPORT_AS(Vector)
void scatter_call(DataType type, const LaneRequest& request, Address d, const Strided& a, Address byte_offsets);

} // namespace davsim::ascendc

namespace AscendC {

template <typename T>
DAVSIM_INLINE void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& dstOffset,
                           uint32_t dstBaseAddr, uint32_t count) {
    davsim::ascendc::scatter_call(DAVSIM_ACCEPTED(Scatter, T), davsim::ascendc::counted(count),
                                  dst.davsim_address() + dstBaseAddr, src.davsim_address(), dstOffset.davsim_address());
}
template <typename T>
DAVSIM_INLINE void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& dstOffset,
                           uint32_t dstBaseAddr, davsim::ascendc::Mask mask, int64_t repeatTime, uint8_t srcRepStride) {
    davsim::ascendc::scatter_call(DAVSIM_ACCEPTED(Scatter, T), davsim::ascendc::masked(mask, repeatTime),
                                  dst.davsim_address() + dstBaseAddr, {src.davsim_address(), {1, srcRepStride}},
                                  dstOffset.davsim_address());
}

} // namespace AscendC
