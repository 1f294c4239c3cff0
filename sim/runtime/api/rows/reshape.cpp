// Broadcast, Pad and UnPad.
//
// Broadcast repeats a row by reading it with a repeat stride of 0. It repeats an element by spreading it over a block,
// and reading that with a block stride of 0. Pad moves dense rows apart with a Gather, whose offsets it computes first.
// UnPad packs rows with a GatherMask that keeps every element.
#include "ascendc/rows/reshape.h"

#include "davsim/intrinsics/select.h"
#include "runtime/api/rows/needs.h"

namespace davsim::ascendc::rowwise {
namespace {

using enum DataType;

/// Copies one row to `rows` rows. Copy has no form for bytes, so all types move as 16-bit words.
void repeat_row(const Operand& dst, const Operand& src, uint64_t rows, uint64_t columns) {
    const uint64_t pairs = ceil_div<uint64_t>(columns * element_size(src.type), 2);
    Steps(U16, Lanes::rows(pairs, rows)).copy(matrix(dst.address(), U16, pairs), one_row(src.address()));
}

/// An Or with zeros copies one block of the row in each repeat, to 8 rows at once.
void repeat_row_by_blocks(const Operand& dst, const Operand& src, uint64_t rows, uint16_t row_blocks, Scratch scratch) {
    constexpr uint64_t block_lanes = elements_per_block(U16);
    const Address zeros = scratch.take(block_bytes);
    Steps(U16, Lanes::leading(block_lanes, 1)).fill(zeros, 0);
    for (const Chunk band : Chunks(rows, blocks_per_repeat)) {
        elementwise({VectorOp::Or, U16}, Lanes::leading(band.count * block_lanes, row_blocks),
                    {element_at(dst.address(), U16, band.first * row_blocks * block_lanes), {row_blocks, 1}},
                    {src.address(), {0, 1}}, {zeros, {0, 0}});
    }
    vector_barrier();
}

void repeat_elements(const Operand& dst, const Operand& src, uint64_t rows, uint64_t columns, Scratch scratch) {
    const bool as_halves = element_size(src.type) == 1;
    const DataType type = as_halves ? F16 : src.type;
    // With so many rows, every chunk starts on a block on both sides.
    const uint64_t granule = elements_per_block(src.type);
    const uint64_t size =
        rows <= granule ? rows : scratch.fit(rows, broadcast_row_bytes(columns, element_size(src.type)), granule);
    const Address blocks = scratch.take(round_up<uint64_t>(size, 8) * block_bytes);
    const Address wide_in = scratch.take(as_halves ? size * 2 : 0);
    const Address wide_out = scratch.take(as_halves ? size * columns * 2 : 0);
    for (const Chunk chunk : Chunks(rows, size)) {
        const Address in = element_at(src.address(), src.type, chunk.first);
        const Address out = element_at(dst.address(), dst.type, chunk.first * columns);
        const Address result = as_halves ? wide_out : out;
        if (as_halves) {
            Steps(F16, chunk.count).cast_from(src.type, wide_in, in);
        }
        spread(type, blocks, as_halves ? wide_in : in, chunk.count);
        if (chunk.count == 1 || columns % elements_per_block(type) == 0) {
            Steps(type, Lanes::rows(columns, chunk.count)).copy(matrix(result, type, columns), along_rows(blocks));
        } else {
            gather_mask(type, Keep::All, columns, chunk.count, result, along_rows(blocks));
            vector_barrier();
        }
        if (as_halves) {
            Steps(F16, chunk.count * columns).cast_to(dst.type, out, wide_out);
        }
    }
}

/// Gathers dense rows into rows of `pitch`, from column `left` on. The other columns get neighbouring elements.
void gather_rows(const Operand& dst, const Operand& src, const Extent& extent, uint32_t left, Scratch scratch) {
    const int64_t size = element_size(src.type);
    const uint64_t rows_at_once = scratch.fit(extent.rows, extent.pitch * sizeof(int32_t));
    const Strided offsets = matrix(scratch.take(rows_at_once * extent.pitch * sizeof(int32_t)), I32, extent.pitch);
    const int64_t last = (int64_t{extent.rows} * extent.columns - 1) * size;
    for (const Chunk chunk : Chunks(extent.rows, rows_at_once)) {
        const auto first = static_cast<uint32_t>((chunk.first * extent.columns - left) * size);
        elementwise({VectorOp::Arange, I32}, extent.pitch, offsets.address, {}, {},
                    first | static_cast<uint64_t>(size) << 32);
        vector_barrier();
        for (uint64_t done = 1; done < chunk.count; done *= 2) {
            Steps(I32, std::min(done, chunk.count - done) * extent.pitch)
                .adds(part(offsets, I32, done).address, offsets.address,
                      static_cast<double>(done * extent.columns * size));
        }
        const uint64_t count = chunk.count * extent.pitch;
        Steps(I32, count)
            .maxs(offsets.address, offsets.address, 0)
            .mins(offsets.address, offsets.address, static_cast<double>(last));
        gather(src.type, count, element_at(dst.address(), dst.type, chunk.first * extent.pitch), src.address(),
               offsets.address);
        vector_barrier();
    }
}

void fill_columns(const Operand& dst, const Extent& extent, uint64_t first, uint64_t count, double value) {
    if (count == 0) {
        return;
    }
    const uint64_t skipped = first % elements_per_block(dst.type);
    const uint64_t mask = Lanes::leading(count, 1).low << skipped;
    const Strided rows = matrix(dst.address(), dst.type, extent.pitch);
    Steps(dst.type, Lanes::masked(mask, 0, extent.rows)).fill(part(rows, dst.type, 0, first - skipped), value);
}

} // namespace

void broadcast(Operand dst, Operand src, Operand tmp, int dimensions, int axis, const uint32_t* dst_shape,
               const uint32_t* src_shape) {
    const HighLevelCall call(SetupCost::Broadcast);
    if (dimensions < 1 || dimensions > 2 || axis < 0 || axis > 1 || bits_of(src.type) < 8 || bits_of(src.type) > 32) {
        refuse("Broadcast", "takes 1 or 2 dimensions and elements of 8 to 32 bits on Atlas A2");
    }
    const uint64_t rows = dimensions == 2 ? dst_shape[0] : 1, columns = dst_shape[dimensions - 1];
    const uint64_t src_rows = dimensions == 2 ? src_shape[0] : 1, src_columns = src_shape[dimensions - 1];
    if (rows == 0 || columns == 0) {
        return;
    }
    check_overlap("Broadcast", src.type, covered_by(dst, rows * columns), {covered_by(src, src_rows * src_columns)},
                  covered_by(tmp, 1));
    if (src_rows == rows && src_columns == columns) {
        repeat_row(dst, src, 1, rows * columns);
    } else if (src_rows == 1 && src_columns == 1 && element_size(src.type) > 1) {
        wait_for_vector();
        with_fetched_scalar({VectorOp::Duplicate, src.type}, rows * columns, dst.address(), {}, src.address());
        vector_barrier();
    } else if (src_rows == 1 && src_columns == 1) {
        repeat_elements(dst, src, 1, rows * columns, scratch_in("Broadcast", tmp));
    } else if (axis == 1 && src_rows == rows && src_columns == 1) {
        repeat_elements(dst, src, rows, columns, scratch_in("Broadcast", tmp));
    } else if (axis == 0 && src_rows == 1 && src_columns == columns) {
        checked_extent("Broadcast", src, {dst_shape[0], dst_shape[1], dst_shape[1]});
        if (const uint64_t row_blocks = columns / elements_per_block(src.type); row_blocks < most_repeats) {
            repeat_row_by_blocks(dst, src, rows, row_blocks, scratch_in("Broadcast", tmp));
        } else {
            repeat_row(dst, src, rows, columns);
        }
    } else {
        refuse("Broadcast", "needs a source whose extent is 1 along the axis and the destination's along the other");
    }
}

void pad(Operand dst, Operand src, Operand tmp, const AscendC::PadParams& params, const PadTiling& tiling) {
    const HighLevelCall call;
    if (!check_tiling("Pad", tiling.srcWidth != 0)) {
        return;
    }
    const uint32_t width = tiling.srcWidth;
    const auto pitch = static_cast<uint32_t>(round_up<uint64_t>(width, elements_per_block(src.type)));
    const Extent extent = checked_extent("Pad", src, {tiling.srcHeight, width, pitch});
    if (extent.columns == extent.pitch) {
        if (params.leftPad != 0 || params.rightPad > elements_per_block(src.type)) {
            refuse("Pad", "can only fill up to a block at the right end of rows that are whole blocks");
        }
        Steps(src.type, uint64_t{extent.rows} * extent.pitch).cast_from(src.type, dst.address(), src.address());
        fill_columns(dst, extent, extent.pitch - params.rightPad, params.rightPad, params.padValue);
        return;
    }
    if (params.leftPad + extent.columns + params.rightPad > extent.pitch) {
        refuse("Pad", "cannot widen rows beyond their last block");
    }
    gather_rows(dst, src, extent, params.leftPad, scratch_in("Pad", tmp));
    fill_columns(dst, extent, 0, params.leftPad, params.padValue);
    fill_columns(dst, extent, params.leftPad + extent.columns, params.rightPad, params.padValue);
}

void unpad(Operand dst, Operand src, Operand /*tmp*/, const AscendC::UnPadParams& params, const UnPadTiling& tiling) {
    const HighLevelCall call;
    if (!check_tiling("UnPad", tiling.srcWidth != 0)) {
        return;
    }
    const Extent extent = checked_extent("UnPad", src, {tiling.srcHeight, 0, tiling.srcWidth});
    if (params.rightPad >= extent.pitch) {
        refuse("UnPad", "would leave nothing of the rows");
    }
    // As on the chip, leftPad has no effect.
    gather_mask(src.type, Keep::All, extent.pitch - params.rightPad, extent.rows, dst.address(),
                matrix(src.address(), src.type, extent.pitch));
    vector_barrier();
}

} // namespace davsim::ascendc::rowwise
