// The Cube's product, and the FixPipe that takes it out of L0C. A size of zero does nothing.
//
// L0C holds 32-bit elements in strips of 16 columns, each with all the rows: element (r, c) of a product of m rows is
// number `(c / 16 * round_up(m, 16) + r) * 16 + c % 16`. fractal.h explains the layouts of the other operands.
#pragma once

#include "davsim/intrinsics/copy.h"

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

/// Rounds float operands to 11 bits of fraction, for twice the rate.
enum class Hf32 : uint8_t { Off, TiesToEven, TiesToZero };

/// C (m x n) = A (m x k) times B (k x n). Each size is at most 4095. Operands take up whole fractals, whose rows and
/// columns past these sizes do not matter. With m = 1, A is k consecutive elements.
struct Product {
    DataType type = DataType::F16; ///< Of A and B: F16, Bf16 or F32 give F32; I8 or I4 give I32
    uint16_t m = 0;
    uint16_t n = 0;
    uint16_t k = 0;
    Start start = Start::Zero;
    UnitFlag unit_flag = UnitFlag::Off;
    Hf32 hf32 = Hf32::Off;   ///< Other types than F32 ignore it
    bool k_in_pairs = false; ///< F32 only: A's rows of fractals are padded to an even number of fractals
    bool sparse = false;     ///< I8 only: B is k / 2 rows from `load_sparse`
    bool saturate = false;   ///< An infinite float becomes the largest, and a NaN becomes 0
};

/// C is in L0C, A in L0A as Zz, and B in L0B as Zn. `bias` counts only with Start::Bias.
DAVSIM_EXPORT_AS(Cube) void mmad(Address c, Address a, Address b, const Product& product, Address bias = {});

enum class Layout : uint8_t {
    RowMajor,
    Nz,      ///< Strips of 16 columns, or of 32 if the elements are bytes
    NzSplit, ///< Strips of 8 columns of floats: one block wide, as an operand needs them
};

/// How I32 becomes F16, and how I32 or F32 becomes a byte. No other conversion is scaled.
enum class Scaling : uint8_t {
    None,
    Uniform,   ///< By the word `Drain::scale`
    PerColumn, ///< By one word for each column, in the FixPipe's buffer
};

/// A transfer out of L0C.
struct Drain {
    DataType from = DataType::F32; ///< F32 or I32
    DataType to = DataType::F32;   ///< From F32: F32, F16, Bf16, I8 or U8. From I32: I32, F16, I8 or U8.
    uint32_t rows = 0;
    uint32_t columns = 0;
    uint32_t from_strip_rows = 0; ///< From one strip to the next: the product's m, rounded up to 16
    uint64_t to_stride_bytes = 0; ///< From one row to the next, or with Nz from one strip to the next
    Layout layout = Layout::RowMajor;
    bool relu = false;
    UnitFlag unit_flag = UnitFlag::Off;
    Scaling scaling = Scaling::None;
    /// Bits 13 to 31: those of a float factor. 36: an I32 is first shifted right by 1 + bits 32 to 35, into 16 bits.
    /// 37 to 45: a signed offset, for bytes. 46: the bytes are signed.
    uint64_t scale = 0;
    uint32_t matrices = 1; ///< RowMajor only
    uint32_t from_matrix_stride_bytes = 0;
    uint64_t to_matrix_stride_bytes = 0;
    AtomicMode atomic;
    bool saturate = false; ///< As in Product. A scaled result always saturates.
};

/// From L0C to global memory or L1. `scales` counts only with Scaling::PerColumn.
DAVSIM_EXPORT_AS(Cube) void fixpipe(Address to, Address from, const Drain& drain, Address scales = {});

/// Gives all of L0C back to the Cube, after transfers with the unit flag that left out a part of a product.
DAVSIM_EXPORT_AS(Cube) void clear_unit_flags();

} // namespace davsim::cube
