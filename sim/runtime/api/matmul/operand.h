// The way of A or B from global memory through L1 to L0, and the room that the tiling gives it there.
#pragma once

#include "runtime/api/matmul/problem.h"

namespace davsim::mm {

/// What one load brings into L1: a base block, or with multi-block loads a step's worth of them.
struct Block {
    Range outer;
    Range k;

    bool operator==(const Block&) const = default;
};

/// The piece of `size` that `range` starts in, cut off at `total`.
Range enclosing(const Range& range, int64_t size, int64_t total);

class Operand {
public:
    /// Its slots in L1 start at `l1_start`.
    Operand(const Problem& problem, Input input, int64_t l1_start = 0);

    const Matrix& matrix() const { return matrix_; }
    bool lives_in_l1() const { return matrix_.at.memory == Memory::L1; }
    int64_t slot_bytes() const { return slot_bytes_; }
    int64_t l1_bytes() const { return lives_in_l1() ? 0 : slots_ * slot_bytes_; }
    /// A base block in L0, with what a transposing load writes beyond it.
    int64_t l0_bytes() const;

    /// The size of every block that is not at an edge.
    Block whole_block() const { return {{0, block_outer_}, {0, block_k_}}; }
    int64_t slots() const { return slots_; }
    Block block_of(const Range& outer, const Range& k) const;
    /// Where in L1 a block goes. Blocks that are used again keep a slot each, as far as the depth allows. The others
    /// take turns, which `turn` counts.
    Address slot_of(const Block& block, uint64_t& turn) const;

    void load_l1(Address to, const Block& block) const;
    void load_l0(Address to, Address from, const Block& block, const Range& outer, const Range& k) const;

private:
    /// Along the rows and the columns of the matrix as it is stored.
    struct Stored {
        Range rows;
        Range columns;
    };

    Stored stored(const Range& outer, const Range& k) const;
    int64_t strip_rows(const Block& block) const;
    void load_l0_as_nz(Address to, Address corner, int64_t strip_rows, const Stored& part) const;
    void load_l0_transposed(Address to, Address corner, int64_t strip_rows, const Stored& part) const;

    const Problem& problem_;
    const Input input_;
    const Matrix& matrix_;
    const DataType type_;
    const bool is_sparse_;
    /// The multiples in which L0 is loaded.
    const int64_t row_unit_;
    const int64_t column_unit_;
    const int64_t l1_start_;
    int64_t base_outer_;
    int64_t total_outer_;
    int64_t step_outer_;
    int64_t block_outer_;
    int64_t block_k_;
    int64_t slots_;
    int64_t slot_bytes_;
};

} // namespace davsim::mm
