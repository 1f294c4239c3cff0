// Matrices in UB as strided operands, and the ways in which the vendor's library walks them with instructions.
#pragma once

#include "runtime/api/math/toolkit.h"

namespace davsim::ascendc {

constexpr uint32_t element_size(DataType type) { return bits_of(type) / 8; }
constexpr uint32_t lanes_of(DataType type) { return repeat_bytes / element_size(type); }

/// The most that an instruction's repeat count or repeat stride can be on the chip.
constexpr uint64_t most_repeats = 255;

/// Rows that are `pitch` elements apart. A pitch of 0 repeats one row.
constexpr Strided matrix(Address start, DataType type, uint64_t pitch) {
    return {start, {1, static_cast<uint16_t>(pitch * element_size(type) / block_bytes)}};
}
constexpr Strided one_row(Address start) { return {start, {1, 0}}; }
/// The part of a matrix from a row and a column on.
constexpr Strided part(const Strided& whole, DataType type, uint64_t row, uint64_t column = 0) {
    const Address start = whole.address + static_cast<int64_t>(row * whole.strides.repeat * block_bytes);
    return {element_at(start, type, column), whole.strides};
}

enum class Walking : uint8_t {
    ByRow,   ///< An instruction for each row
    ByStrip, ///< One for each repeat's width of columns, which goes down all rows
    Shorter, ///< Whichever takes fewer
};

/// d = a op b on matrices, and then a barrier.
void combine(VectorOp op, DataType type, const Strided& d, const Strided& a, const Strided& b, uint64_t rows,
             uint64_t columns, Walking walking);

} // namespace davsim::ascendc
