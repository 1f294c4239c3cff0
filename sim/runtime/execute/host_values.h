// The values that the host's copies move, and whether they are defined.
#pragma once

#include <cstdint>

namespace davsim::execute {

/// The caller has checked the pointers against their allocations.
void copy_host_values(void* destination, const void* source, uint64_t bytes);
void set_host_values(void* destination, uint8_t byte, uint64_t bytes);

} // namespace davsim::execute
