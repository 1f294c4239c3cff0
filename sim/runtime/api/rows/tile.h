// A matrix worked on in float, as many rows at a time as the temporary space holds.
//
// A statistic has one value for each row of the tile, and that value fills a block. So one instruction can apply it
// along all rows, by a block stride of 0.
#pragma once

#include <string>

#include "ascendc/rows/operand.h"
#include "davsim/intrinsics/reduce.h"
#include "runtime/api/math/matrices.h"

namespace davsim::ascendc::rowwise {

constexpr uint32_t block_floats = block_bytes / sizeof(float);
constexpr uint32_t repeat_floats = repeat_bytes / sizeof(float);
constexpr uint32_t fractal_side = 16;

constexpr Strided along_rows(Address statistic) { return {statistic, {0, 1}}; }

/// Stops: the arguments break a rule of the function.
[[noreturn]] void refuse(const char* function, const std::string& rule, const char* fix = "");
void require_float(const char* function, const Operand& operand);
/// The rows must be whole blocks. An empty `extent` is taken from the ShapeInfo of `src`.
Extent checked_extent(const char* function, const Operand& src, Extent extent);
/// Reports a tiling that was never filled, with which the vendor's functions go round no times.
bool check_tiling(const char* function, bool is_filled);
Scratch scratch_in(const char* function, const Operand& tmp);

/// The scalar unit waits until it may read what the Vector unit sees.
void wait_for_vector();
/// The scalar unit fetches an element from UB, and issues an instruction with it as the scalar.
void with_fetched_scalar(const Arithmetic& arithmetic, uint64_t count, Address d, Address a, Address element);
/// Each of the first `count` elements fills a block. Whole groups of 8 are written.
void spread(DataType type, Address blocks, Address elements, uint64_t count);
/// A packed result for each repeat.
void reduce_repeats(Reduction op, DataType type, const Lanes& lanes, Address dst, const Strided& src,
                    uint16_t dst_stride = 1);
/// The same for whole repeats of floats, in two faster steps. `work` takes a block for each, and may be `src` or `dst`.
void reduce_by_blocks(Reduction op, Address dst, const Strided& src, uint64_t repeats, Address work);
/// One row to one element by a tree: each level reduces repeats into `work`, which may be the row. Gives the number of
/// elements in the last level. A row of one repeat gets no barrier.
uint64_t reduce_row(Reduction op, DataType type, Address dst, Address row, uint64_t columns, Address work);
/// Combines every row of `src` into the row at `total`.
void accumulate_rows(VectorOp op, DataType type, Address total, const Strided& src, uint64_t rows, uint64_t columns);

/// The temporary space of a Tile.
struct Needs {
    uint32_t planes = 1; ///< Matrices of floats
    uint32_t statistics = 1;
    uint32_t extra_bytes = 0; ///< Whatever the rows
    bool reduces = true;      ///< Which takes a repeat for each row

    constexpr uint64_t row_bytes(uint64_t pitch) const {
        return planes * block_aligned(pitch * sizeof(float)) + (reduces ? repeat_bytes : 0) +
               uint64_t{statistics} * block_bytes;
    }
};
/// The extra bytes for reading packed statistics of half, whose block holds two groups of 8.
constexpr uint32_t packed_half_bytes = repeat_bytes;

enum class Spacing : uint8_t { Blocks, Packed };

class Tile {
public:
    Tile(const Scratch& scratch, const Extent& extent, const Needs& needs, bool is_nz = false);

    /// Moves on to the next rows, or at first to the first. False after the last.
    bool next();
    uint64_t first_row() const { return first_; }
    uint32_t rows() const { return rows_; }

    Strided plane(unsigned index) const;
    Address statistic(unsigned index) const;
    /// A repeat for each row, which any other method may overwrite.
    Strided folded() const { return matrix(folded_, DataType::F32, repeat_floats); }

    /// On all elements of the rows, the padding too; and on statistics.
    Steps elements() const { return {DataType::F32, Lanes::rows(extent_.pitch, rows_)}; }
    Steps statistics() const { return {DataType::F32, uint64_t{rows_} * block_floats}; }

    /// As an instruction of `elements`, and also on fractals.
    void map(VectorOp op, const Strided& d, const Strided& a, double scalar = 0) const;
    /// d = a op the row's statistic, in the instructions that the vendor's softmaxes take.
    void apply(VectorOp op, const Strided& d, const Strided& a, Address statistic) const;

    /// The operand's own rows if they are plain floats, and otherwise a plane. A tile with no planes leaves floats in
    /// their fractals, on which only `map`, `apply` and `reduce` work.
    Strided place(const Operand& operand, unsigned plane_index) const;
    /// The same, with the operand's values in it.
    Strided load(const Operand& src, unsigned plane_index) const;
    /// One row of weights that applies to every row.
    Strided load_weights(const Operand& src, unsigned plane_index) const;
    void store(const Operand& dst, const Strided& values) const;

    /// The operand's own blocks if they hold floats, and otherwise the tile's statistic `index`.
    Address place_statistic(const Operand& operand, unsigned index, Spacing spacing) const;
    /// The same, with the operand's values in it.
    Address read_statistic(const Operand& src, unsigned index, Spacing spacing) const;
    void load_statistic(Address statistic, const Operand& src, Spacing spacing) const;
    /// Skips an empty operand.
    void store_statistic(const Operand& dst, Address statistic, Spacing spacing) const;

    /// Over the columns that count.
    void reduce(Reduction op, Address statistic, const Strided& values) const;
    /// Over some lanes of one repeat of each row.
    void reduce_lanes(Reduction op, Address statistic, const Strided& values, uint64_t lane_mask) const;

private:
    Strided rows_of(const Operand& operand) const;
    Strided fractal_column(const Operand& operand, uint64_t column) const;
    Strided strip_of(const Strided& values, uint64_t column) const;
    void fold(VectorOp op, const Strided& values) const;
    void spread_results(Address statistic) const;

    Extent extent_;
    bool is_converted_; ///< From fractals to a plane
    bool is_in_fractals_;
    uint64_t capacity_rows_;
    Address planes_;
    Address statistics_;
    Address folded_;
    uint64_t first_ = 0;
    uint32_t rows_ = 0;
};

} // namespace davsim::ascendc::rowwise
