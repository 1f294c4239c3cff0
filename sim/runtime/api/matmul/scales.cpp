// In L1, each 16 rows of A or columns of B have a run of blocks along K. That is Nz of a matrix whose rows run along K
// and whose elements are pairs of scales, so the copies of 16-bit elements make it.
#include "runtime/api/matmul/scales.h"

#include <algorithm>

#include "common/base/units.h"
#include "davsim/intrinsics/fractal.h"

namespace davsim::mm {
namespace {

constexpr int64_t pair_bytes = 2;

uint32_t pairs_in(int64_t depth) { return ceil_div<int64_t>(depth, cube::scale_block_depth); }
uint32_t runs_in(int64_t outer) { return ceil_div(outer, fractal_rows); }

/// `mxTypePara` has a byte each for A along K, B along K, A along M and B along N.
int64_t factor(const TCubeTiling& tiling, unsigned byte) {
    return std::max(1U, static_cast<uint32_t>(tiling.mxTypePara) >> (8 * byte) & 0x7FU);
}

} // namespace

Scales::Scales(const Problem& problem, Input input, const Operand& operand, int64_t l1_start)
    : matrix_(problem.mx_scales.at(input)), is_absent_(!problem.has_mx_scales()), l1_start_(l1_start),
      total_outer_(input == MatrixA ? problem.tiling().singleCoreM : problem.tiling().singleCoreN),
      total_k_(problem.tiling().singleCoreK) {
    const Block whole = operand.whole_block();
    block_outer_ = std::min(total_outer_, whole.outer.count * factor(problem.tiling(), input + 2));
    block_k_ = std::min(total_k_, whole.k.count * factor(problem.tiling(), input));
    slots_ = block_outer_ == total_outer_ && block_k_ == total_k_ ? 1 : operand.slots();
}

int64_t Scales::slot_bytes() const { return int64_t{runs_in(block_outer_)} * pairs_in(block_k_) * block_bytes; }

Block Scales::block_of(const Range& outer, const Range& k) const {
    if (lives_in_l1()) {
        return {{0, total_outer_}, {0, total_k_}};
    }
    return {enclosing(outer, block_outer_, total_outer_), enclosing(k, block_k_, total_k_)};
}

Address Scales::slot_of(const Block& /*block*/, uint64_t& turn) const {
    return {l1_start_ + turn++ % slots_ * slot_bytes(), Memory::L1};
}

void Scales::load_l1(Address to, const Block& block) const {
    const int64_t first_pair = pairs_in(block.k.first);
    const uint32_t run_bytes = pairs_in(block.k.count) * block_bytes;
    if (matrix_.is_nz) {
        copy(to, matrix_.at + (runs_in(block.outer.first) * matrix_.pitch + first_pair) * block_bytes,
             Bursts{runs_in(block.outer.count), run_bytes, run_bytes,
                    static_cast<uint64_t>(matrix_.pitch * block_bytes)});
        return;
    }
    const NdToNz layout{.rows = pairs_in(block.k.count),
                        .row_bytes = static_cast<uint32_t>(block.outer.count * pair_bytes),
                        .nd_row_stride_bytes = static_cast<uint64_t>(matrix_.pitch * pair_bytes),
                        .nz_strip_stride_bytes = run_bytes};
    if (matrix_.rows_along_k) {
        copy_nd_to_nz(to, matrix_.at + (first_pair * matrix_.pitch + block.outer.first) * pair_bytes, layout);
    } else {
        copy_dn_to_nz(to, matrix_.at + (block.outer.first * matrix_.pitch + first_pair) * pair_bytes, layout,
                      pair_bytes);
    }
}

void Scales::load_l0(Address operand, Address from, const Block& block, const Range& outer, const Range& k) const {
    const uint32_t pitch = pairs_in(block.k.count);
    const int64_t first = int64_t{runs_in(outer.first - block.outer.first)} * pitch + pairs_in(k.first - block.k.first);
    const uint32_t run_bytes = pairs_in(k.count) * block_bytes;
    cube::load_scales(operand, from + first * block_bytes,
                      {runs_in(outer.count), run_bytes, run_bytes, pitch * block_bytes});
}

} // namespace davsim::mm
