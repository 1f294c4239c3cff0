// What kernels use of the toolkit's op_kernel/math_util.h and op_kernel/platform_util.h, where no other copy is found.
#pragma once

#include "kernel_operator.h"

namespace Ops::Base {

template <typename T>
DAVSIM_INLINE constexpr T CeilDiv(T count, T unit) {
    return static_cast<T>(AscendC::CeilDiv(count, unit));
}
template <typename T>
DAVSIM_INLINE constexpr T FloorDiv(T count, T unit) {
    return count / unit;
}
template <typename T>
DAVSIM_INLINE constexpr T CeilAlign(T count, T unit) {
    return Base::CeilDiv(count, unit) * unit;
}
template <typename T>
DAVSIM_INLINE constexpr T FloorAlign(T count, T unit) {
    return count - count % unit;
}

DAVSIM_INLINE constexpr uint32_t GetUbBlockSize() { return AscendC::ONE_BLK_SIZE; }
DAVSIM_INLINE constexpr uint32_t GetVRegSize() { return AscendC::ONE_REPEAT_BYTE_SIZE; }

} // namespace Ops::Base
