// What Vector instructions leave outside UB, and a look into UB for those whose extent depends on values.
#pragma once

#include <cstring>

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

/// Stops the program unless the type is half or float.
void require_float(DataType type, std::string_view operation);
/// Likewise for the types of `least_bits` to `most_bits`.
void require_width(DataType type, unsigned least_bits, unsigned most_bits, std::string_view operation);

template <typename... Addresses>
void require_all_in_ub(std::string_view operation, const Addresses&... operands) {
    (require_in_ub(operands, operation), ...);
}

/// Calls `visit(first, count)` for each stretch of repeats that have the same lanes.
template <typename Visit>
void for_each_stretch(const Walk& walk, Visit&& visit) {
    for (uint32_t first = 0, end = 0; first < walk.repeats(); first = end) {
        while (end < walk.repeats() && walk.is_tail(end) == walk.is_tail(first)) {
            ++end;
        }
        visit(first, end - first);
    }
}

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

/// Calls `work` with a zero of the unsigned type that has this many bits: 8, 16 or 32.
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
