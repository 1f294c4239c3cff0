// The way of an operand's MX scales from global memory through L1 to their buffer beside L0.
#pragma once

#include "runtime/api/matmul/operand.h"

namespace davsim::mm {

/// It has the members of Operand that the engine loads by. One load brings the scales of as many of the operand's
/// blocks as `mxTypePara` says.
class Scales {
public:
    Scales(const Problem& problem, Input input, const Operand& operand, int64_t l1_start = 0);

    const Matrix& matrix() const { return matrix_; }
    bool lives_in_l1() const { return matrix_.at.memory == Memory::L1; }
    int64_t slot_bytes() const;
    int64_t l1_bytes() const { return is_absent_ || lives_in_l1() ? 0 : slots_ * slot_bytes(); }

    Block block_of(const Range& outer, const Range& k) const;
    Address slot_of(const Block& block, uint64_t& turn) const;

    void load_l1(Address to, const Block& block) const;
    void load_l0(Address operand, Address from, const Block& block, const Range& outer, const Range& k) const;

private:
    const Matrix& matrix_;
    const bool is_absent_;
    const int64_t l1_start_;
    const int64_t total_outer_;
    const int64_t total_k_;
    int64_t block_outer_;
    int64_t block_k_;
    int64_t slots_;
};

} // namespace davsim::mm
