// What Vector instructions leave outside UB, and a look into UB for those whose extent depends on values.
#pragma once

#include "davsim/intrinsics/reduce.h"
#include "runtime/execute/vector/walk.h"

namespace davsim::execute {

/// A register has the value of the last instruction that was applied, not of the last that was issued.
struct VectorRegisters {
    uint64_t sum = 0;
    Extremum extremum;
    LaneMask compare;
    uint64_t kept = 0;
    uint64_t merged = 0;
};

VectorRegisters& vector_registers();
/// The scalar unit waits for the Vector unit, and then reads them.
const VectorRegisters& awaited_registers();

/// The same for the sum or the extremum, which are values as against counts.
const VectorRegisters& awaited_reduction();

/// As the Vector instructions so far leave it, for the scalar unit.
const LaneMask& settled_compare_register();

/// These bytes of UB as the next Vector instruction will find them. Null if they are not all in this core's UB.
const std::byte* settled_bytes(const Address& start, uint64_t bytes);

} // namespace davsim::execute
