// A Tile works through a matrix in float, as many rows at a time as the temporary space holds:
//
//     for (Tile tile(scratch, extent, needs); tile.next();) {
//         const Strided x = tile.load(src, 0), y = tile.place(dst, 0);
//         tile.reduce(Reduction::Max, tile.statistic(0), x);
//         tile.apply(VectorOp::Sub, y, x, tile.statistic(0));
//         tile.store(dst, y);
//     }
//
// Its space holds planes and statistics. A plane is a matrix of floats of the tile's size. A statistic has one value
// for each row, such as its maximum, and that value fills a block. So one instruction can apply a statistic along all
// rows, with a block stride of 0.
#pragma once

#include "runtime/api/rows/shared.h"

namespace davsim::ascendc::rowwise {

/// The temporary space of a Tile.
struct Needs {
    uint32_t planes = 1; ///< Matrices of floats
    uint32_t statistics = 1;
    uint32_t extra_bytes = 0; ///< However many rows there are
    bool reduces = true;      ///< Reducing takes a repeat of space for each row

    constexpr uint64_t row_bytes(uint64_t pitch) const {
        return planes * block_aligned(pitch * sizeof(float)) + (reduces ? repeat_bytes : 0) +
               uint64_t{statistics} * block_bytes;
    }
};
/// The extra bytes for reading packed statistics of half, whose block holds two groups of 8.
constexpr uint32_t packed_half_bytes = repeat_bytes;

/// How an operand holds a statistic: a block for each row, or one element for each.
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

    /// Instructions on all elements of the rows, the padding too, and instructions on a statistic.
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

    /// Makes a statistic of each row's sum or maximum. The padding takes no part.
    void reduce(Reduction op, Address statistic, const Strided& values) const;
    /// The same, over some lanes of one repeat of each row.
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
