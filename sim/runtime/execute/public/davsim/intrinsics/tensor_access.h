// The scalar unit's access to an element of a tensor, which must not leave the buffer that the tensor starts in.
#pragma once

#include "davsim/intrinsics/core.h"

namespace davsim {

/// As `load` and `store`. `tensor_offset_bytes` is where the tensor starts, and means nothing in global memory.
/// These take as many arguments as those, so that the optimiser weighs them alike when it inlines and unrolls.
DAVSIM_EXPORT_AS(Load) uint64_t load_in_tensor(Address address, unsigned bytes, uint32_t tensor_offset_bytes);
DAVSIM_EXPORT_AS(Store)
void store_in_tensor(Address address, unsigned bytes, uint64_t bits, uint32_t tensor_offset_bytes);

} // namespace davsim
