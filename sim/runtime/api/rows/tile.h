// A matrix worked on in float, as many rows at a time as the temporary space holds.
//
// A statistic has one value for each row of the tile, and that value fills a block. So one instruction can apply it
// along all rows, by a block stride of 0.
#pragma once

#include <string>

#include "ascendc/rows/operand.h"
#include "davsim/intrinsics/reduce.h"
#include "runtime/api/math/toolkit.h"

namespace davsim::ascendc::rowwise {

constexpr uint32_t block_floats = block_bytes / sizeof(float);
constexpr uint32_t repeat_floats = repeat_bytes / sizeof(float);
constexpr uint32_t fractal_side = 16;

constexpr uint64_t groups_of(uint64_t count, uint64_t size) { return (count + size - 1) / size; }
constexpr uint64_t rounded_up(uint64_t count, uint64_t size) { return groups_of(count, size) * size; }
constexpr uint32_t element_size(DataType type) { return bits_of(type) / 8; }

/// Rows that are `pitch` elements apart. A pitch of 0 repeats one row.
constexpr Strided matrix(Address start, DataType type, uint64_t pitch) {
    return {start, {1, static_cast<uint16_t>(pitch * element_size(type) / block_bytes)}};
}
constexpr Strided one_row(Address start) { return {start, {1, 0}}; }
constexpr Strided along_rows(Address statistic) { return {statistic, {0, 1}}; }
/// The part of a matrix from a row and a column on.
constexpr Strided part(const Strided& whole, DataType type, uint64_t row, uint64_t column = 0) {
    const Address start = whole.address + static_cast<int64_t>(row * whole.strides.repeat * block_bytes);
    return {element_at(start, type, column), whole.strides};
}

/// Stops: the arguments break a rule of the function.
[[noreturn]] void refuse(const char* function, const std::string& rule, const char* fix = "");
void require_float(const char* function, const Operand& operand);
/// The rows must be whole blocks. An empty `extent` is taken from the ShapeInfo of `src`.
Extent checked_extent(const char* function, const Operand& src, Extent extent);
Scratch scratch_in(const char* function, const Operand& tmp);

/// The scalar unit waits until it may read what the Vector unit sees.
void wait_for_vector();
/// Each of the first `count` elements fills a block. Whole groups of 8 are written.
void spread(DataType type, Address blocks, Address elements, uint64_t count);
/// A packed result for each repeat.
void reduce_repeats(Reduction op, DataType type, const Lanes& lanes, Address dst, const Strided& src,
                    uint16_t dst_stride = 1);
/// Combines every row of `src` into the row at `total`.
void accumulate_rows(VectorOp op, DataType type, Address total, const Strided& src, uint64_t rows, uint64_t columns);

/// The temporary space of a Tile.
struct Needs {
    uint32_t planes = 1; ///< Matrices of floats
    uint32_t statistics = 1;
    uint32_t extra_bytes = 0; ///< Whatever the rows

    constexpr uint64_t row_bytes(uint64_t pitch) const {
        return planes * block_aligned(pitch * sizeof(float)) + repeat_bytes + uint64_t{statistics} * block_bytes;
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

    /// The operand's own rows if they are plain floats, and otherwise a plane.
    Strided place(const Operand& operand, unsigned plane_index) const;
    /// The same, with the operand's values in it.
    Strided load(const Operand& src, unsigned plane_index) const;
    /// One row of weights that applies to every row.
    Strided load_weights(const Operand& src, unsigned plane_index) const;
    void store(const Operand& dst, const Strided& values) const;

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
    void fold(VectorOp op, const Strided& values) const;

    Extent extent_;
    bool is_nz_;
    uint64_t capacity_rows_;
    Address planes_;
    Address statistics_;
    Address folded_;
    uint64_t first_ = 0;
    uint32_t rows_ = 0;
};

} // namespace davsim::ascendc::rowwise
