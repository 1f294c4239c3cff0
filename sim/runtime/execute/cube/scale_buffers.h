// The buffers beside L0A and L0B that hold MX scales. The scales of an operand start at a sixteenth of its address.
// In a trace they lie past the end of L0A and L0B, so that the checks treat them as any other bytes.
#pragma once

#include "runtime/execute/device.h"

namespace davsim::execute {

constexpr uint32_t operand_bytes_per_scale_byte = 16;

/// `operand` is in L0A or L0B. Stops the program unless `bytes` of scales fit there.
inline int64_t scales_offset_of(Address operand, uint64_t bytes) {
    const uint64_t size_bytes = device().bytes_of(operand.memory);
    if (operand.value > size_bytes || operand.value + bytes * operand_bytes_per_scale_byte > size_bytes) {
        stop({.kind = Fault::OutOfBounds,
              .message = "the MX scales of this operand reach past the end of their buffer",
              .fix = "check the steps and the strides: the buffer is a sixteenth of L0A or L0B"});
    }
    return static_cast<int64_t>(size_bytes + operand.value / operand_bytes_per_scale_byte);
}

/// The same place, from the host's pointer to the operand.
inline const std::byte* scales_of(const std::byte* operand, Memory memory) {
    const uint64_t offset_bytes = reinterpret_cast<uint64_t>(operand) % AddressSpace::window_bytes;
    return operand - offset_bytes + device().bytes_of(memory) + offset_bytes / operand_bytes_per_scale_byte;
}

} // namespace davsim::execute
