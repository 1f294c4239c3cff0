// The arithmetic of a product, straight from and to the fractal layouts.
#pragma once

#include <cstddef>
#include <cstdint>

#include "davsim/intrinsics/cube.h"

namespace davsim::execute {

constexpr uint32_t accumulator_bytes = 4;
constexpr uint32_t strip_row_bytes = fractal_side * accumulator_bytes;

struct Hf32Rounding {
    cube::Hf32 mode = cube::Hf32::Off;
    int dropped_bits = 0;
};

/// An operand of 8- or 4-bit floats.
struct Coding {
    const float* values = nullptr;     ///< Of each code; null for other types
    const std::byte* scales = nullptr; ///< Null without MX
};

/// The value of each code of a small float.
const float* values_of_codes(DataType type);

/// C += A times B.
struct Gemm {
    DataType type;
    Hf32Rounding hf32;
    uint32_t rows; ///< 1, or whole fractals
    uint32_t strips;
    uint32_t k;
    bool from_zero; ///< C is not read
    std::byte* c;
    size_t c_strip_bytes;
    const std::byte* a;
    size_t a_down_bytes;   ///< From one row of fractals to the next
    size_t a_across_bytes; ///< From one block of a row to the next
    const std::byte* b;
    const std::byte* b_indices; ///< Null unless B is sparse
    Coding a_coding{};
    Coding b_coding{};
};

/// Each float of C takes its k products in order, with one rounding for each, so every CPU gives the same bits.
/// Integers saturate.
void multiply(const Gemm& gemm);

} // namespace davsim::execute
