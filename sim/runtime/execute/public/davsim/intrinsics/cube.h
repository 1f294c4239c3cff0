// The Cube's product, and the FixPipe that takes it out of L0C. A size of zero does nothing.
//
// L0C holds 32-bit elements in strips of 16 columns, each with all the rows: element (r, c) of a product of m rows is
// number `(c / 16 * round_up(m, 16) + r) * 16 + c % 16`. fractal.h explains the layouts of the other operands.
#pragma once

#include "davsim/intrinsics/copy.h"

namespace davsim {

/// The rows of a fractal, and the columns of a strip of L0C.
constexpr unsigned fractal_side = fractal_bytes / block_bytes;

} // namespace davsim

namespace davsim::cube {

/// Lets a product and a FixPipe transfer order themselves on L0C, with no flag between their pipes.
enum class UnitFlag : uint8_t {
    Off,
    More, ///< This pipe keeps that part of L0C
    Last, ///< This pipe hands it to the other
};

/// What a product is added to.
enum class Start : uint8_t {
    Zero,
    Accumulate, ///< What L0C holds
    Bias,       ///< n elements of C's type from the bias table, in every row
};

/// Rounds float operands to 11 bits of fraction, or 10 on the 950, for a higher rate.
enum class Hf32 : uint8_t { Off, TiesToEven, TiesToZero, TiesAway };

/// C (m x n) = A (m x k) times B (k x n). Each size is at most 4095. Operands take up whole fractals, whose rows and
/// columns past these sizes do not matter. With m = 1, A is k consecutive elements.
struct Product {
    DataType type = DataType::F16; ///< Of A, and as a rule of B. Floats give F32, and integers I32
    uint16_t m = 0;
    uint16_t n = 0;
    uint16_t k = 0;
    Start start = Start::Zero;
    UnitFlag unit_flag = UnitFlag::Off;
    Hf32 hf32 = Hf32::Off;            ///< Other types than F32 ignore it
    bool k_in_pairs = false;          ///< F32 only: A's rows of fractals are padded to an even number of fractals
    bool sparse = false;              ///< I8 only: B is k / 2 rows from `load_sparse`
    bool saturate = false;            ///< An infinite float becomes the largest, and a NaN becomes 0
    DataType b_type = DataType::None; ///< If B has the other FP8 or FP4 type
    bool scaled = false;              ///< FP8 or FP4: each 32 elements along k have a scale from `load_scales`
    bool row_in_fractals = false;     ///< A is in fractals even with m = 1
};

DAVSIM_INLINE constexpr DataType sum_type_of(DataType operand) {
    return operand == DataType::I8 || operand == DataType::I4 ? DataType::I32 : DataType::F32;
}

/// C is in L0C, A in L0A as Zz (on the 950 as Nz), and B in L0B as Zn. `bias` counts only with Start::Bias.
DAVSIM_EXPORT_AS(Cube) void mmad(Address c, Address a, Address b, const Product& product, Address bias = {});

enum class Layout : uint8_t {
    RowMajor,
    Nz,      ///< Strips of 16 columns, or of 32 if the elements are bytes
    NzSplit, ///< Strips of 8 columns of floats: one block wide, as an operand needs them
    ColumnMajor,
};

/// Whose UB a transfer goes to. With a split, each Vector core gets half, at the same address.
enum class Receiver : uint8_t { First, Second, SplitRows, SplitColumns };

/// A conversion to a byte, or from I32, is always scaled. On the 950, one from F32 may be.
enum class Scaling : uint8_t {
    None,
    Uniform,   ///< By the word `Drain::scale`
    PerColumn, ///< By one word for each column, in the FixPipe's buffer
};

/// A transfer out of L0C.
struct Drain {
    DataType from = DataType::F32; ///< F32 or I32
    DataType to = DataType::F32;   ///< From F32: F32, F16, Bf16, I8 or U8. From I32: I32, F16, I8 or U8. The 950 adds
                                   ///< Bf16, e4m3 and HiF8.
    uint32_t rows = 0;
    uint32_t columns = 0;
    uint32_t from_strip_rows = 0; ///< From one strip to the next: the product's m, rounded up to 16
    uint64_t to_stride_bytes = 0; ///< From one row, column or strip to the next
    Layout layout = Layout::RowMajor;
    bool relu = false;
    UnitFlag unit_flag = UnitFlag::Off;
    Scaling scaling = Scaling::None;
    /// Bits 13 to 31: those of a float factor. 36: an I32 is first shifted right by 1 + bits 32 to 35, into 16 bits.
    /// 37 to 45: a signed offset, for bytes. 46: the bytes are signed.
    uint64_t scale = 0;
    uint32_t matrices = 1; ///< Not with Nz
    uint32_t from_matrix_stride_bytes = 0;
    uint64_t to_matrix_stride_bytes = 0;
    AtomicMode atomic;
    bool saturate = false;      ///< As in Product. A scaled integer always saturates.
    uint32_t from_row_step = 1; ///< ColumnMajor only: every so many rows of L0C are taken
    Receiver receiver = Receiver::First;
};

/// From L0C to global memory or L1, and on the 950 to UB. `scales` counts only with Scaling::PerColumn.
DAVSIM_EXPORT_AS(Cube) void fixpipe(Address to, Address from, const Drain& drain, Address scales = {});

/// Gives all of L0C back to the Cube, after transfers with the unit flag that left out a part of a product.
DAVSIM_EXPORT_AS(Cube) void clear_unit_flags();

} // namespace davsim::cube
