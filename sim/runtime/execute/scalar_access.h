// The scalar unit's own loads and stores, through tensors and through raw pointers.
#pragma once

#include <cstddef>

#include "common/isa/instruction.h"
#include "davsim/intrinsics/core.h"

namespace davsim::execute {

class Core;

/// Checks, orders and records an access that the caller is about to make, and gives its bytes.
/// `in_struct`: it is one word of a longer access. `lead_bytes`: how far into a local tensor it is.
std::byte* scalar_access(Core& core, Address address, unsigned bytes, isa::Access access, isa::ScalarShape how,
                         bool in_struct = false, uint64_t lead_bytes = 0);

/// The same for a pointer anywhere in the device's address space.
void raw_access(Core& core, const void* pointer, size_t bytes, isa::Access access);

} // namespace davsim::execute
