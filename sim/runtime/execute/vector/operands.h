// What Vector instructions demand of their operands, and how they read and write single elements of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "davsim/intrinsics/core.h"

namespace davsim::execute {

/// Stops the program unless the operand is in UB.
void require_in_ub(const Address& operand, std::string_view operation);

template <typename... Addresses>
void require_all_in_ub(std::string_view operation, const Addresses&... operands) {
    (require_in_ub(operands, operation), ...);
}

/// Stops the program unless the type is half or float.
void require_float(DataType type, std::string_view operation);
/// Likewise for the types of `least_bits` to `most_bits`.
void require_width(DataType type, unsigned least_bits, unsigned most_bits, std::string_view operation);

template <typename T>
T value_at(const std::byte* array, size_t index = 0) {
    T value;
    std::memcpy(&value, array + index * sizeof(T), sizeof(T));
    return value;
}

template <typename T>
void set_value_at(std::byte* array, size_t index, T value) {
    std::memcpy(array + index * sizeof(T), &value, sizeof(T));
}

/// Calls `work` with a zero of the unsigned type that has this many bits: 8, 16, 32 or 64.
template <typename Work>
void with_word(unsigned bits, Work&& work) {
    if (bits == 8) {
        work(uint8_t{});
    } else if (bits == 16) {
        work(uint16_t{});
    } else if (bits == 64) {
        work(uint64_t{});
    } else {
        work(uint32_t{});
    }
}

} // namespace davsim::execute
