// How A or B is loaded.
//
// L1 has a number of slots for the operand, which the tiling's depth gives, and each holds one Block in Nz: strips that
// are 32 B wide. `load_l1` copies a block there, and converts it if it is stored by rows. `load_l0` moves one base
// block on to L0, and transposes it if the Cube needs it the other way round. Which instruction can do that depends on
// the chip, the width of the elements and the way that the operand is stored.
#include "runtime/api/matmul/operand.h"

#include <algorithm>

#include "common/base/units.h"
#include "davsim/architecture.h"
#include "davsim/intrinsics.h"

namespace davsim::mm {
namespace {

/// A sparse B has two index bits for each of its bytes.
constexpr int64_t bytes_per_index_byte = 4;

template <typename T = uint32_t>
T field(int64_t value) {
    return static_cast<T>(value);
}

} // namespace

Range enclosing(const Range& range, int64_t size, int64_t total) {
    const int64_t first = range.first / size * size;
    return {first, std::min(size, total - first)};
}

Operand::Operand(const Problem& problem, Input input, int64_t l1_start)
    : problem_(problem), input_(input), matrix_(input == MatrixA ? problem.a : problem.b), type_(problem.type()),
      is_sparse_(input == MatrixB && problem.sparse_index),
      row_unit_(matrix_.rows_along_k ? std::max(fractal_rows, elements_per_block(type_)) : fractal_rows),
      column_unit_(matrix_.rows_along_k ? row_unit_ : elements_per_block(type_)), l1_start_(l1_start) {
    const TCubeTiling& tiling = problem.tiling();
    const bool is_a = input == MatrixA;
    base_outer_ = is_a ? tiling.baseM : tiling.baseN;
    total_outer_ = is_a ? tiling.singleCoreM : tiling.singleCoreN;
    step_outer_ = std::max(1, is_a ? tiling.stepM : tiling.stepN);
    const int64_t step_k = std::max(1, is_a ? tiling.stepKa : tiling.stepKb);
    const int64_t depth = std::max(1, is_a ? tiling.depthA1 : tiling.depthB1);

    // A base block that would start inside a square of the transposing load needs a load of its own.
    const Stored base = stored({0, base_outer_}, {0, tiling.baseK});
    const bool is_whole = base.rows.count % row_unit_ == 0 && base.columns.count % column_unit_ == 0;
    const bool many = problem.loads_many_blocks() && is_whole;
    block_outer_ = base_outer_ * (many ? step_outer_ : 1);
    block_k_ = tiling.baseK * (many ? step_k : 1);
    slots_ = many ? std::max<int64_t>(1, depth / (step_outer_ * step_k)) : depth;

    const Stored block = stored({0, block_outer_}, {0, block_k_});
    slot_bytes_ = bytes_of(type_, round_up(block.rows.count, row_unit_) * round_up(block.columns.count, column_unit_));
    slot_bytes_ += is_sparse_ ? slot_bytes_ / bytes_per_index_byte : 0;
    if (lives_in_l1() && matrix_.pitch % row_unit_ != 0) {
        unsupported("An integer Matmul operand in TSCM whose rows along K are not a multiple of 32 B");
    }
}

Operand::Stored Operand::stored(const Range& outer, const Range& k) const {
    const Range kept = is_sparse_ ? Range{k.first / 2, k.count / 2} : k;
    return matrix_.rows_along_k ? Stored{kept, outer} : Stored{outer, kept};
}

int64_t Operand::strip_rows(const Block& block) const {
    return lives_in_l1() ? matrix_.pitch : round_up(stored(block.outer, block.k).rows.count, row_unit_);
}

int64_t Operand::l0_bytes() const {
    const Stored base = stored({0, base_outer_}, {0, problem_.tiling().baseK});
    return bytes_of(type_, round_up(base.rows.count, row_unit_) * round_up(base.columns.count, column_unit_));
}

Block Operand::block_of(const Range& outer, const Range& k) const {
    const int64_t total_k = problem_.tiling().singleCoreK;
    if (lives_in_l1()) {
        return {{0, total_outer_}, {0, total_k}};
    }
    return {enclosing(outer, block_outer_, total_outer_), enclosing(k, block_k_, total_k)};
}

Address Operand::slot_of(const Block& block, uint64_t& turn) const {
    // A group is the blocks that stepM or stepN base blocks cover along all of K. The tiles that follow use it again.
    const int64_t k_blocks = ceil_div<int64_t>(problem_.tiling().singleCoreK, block_k_);
    const int64_t outer_blocks = step_outer_ * base_outer_ / block_outer_;
    const int64_t reused = outer_blocks * k_blocks;
    const int64_t outer = block.outer.first / block_outer_;
    const int64_t place = outer % outer_blocks * k_blocks + block.k.first / block_k_;
    int64_t slot = place;
    if (reused == 1) {
        slot = static_cast<int64_t>(turn++ % slots_);
    } else if (reused <= slots_) {
        // Whole groups fit, and take turns.
        slot += outer / outer_blocks % (slots_ / reused) * reused;
    } else if (const int64_t kept = std::max<int64_t>(0, slots_ - 2); place >= kept) {
        // The group's first blocks keep their slots, and the rest take turns in the last two.
        slot = kept + static_cast<int64_t>(turn++ % (slots_ - kept));
    }
    return {static_cast<uint64_t>(l1_start_ + slot * slot_bytes_), Memory::L1};
}

void Operand::load_l1(Address to, const Block& block) const {
    const bool is_a = input_ == MatrixA;
    if (const CopyIn callback = is_a ? problem_.callbacks->a : problem_.callbacks->b) {
        const auto position = static_cast<uint8_t>(is_a ? AscendC::TPosition::A1 : AscendC::TPosition::B1);
        const AscendC::LocalTensor<int8_t> slot(
            {field(static_cast<int64_t>(to.value)), field(slot_bytes_), 0, 0, Memory::L1, position});
        const std::pair outer{field<int>(block.outer.first / base_outer_), field<int>(block.outer.count)};
        const std::pair k{field<int>(block.k.first / problem_.tiling().baseK), field<int>(block.k.count)};
        const auto [row, rows] = is_a ? outer : k;
        const auto [column, columns] = is_a ? k : outer;
        callback(slot, pointer_to(matrix_.at), row, column, rows, columns, problem_.settings.user_info,
                 problem_.settings.user_data);
        return;
    }
    const auto [rows, columns] = stored(block.outer, block.k);
    const int64_t width = elements_per_block(type_);
    const auto strips = field(ceil_div(columns.count, width));
    const auto strip_bytes = field<uint64_t>(strip_rows(block) * block_bytes);
    if (matrix_.is_nz) {
        if (columns.first % width != 0) {
            unsupported("A Matmul operand in NZ whose base block is not a multiple of 32 B wide");
        }
        copy(
            to, matrix_.at + bytes_of(type_, columns.first * matrix_.pitch + rows.first * width),
            Bursts{strips, field(rows.count * block_bytes), strip_bytes, field<uint64_t>(matrix_.pitch * block_bytes)});
        return;
    }
    const int64_t pitch = is_sparse_ ? matrix_.pitch / 2 : matrix_.pitch;
    if (pitch * bits_of(type_) % 8 != 0) {
        unsupported("A matrix of 4-bit elements with an odd number of columns");
    }
    copy_nd_to_nz(to, matrix_.at + bytes_of(type_, rows.first * pitch + columns.first),
                  {.rows = field(rows.count),
                   .row_bytes = field(bytes_of(type_, columns.count)),
                   .nd_row_stride_bytes = field<uint64_t>(bytes_of(type_, pitch)),
                   .nz_strip_stride_bytes = strip_bytes});
    if (is_sparse_ && problem_.sparse_index) {
        const int64_t row_bytes = block_bytes / bytes_per_index_byte;
        const int64_t all_bytes = round_up<int64_t>(problem_.tiling().N, fractal_rows) * row_bytes;
        const auto bytes = field(strip_rows(block) * row_bytes);
        copy(to + field<int64_t>(strips) * strip_rows(block) * block_bytes,
             *problem_.sparse_index + (columns.first / width * all_bytes + rows.first * row_bytes),
             Bursts{strips, bytes, bytes, field<uint64_t>(all_bytes)});
    }
}

void Operand::load_l0(Address to, Address from, const Block& block, const Range& outer, const Range& k) const {
    const Stored part = stored({outer.first - block.outer.first, outer.count}, {k.first - block.k.first, k.count});
    const int64_t width = elements_per_block(type_);
    const int64_t rows = strip_rows(block);
    if (part.rows.first % row_unit_ != 0 || part.columns.first % width != 0) {
        unsupported("A Matmul operand in TSCM whose base block is not made of whole 32 B squares");
    }
    const int64_t corner_bytes = (part.columns.first / width * rows + part.rows.first) * block_bytes;
    if (chip_has(Feature::NzInL0A) && !is_sparse_) {
        load_l0_as_nz(to, from + corner_bytes, rows, part);
        return;
    }
    if (matrix_.rows_along_k && bits_of(type_) <= 8) {
        load_l0_transposed(to, from + corner_bytes, rows, part);
        return;
    }
    const int64_t strips = ceil_div(part.columns.count, width);
    if (input_ == MatrixA || matrix_.rows_along_k) {
        // With a filter of one pixel, the convolution load turns a whole base block in one instruction.
        const int64_t columns = strips * width;
        cube::load_windows(to, from + part.columns.first / width * rows * block_bytes,
                           {.element_bits = bits_of(type_),
                            .channels = field(columns),
                            .x = {.size = field<uint16_t>(rows)},
                            .first_row = field(part.rows.first),
                            .rows = field(round_up(part.rows.count, fractal_rows)),
                            .columns = field(columns),
                            .transpose = input_ == MatrixA && matrix_.rows_along_k});
        return;
    }
    // A transposed B is Zn already: each strip of it is a run of fractals.
    const int64_t fractals = ceil_div(part.rows.count, fractal_rows);
    const int64_t joined = fractals * fractal_rows == rows ? strips : 1;
    const int64_t block_strips = ceil_div(stored(block.outer, block.k).columns.count, width);
    for (int64_t strip = 0; strip < strips; strip += joined) {
        const Address target = to + strip * fractals * fractal_bytes;
        const int64_t offset_bytes = corner_bytes + strip * rows * block_bytes;
        if (is_sparse_) {
            const Address indices = from + (block_strips * rows * block_bytes + offset_bytes / bytes_per_index_byte);
            cube::load_sparse(target, from + offset_bytes, indices, field(joined * fractals));
        } else {
            cube::load_fractals(target, from + offset_bytes, {field(joined * fractals)});
        }
    }
}

void Operand::load_l0_as_nz(Address to, Address corner, int64_t strip_rows, const Stored& part) const {
    const int64_t width = elements_per_block(type_);
    cube::BlockLoad load{.down = field(round_up(part.rows.count, row_unit_) / fractal_rows),
                         .across = field(round_up(part.columns.count, column_unit_) / width),
                         .from_strip_stride = field<int32_t>(strip_rows / fractal_rows)};
    if (!matrix_.rows_along_k) {
        load.to_strip_stride = field<int32_t>(load.down);
        cube::load_block(to, corner, load);
        return;
    }
    load.transposed_bits = bits_of(type_);
    load.to_strip_stride = field<int32_t>(ceil_div(part.columns.count, fractal_rows));
    if (load.across * width == load.to_strip_stride * fractal_rows) {
        cube::load_block(to, corner, load);
        return;
    }
    // Where M or N ends inside a square, its spare fractals land on the next strip, whose load then replaces them.
    load.down = field(row_unit_ / fractal_rows);
    for (int64_t strip = 0; strip < ceil_div(part.rows.count, width); ++strip) {
        if (strip > 0) {
            barrier(Pipe::Mte1);
        }
        cube::load_block(to + strip * load.to_strip_stride * fractal_bytes, corner + strip * width * block_bytes, load);
    }
}

void Operand::load_l0_transposed(Address to, Address corner, int64_t strip_rows, const Stored& part) const {
    const int64_t side = row_unit_;
    const int64_t per_square = side / fractal_rows;
    const int64_t k_squares = ceil_div(part.rows.count, side);
    const int64_t strips = ceil_div(part.columns.count, side);
    if (input_ == MatrixA) {
        for (int64_t strip = 0; strip < strips; ++strip) {
            cube::load_transposed(to + strip * per_square * k_squares * fractal_bytes,
                                  corner + strip * strip_rows * block_bytes,
                                  {bits_of(type_), field(k_squares), 1, 1, field<int32_t>(k_squares)});
        }
        return;
    }
    const int64_t fractals = ceil_div(part.columns.count, fractal_rows);
    for (int64_t square = 0; square < k_squares; ++square) {
        // Where N ends inside a square, its spare fractals land on the next row, whose load then replaces them.
        if (square > 0 && fractals % per_square != 0) {
            barrier(Pipe::Mte1);
        }
        cube::load_transposed(
            to + square * fractals * fractal_bytes, corner + square * side * block_bytes,
            {bits_of(type_), field(strips), field<int32_t>(strip_rows / side), field<int32_t>(per_square), 1});
    }
}

} // namespace davsim::mm
