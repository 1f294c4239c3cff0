// The Matmul class, and the helpers of the vendor's implementation that kernels take from it.
#pragma once

#include "kernel_operator.h"

namespace AscendC {

/// Kernels for the Cube name this direction of a load without its scope. Other programs keep the word for themselves.
using __cce_scalar::inc;

// The parameter pack `None` is always empty. It makes these a worse match than a kernel's own function of the same
// name.
template <typename T, typename... None>
DAVSIM_INLINE constexpr std::enable_if_t<sizeof...(None) == 0, T> CeilAlign(T count, T unit, None...) {
    return static_cast<T>(AscendC::CeilDiv(count, unit) * unit);
}
template <typename T, typename... None>
DAVSIM_INLINE constexpr std::enable_if_t<sizeof...(None) == 0, T> Align(T count, T unit, None...) {
    return static_cast<T>(AscendC::CeilDiv(count, unit) * unit);
}
/// For arguments of two types.
DAVSIM_INLINE constexpr uint64_t CeilAlign(davsim::ascendc::AnyCount count, davsim::ascendc::AnyCount unit) {
    return CeilDiv(count, unit) * unit.value;
}

template <typename Config>
DAVSIM_INLINE constexpr MatmulConfig ToMatmulConfig(const Config& config) {
    return davsim::mm::as_fixed(config).cfg;
}

/// The older name of GetMmDstType.
template <typename T>
struct DAVSIM_GIVES_WAY GetDstType : GetMmDstType<T> {};

/// The elements in a row of a fractal.
template <typename T>
DAVSIM_INLINE constexpr int32_t AuxGetC0Size() {
    return davsim::ascendc::elements_in<T>(ONE_BLK_SIZE);
}

DAVSIM_INLINE constexpr bool PhyPosIsGM(TPosition position) { return GetPhyType(position) == Hardware::GM; }
DAVSIM_INLINE constexpr bool PhyPosIsUB(TPosition position) { return GetPhyType(position) == Hardware::UB; }
DAVSIM_INLINE constexpr bool PhyPosIsL1(TPosition position) { return GetPhyType(position) == Hardware::L1; }
DAVSIM_INLINE constexpr bool PhyPosIsL0C(TPosition position) { return GetPhyType(position) == Hardware::L0C; }

} // namespace AscendC
