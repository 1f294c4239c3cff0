// The arithmetic of a product, straight from and to the fractal layouts.
#pragma once

#include <cstddef>
#include <cstdint>

#include "davsim/intrinsics/cube.h"

namespace davsim::execute {

/// The rows of a fractal, and the columns of a strip of L0C.
constexpr uint32_t fractal_side = fractal_bytes / block_bytes;
constexpr uint32_t accumulator_bytes = 4;
constexpr uint32_t strip_row_bytes = fractal_side * accumulator_bytes;

/// C += A times B.
struct Gemm {
    DataType type;
    cube::Hf32 hf32;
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
};

/// Each float of C takes its k products in order, with one rounding for each, so every CPU gives the same bits.
/// Integers saturate.
void multiply(const Gemm& gemm);

} // namespace davsim::execute
