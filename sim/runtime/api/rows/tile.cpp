#include "runtime/api/rows/tile.h"

namespace davsim::ascendc::rowwise {

using enum DataType;

Tile::Tile(const Scratch& scratch, const Extent& extent, const Needs& needs, bool is_nz)
    : extent_(extent), is_converted_(is_nz && needs.planes != 0), is_in_fractals_(is_nz && needs.planes == 0) {
    Scratch fitting = scratch;
    fitting.take(needs.extra_bytes);
    const uint64_t wanted = extent.rows_at_once == 0 ? extent.rows : std::min(extent.rows, extent.rows_at_once);
    capacity_rows_ = fitting.fit(wanted, needs.row_bytes(extent.pitch));
    if (capacity_rows_ > 8 && capacity_rows_ < extent.rows) {
        capacity_rows_ -= capacity_rows_ % 8;
    }
    Scratch space = scratch;
    planes_ = space.take(capacity_rows_ * needs.planes * extent.pitch * sizeof(float));
    statistics_ = space.take(capacity_rows_ * needs.statistics * block_bytes);
    folded_ = space.take((needs.reduces ? capacity_rows_ * repeat_bytes : 0) + needs.extra_bytes);
}

bool Tile::next() {
    first_ += rows_;
    rows_ = std::min(capacity_rows_, extent_.rows - first_);
    return rows_ != 0;
}

Strided Tile::plane(unsigned index) const {
    return part(matrix(planes_, F32, extent_.pitch), F32, index * capacity_rows_);
}

Address Tile::statistic(unsigned index) const {
    return element_at(statistics_, F32, index * capacity_rows_ * block_floats);
}

Strided Tile::rows_of(const Operand& operand) const { return rows_from(operand, first_, extent_.pitch); }

Strided Tile::fractal_column(const Operand& operand, uint64_t column) const {
    const Address start = element_at(operand.address(), operand.type, column * extent_.rows);
    return part(matrix(start, operand.type, fractal_side), operand.type, first_);
}

Strided Tile::strip_of(const Strided& values, uint64_t column) const {
    return part(values, F32, 0, is_in_fractals_ ? column * extent_.rows : column);
}

void Tile::map(VectorOp op, const Strided& d, const Strided& a, double scalar) const {
    for (const Chunk strip : Chunks(extent_.pitch, is_in_fractals_ ? fractal_side : extent_.pitch)) {
        Steps(F32, Lanes::rows(strip.count, rows_))
            .run(op, strip_of(d, strip.first), strip_of(a, strip.first), {}, scalar);
    }
}

void Tile::apply(VectorOp op, const Strided& d, const Strided& a, Address statistic) const {
    constexpr uint32_t by_row_from_columns = 192;
    if (is_in_fractals_) {
        for (const Chunk strip : Chunks(extent_.pitch, fractal_side)) {
            elementwise({op, F32}, Lanes::rows(strip.count, rows_), strip_of(d, strip.first), strip_of(a, strip.first),
                        along_rows(statistic));
        }
    } else if (extent_.pitch >= by_row_from_columns) {
        for (uint64_t row = 0; row < rows_; ++row) {
            elementwise({op, F32}, extent_.pitch, part(d, F32, row).address, part(a, F32, row).address,
                        {element_at(statistic, F32, row * block_floats), {0, 0}});
        }
    } else {
        // Short rows: each instruction goes down a column of blocks, beside the statistic's blocks.
        for (uint64_t column = 0; column < extent_.pitch; column += block_floats) {
            const auto blocks_below = [&](const Strided& rows) {
                return Strided{strip_of(rows, column).address, {rows.strides.repeat}};
            };
            elementwise({op, F32}, uint64_t{rows_} * block_floats, blocks_below(d), blocks_below(a), statistic);
        }
    }
    vector_barrier();
}

Strided Tile::place(const Operand& operand, unsigned plane_index) const {
    if (is_in_fractals_) {
        return fractal_column(operand, 0);
    }
    return operand.type == F32 && !is_converted_ ? rows_of(operand) : plane(plane_index);
}

Strided Tile::load(const Operand& src, unsigned plane_index) const {
    const Strided values = place(src, plane_index);
    if (is_in_fractals_) {
        return values;
    }
    if (!is_converted_) {
        elements().cast_from(src.type, values, rows_of(src));
        return values;
    }
    for (const Chunk strip : Chunks(extent_.pitch, fractal_side)) {
        Steps(F32, Lanes::rows(strip.count, rows_))
            .cast_from(src.type, part(values, F32, 0, strip.first), fractal_column(src, strip.first));
    }
    return values;
}

Strided Tile::load_weights(const Operand& src, unsigned plane_index) const {
    return weights_of(src, extent_.pitch, plane(plane_index).address);
}

void Tile::store(const Operand& dst, const Strided& values) const {
    if (is_in_fractals_) {
        return;
    }
    if (!is_converted_) {
        elements().cast_to(dst.type, rows_of(dst), values);
        return;
    }
    for (const Chunk strip : Chunks(extent_.pitch, fractal_side)) {
        Steps(F32, Lanes::rows(strip.count, rows_))
            .cast_to(dst.type, fractal_column(dst, strip.first), part(values, F32, 0, strip.first));
    }
}

Address Tile::place_statistic(const Operand& operand, unsigned index, Spacing spacing) const {
    return operand.type == F32 && spacing == Spacing::Blocks ? element_at(operand.address(), F32, first_ * block_floats)
                                                             : statistic(index);
}

Address Tile::read_statistic(const Operand& src, unsigned index, Spacing spacing) const {
    const Address values = place_statistic(src, index, spacing);
    load_statistic(values, src, spacing);
    return values;
}

void Tile::load_statistic(Address statistic, const Operand& src, Spacing spacing) const {
    const uint64_t per_block = elements_per_block(src.type);
    Address blocks = element_at(src.address(), src.type, first_ * per_block);
    if (spacing == Spacing::Packed) {
        // Brcb starts on a block, which may be before the tile's first row.
        const uint64_t skipped = first_ % per_block;
        spread(src.type, folded_, element_at(src.address(), src.type, first_ - skipped), skipped + rows_);
        blocks = element_at(folded_, src.type, skipped * per_block);
    }
    if (src.type == F32) {
        statistics().cast_from(F32, statistic, blocks);
    } else {
        Steps(F32, Lanes::rows(block_floats, rows_)).cast_from(src.type, {statistic, {1, 1}}, {blocks, {1, 1}});
    }
}

void Tile::store_statistic(const Operand& dst, Address statistic, Spacing spacing) const {
    if (!dst) {
        return;
    }
    const uint64_t per_block = elements_per_block(dst.type);
    Address blocks = element_at(dst.address(), dst.type, first_ * per_block);
    if (spacing == Spacing::Packed) {
        blocks = dst.type == F32 ? statistic : folded_;
    }
    if (dst.type == F32) {
        statistics().cast_to(F32, blocks, statistic);
    } else {
        Steps(F32, Lanes::rows(per_block, rows_)).cast_to(dst.type, {blocks, {1, 1}}, along_rows(statistic));
    }
    if (spacing == Spacing::Packed) {
        // The tile's first result may be inside a block, where only a reduction can write. The maximum of one lane is a
        // copy of it.
        reduce_repeats(Reduction::Max, dst.type, Lanes::leading(1, rows_), element_at(dst.address(), dst.type, first_),
                       {blocks, {1, 1}});
    }
}

/// Element-wise instructions are faster than reductions, so they bring each row down to one repeat first.
void Tile::fold(VectorOp op, const Strided& values) const {
    const uint64_t width = is_in_fractals_ ? fractal_side : repeat_floats;
    uint64_t done = std::min<uint64_t>(extent_.columns, width);
    const Steps first(F32, Lanes::leading(done, rows_));
    if (extent_.columns < 2 * width) {
        first.copy(folded(), values);
    } else {
        first.run(op, folded(), values, strip_of(values, width));
        done += width;
    }
    // Rows that are further apart than a repeat stride reaches are folded one by one.
    if (const uint64_t repeats = (extent_.columns - done) / width; values.strides.repeat > most_repeats) {
        for (uint64_t row = 0; row < rows_; ++row) {
            accumulate_rows(op, F32, part(folded(), F32, row).address,
                            matrix(part(values, F32, row, done).address, F32, width), repeats, width);
        }
        done += repeats * width;
    }
    for (const Chunk strip : Chunks(extent_.columns - done, width)) {
        Steps(F32, Lanes::leading(strip.count, rows_))
            .run(op, folded(), strip_of(values, done + strip.first), folded());
    }
}

void Tile::reduce(Reduction op, Address statistic, const Strided& values) const {
    const VectorOp pairwise = op == Reduction::Sum ? VectorOp::Add : VectorOp::Max;
    if (is_in_fractals_) {
        fold(pairwise, values);
        return reduce_lanes(op, statistic, folded(), Lanes::leading(std::min(extent_.columns, fractal_side), 1).low);
    }
    if (extent_.columns < repeat_floats) {
        return reduce_lanes(op, statistic, values, Lanes::leading(extent_.columns, 1).low);
    }
    if (extent_.columns > repeat_floats) {
        fold(pairwise, values);
    }
    reduce_by_blocks(op, statistic, extent_.columns > repeat_floats ? folded() : values, rows_, statistic);
    spread_results(statistic);
}

void Tile::reduce_lanes(Reduction op, Address statistic, const Strided& values, uint64_t lane_mask) const {
    reduce_repeats(op, F32, Lanes::masked(lane_mask, 0, rows_), statistic, values);
    spread_results(statistic);
}

void Tile::spread_results(Address statistic) const {
    spread(F32, folded_, statistic, rows_);
    statistics().copy(statistic, folded_);
}

} // namespace davsim::ascendc::rowwise
