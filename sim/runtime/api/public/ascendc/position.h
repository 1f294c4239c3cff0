// Logical positions, and the memory that each one stands for on Atlas A2.
#pragma once

#include "davsim/intrinsics/core.h"

namespace AscendC {

enum class TPosition : int32_t {
    GM,
    A1,
    A2,
    B1,
    B2,
    C1,
    C2,
    CO1,
    CO2,
    VECIN,
    VECOUT,
    VECCALC,
    LCM = VECCALC,
    SPM,
    SHM = SPM,
    TSCM,
    C2PIPE2GM,
    C2PIPE2LOCAL,
    MAX
};
using QuePosition = TPosition;

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

} // namespace AscendC

namespace davsim::ascendc {

DAVSIM_INLINE constexpr Memory memory_of(AscendC::TPosition position) {
    // In the order of TPosition.
    constexpr Memory memories[] = {Memory::Global,    Memory::L1,   Memory::L0A,    Memory::L1,     Memory::L0B,
                                   Memory::L1,        Memory::Bias, Memory::L0C,    Memory::Global, Memory::Ub,
                                   Memory::Ub,        Memory::Ub,   Memory::Global, Memory::L1,     Memory::FixBuffer,
                                   Memory::FixBuffer, Memory::Ub};
    return memories[static_cast<int>(position)];
}

/// The position that a tensor takes when only its memory is named.
DAVSIM_INLINE constexpr AscendC::TPosition position_in(AscendC::Hardware hardware) {
    using P = AscendC::TPosition;
    constexpr P positions[] = {P::GM, P::VECCALC, P::A1, P::A2, P::B2, P::CO1, P::C2, P::C2PIPE2GM, P::MAX};
    return positions[static_cast<int>(hardware)];
}

} // namespace davsim::ascendc

namespace AscendC {

/// Searches for the Hardware whose own position is in the same memory.
DAVSIM_INLINE constexpr Hardware GetPhyType(TPosition position) {
    auto hardware = Hardware::GM;
    while (davsim::ascendc::memory_of(davsim::ascendc::position_in(hardware)) != davsim::ascendc::memory_of(position)) {
        hardware = static_cast<Hardware>(static_cast<int>(hardware) + 1);
    }
    return hardware;
}

} // namespace AscendC
