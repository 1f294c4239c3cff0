// The hidden buffer beside L0B that holds two bits for each byte of sparse weights. It has no addresses of its own,
// so an instruction that touches those bytes of L0B is ordered for their indices too.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/execute/device.h"

namespace davsim::execute {

constexpr unsigned weights_per_index_byte = 4;

/// The buffer follows L0B in its window.
inline std::byte* sparse_indices_of(std::byte* weights) {
    const uint64_t offset_bytes = reinterpret_cast<uint64_t>(weights) % AddressSpace::window_bytes;
    return weights - offset_bytes + device().bytes_of(Memory::L0B) + offset_bytes / weights_per_index_byte;
}

} // namespace davsim::execute
