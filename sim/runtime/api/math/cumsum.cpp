// CumSum: the running sums of a matrix, kept in float.
//
// Down the columns, each row is added to the sum of those before it. The Vector unit cannot add neighbouring lanes in
// that way, so for sums along the rows a tile is transposed, summed in the same manner, and transposed back. The last
// sums of a tile are carried into the tile to its right.
#include "davsim/intrinsics/rearrange.h"
#include "runtime/api/math/operands.h"
#include "runtime/api/math/toolkit.h"

namespace davsim::ascendc {
namespace {

/// One transposition moves this many rows.
constexpr uint64_t transposed_rows = 16;

struct SummedMatrix {
    Address dst;
    Address src;
    DataType type;
    uint64_t rows;
    uint64_t columns;

    Address at(Address start, uint64_t row, uint64_t column) const {
        return element_at(start, type, row * columns + column);
    }
};

void sum_down_columns(const SummedMatrix& m, Scratch scratch) {
    Steps(m.type, m.columns).copy(m.dst, m.src);
    if (m.type == DataType::F32) {
        for (uint64_t row = 1; row < m.rows; ++row) {
            Steps(m.type, m.columns).add(m.at(m.dst, row, 0), m.at(m.src, row, 0), m.at(m.dst, row - 1, 0));
        }
        return;
    }
    const uint64_t width = scratch.fit(m.columns, 2 * sizeof(float), elements_per_block(m.type));
    const Address sum = scratch.take(width * sizeof(float));
    const Address term = scratch.take(width * sizeof(float));
    for (const Chunk chunk : Chunks(m.columns, width)) {
        const Steps v(DataType::F32, chunk.count);
        v.cast_from(m.type, sum, m.at(m.src, 0, chunk.first));
        for (uint64_t row = 1; row < m.rows; ++row) {
            v.cast_from(m.type, term, m.at(m.src, row, chunk.first)).add(sum, sum, term);
            v.cast_to(m.type, m.at(m.dst, row, chunk.first), sum);
        }
    }
}

/// Moves a tile of the matrix at `start` to or from `lines`, where each of its columns is a line of `height` elements.
/// A transposition always takes 16 rows, so the tile's last row stands in for any that are missing.
void transpose_tile(const SummedMatrix& m, Address start, Chunk down, Chunk across, Address lines, uint64_t height,
                    bool into_lines) {
    const uint64_t per_block = elements_per_block(m.type);
    const bool wide = m.type == DataType::F32;
    for (uint64_t first = 0; first < down.count; first += transposed_rows) {
        BlockList matrix_side{.repeat_stride = 1};
        BlockList line_side{.repeat_stride = static_cast<uint16_t>(height)};
        for (uint64_t i = 0; i < transposed_rows; ++i) {
            // With 32 bits a transposition fills its blocks in pairs.
            const uint64_t paired = i / 2 + i % 2 * per_block;
            const uint64_t row = wide && !into_lines ? paired : i;
            const uint64_t block = wide && into_lines ? paired : i;
            matrix_side.offsets_bytes[i] =
                m.at(start, down.first + std::min(first + row, down.count - 1), across.first).value;
            line_side.offsets_bytes[i] =
                element_at(lines, m.type, block % per_block * height + first + block / per_block * per_block).value;
        }
        transpose_blocks(m.type, across.count / per_block, into_lines ? line_side : matrix_side,
                         into_lines ? matrix_side : line_side);
    }
    vector_barrier();
}

void sum_along_rows(const SummedMatrix& m, Scratch scratch) {
    const uint64_t element_bytes = bits_of(m.type) / 8;
    const auto tile_bytes = [&](uint64_t columns) { return cumsum_scratch_bytes(columns, element_bytes); };
    const uint64_t per_block = elements_per_block(m.type);
    scratch.require(tile_bytes(per_block));
    const uint64_t most_columns = (scratch.bytes_left() - tile_bytes(0)) / (tile_bytes(1) - tile_bytes(0));
    const uint64_t width = std::min(m.columns, most_columns / per_block * per_block);
    const uint64_t height = scratch.fit(m.rows, tile_bytes(width) / transposed_rows, transposed_rows);

    const Address carry = scratch.take(height * sizeof(float));
    const Address sums = scratch.take(width * height * sizeof(float));
    const Address lines = m.type == DataType::F32 ? sums : scratch.take(width * height * element_bytes);
    for (const Chunk down : Chunks(m.rows, height)) {
        const uint64_t used = round_up(down.count, transposed_rows);
        const auto line = [&](uint64_t column) { return element_at(sums, DataType::F32, column * used); };
        const Steps v(DataType::F32, used);
        for (const Chunk across : Chunks(m.columns, width)) {
            const Steps tile(DataType::F32, across.count * used);
            transpose_tile(m, m.src, down, across, lines, used, true);
            tile.cast_from(m.type, sums, lines);
            for (uint64_t column = across.first == 0 ? 1 : 0; column < across.count; ++column) {
                v.add(line(column), line(column), column == 0 ? carry : line(column - 1));
            }
            if (width < m.columns) {
                v.copy(carry, line(across.count - 1));
            }
            tile.cast_to(m.type, lines, sums);
            transpose_tile(m, m.dst, down, across, lines, used, false);
        }
    }
}

} // namespace

void cumsum_call(const MathOperand& dst, const MathOperand& last_row, const MathOperand& src, const MathOperand& tmp,
                 uint32_t rows, uint32_t columns, bool along_rows) {
    const HighLevelCall call;
    require_whole_blocks("CumSum", "inner", columns, dst.type);
    if (rows == 0 || columns == 0) {
        return;
    }
    const SummedMatrix matrix{dst.view.address(), src.view.address(), dst.type, rows, columns};
    (along_rows ? sum_along_rows : sum_down_columns)(matrix, Scratch("CumSum", tmp.tensor()));
    if (last_row.tensor()) {
        Steps(dst.type, columns).copy(last_row.view.address(), matrix.at(matrix.dst, rows - 1, 0));
    }
}

} // namespace davsim::ascendc
