// What the FixPipe does to the values that pass it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "davsim/machine.h"

namespace davsim::execute {

struct Conversion {
    DataType from;
    DataType to;
    bool relu;
    bool saturate;
    bool scaled;

    /// On this chip, with or without a scale.
    bool exists() const;
    bool needs_scale() const { return bits_of(to) == 8 || (from == DataType::I32 && bits_of(to) == 16); }

    /// `row` holds floats or the bits of integers, and is spoiled. Element i is scaled by word `i * scale_step`.
    void apply(std::span<float> row, const std::byte* scales, size_t scale_step, std::byte* result) const;
};

} // namespace davsim::execute
