// Moves that change the layout, on the way to the Cube and back. A count of zero moves nothing.
//
// A block is 32 B, and a fractal is 16 rows of one block. A matrix is held in one of four ways:
//   ND  row after row, as in C
//   Nz  in strips one block wide, each holding all the rows: what L1 holds
//   Zz  fractal after fractal along the rows: the left operand, in L0A. The 950 holds Nz there
//   Zn  the transpose's fractals, running along n and then along k: the right operand, in L0B
#pragma once

#include "davsim/intrinsics/copy.h"

namespace davsim {

/// Block b of row r of matrix i goes to `i * nz_matrix_stride_bytes + b * nz_strip_stride_bytes +
/// r * nz_row_stride_bytes`. Zeros complete the last block of each row; no rows are added.
struct NdToNz {
    uint32_t rows = 0;
    uint32_t row_bytes = 0;
    uint64_t nd_row_stride_bytes = 0;
    uint64_t nz_strip_stride_bytes = 0;
    uint32_t nz_row_stride_bytes = block_bytes;
    uint32_t matrices = 1;
    uint64_t nd_matrix_stride_bytes = 0;
    uint64_t nz_matrix_stride_bytes = 0;
};

/// From global memory to L1 or UB.
DAVSIM_EXPORT_AS(Copy) void copy_nd_to_nz(Address to, Address from, const NdToNz& layout);

/// The same from a matrix that is stored column after column, `nd_row_stride_bytes` apart. To L1 on the 950.
DAVSIM_EXPORT_AS(Copy) void copy_dn_to_nz(Address to, Address from, const NdToNz& layout, uint32_t element_bytes);

/// The strips need not be one block wide: a product leaves L0C in strips of 16 elements of any type.
struct NzToNd {
    uint32_t rows = 0;
    uint32_t row_bytes = 0;
    uint64_t nd_row_stride_bytes = 0;
    uint64_t nz_strip_stride_bytes = 0;
    uint32_t strip_bytes = block_bytes; ///< The width of a strip
    uint32_t matrices = 1;
    uint64_t nd_matrix_stride_bytes = 0;
    uint64_t nz_matrix_stride_bytes = 0;
};

/// From UB to global memory. With `atomic`, elements of `type` are combined with what is there.
DAVSIM_EXPORT_AS(Copy)
void copy_nz_to_nd(Address to, Address from, const NzToNd& layout, Atomic atomic = Atomic::None,
                   DataType type = DataType::None);

/// What only a Cube core can do.
namespace cube {

/// Strides count fractals, start to start.
struct FractalLoad {
    uint32_t fractals = 0;
    int32_t from_stride = 1;
    int32_t to_stride = 1;
    bool transpose = false; ///< Each fractal as 16 x 16 elements of 16 bits. From L1 only.
};

/// From L1 to L0A or L0B, or from global memory to any of the three.
DAVSIM_EXPORT_AS(Cube) void load_fractals(Address to, Address from, const FractalLoad& load);

/// A square is the fewest consecutive fractals that make one: a single one of 16-bit elements, two or four above each
/// other of 8- or 4-bit elements, or two side by side of 32-bit elements. Its transpose is cut up in the same way.
struct SquareLoad {
    uint32_t element_bits = 16;
    uint32_t squares = 0;
    int32_t from_stride = 1;       ///< In squares
    int32_t to_stride = 1;         ///< In fractals, between the first fractals of two squares
    int32_t to_fractal_stride = 1; ///< In fractals, between those of one square
    uint32_t from_unit = 0;        ///< If not 0, `from_stride` counts this many fractals
};

DAVSIM_INLINE constexpr uint32_t fractals_in_square(uint32_t element_bits) {
    return element_bits == 32 ? 2 : 16 / element_bits;
}

/// Transposes squares on their way from L1 to L0A or L0B.
DAVSIM_EXPORT_AS(Cube) void load_transposed(Address to, Address from, const SquareLoad& load);

/// A rectangle of fractals in Nz. Its transpose is written as Nz too, and must be made of whole squares.
struct BlockLoad {
    uint32_t down = 0;             ///< Fractals of each strip
    uint32_t across = 0;           ///< Strips
    int32_t from_strip_stride = 0; ///< In fractals
    int32_t to_strip_stride = 0;
    uint32_t transposed_bits = 0; ///< Of an element; 0 not to transpose
};

/// On the 950: from L1 to L0A or L0B, or from global memory to L1.
DAVSIM_EXPORT_AS(Cube) void load_block(Address to, Address from, const BlockLoad& load);

/// An image and a filter that slides over it, along one axis.
struct WindowAxis {
    uint16_t size = 1; ///< Of the image, in pixels
    uint16_t filter = 1;
    uint16_t stride = 1;
    uint16_t dilation = 1;
    uint16_t pad_before = 0;
    uint16_t pad_after = 0;
};

/// A part of the im2col matrix of an image in [C1, H, W, C0] order, where C0 channels fill a block. That matrix has a
/// row for each position of the filter, and its columns run over (C1, filter row, filter column, C0).
/// With a 1 x 1 filter it is the Nz matrix of `x.size * y.size` rows and `channels` columns itself.
struct WindowLoad {
    uint32_t element_bits = 16;
    uint32_t channels = 0; ///< Those past the last whole block are stored, and unrolled, without a gap
    WindowAxis x;
    WindowAxis y;
    uint32_t first_row = 0;
    uint32_t rows = 0;
    uint32_t first_column = 0;
    uint32_t columns = 0;
    uint32_t padding = 0; ///< The bits of one element
    /// L0A gets the part's transpose. L0B always gets the part as a right operand: rows along k, columns along n.
    bool transpose = false;
    /// The part may be several like pieces, joined below each other or, `repeat_across`, side by side.
    bool repeat_across = false;
    uint16_t repeats = 1;
    uint32_t repeat_stride = 0;   ///< In fractals of the im2col matrix
    uint32_t boundary_bytes = 0;  ///< If not 0, reads at or past this address in L1 wrap to its start
    uint32_t to_strip_stride = 0; ///< If not 0, the result is Nz, with this many fractals from strip to strip
};

/// From L1 to L0A or L0B. Whole fractals are written.
DAVSIM_EXPORT_AS(Cube) void load_windows(Address to, Address from, const WindowLoad& load);

/// Runs of bytes, with strides from start to start.
struct Runs {
    uint32_t count = 1;
    uint32_t bytes = 0; ///< Of each, as read
    uint32_t to_stride_bytes = 0;
    uint32_t from_stride_bytes = 0;
};

/// The low `element_bits` of `bits`, as often as fills 32.
DAVSIM_INLINE constexpr uint32_t repeated(uint32_t bits, unsigned element_bits) {
    const uint32_t mask = UINT32_MAX >> (32 - element_bits);
    return (bits & mask) * (UINT32_MAX / mask);
}

/// Fills runs of L1, L0A or L0B with a 32-bit pattern.
DAVSIM_EXPORT_AS(Cube) void fill(Address to, const Runs& runs, uint32_t pattern);

/// The unit in which the bias table or the FixPipe's buffer is addressed.
DAVSIM_INLINE constexpr uint32_t table_entry_bytes(Memory table) { return table == Memory::Bias ? 64 : 128; }

/// From L1 to the bias table or the FixPipe's buffer. If `widened` is F16 or Bf16, floats are written for those.
DAVSIM_EXPORT_AS(Cube) void load_table(Address to, Address from, const Runs& runs, DataType widened = DataType::None);

/// An MX scale is a power of two for this many elements along k. A block of scales has two for each of 16 rows of A or
/// columns of B, and a product takes such blocks along k first.
constexpr uint32_t elements_per_scale = 32;
constexpr uint32_t scale_block_depth = 2 * elements_per_scale;

/// On the 950: from L1 to the scales of the operand at `operand`, in L0A or L0B.
DAVSIM_EXPORT_AS(Cube) void load_scales(Address operand, Address from, const Runs& runs);

/// On the 950: from L1 to the UB of one of the block's Vector cores.
DAVSIM_EXPORT_AS(Cube) void copy_to_vector_core(Address to, Address from, const Bursts& bursts, uint8_t sub_block);

/// Consecutive fractals of 2:4 sparse 8-bit weights from L1 to L0B, each with 128 B of 2-bit indices.
DAVSIM_EXPORT_AS(Cube) void load_sparse(Address to, Address from, Address indices, uint32_t fractals);

} // namespace cube
} // namespace davsim
