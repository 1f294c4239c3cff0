// The scalar unit's atomics in global memory, and the number of its core.
#pragma once

#include "davsim/intrinsics/core.h"

namespace davsim {

/// The running core's number on the chip. No two cores that run at once share one. The Cube cores come first.
DAVSIM_EXPORT_AS(Query) int64_t physical_core();

/// The scalar unit adds a value to an element of global memory, past its data cache. Such sums do not race.
DAVSIM_EXPORT_AS(Store) void add_atomically(Address address, DataType type, uint64_t bits);

enum class AtomicUpdate : uint8_t { Add, Max, Min, Swap, SwapIfEqual };
/// Any atomic update, of a float or an integer of 32 or 64 bits. Gives the bits that were there before.
DAVSIM_EXPORT_AS(Load)
uint64_t update_atomically(Address address, DataType type, AtomicUpdate update, uint64_t bits, uint64_t expected);

} // namespace davsim
