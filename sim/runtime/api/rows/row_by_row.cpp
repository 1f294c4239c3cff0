// LayerNorm and RmsNorm, by the methods of the vendor's library.
//
// For rows of k elements, LayerNorm sums x / k, and then (x - mean)^2 / k. It spreads both sums over their rows, so the
// epsilon, the root and the division run on every element.
//
// RmsNorm sums each row's squares by a tree, and takes exp(-ln(mean + epsilon) / 2) as the row's factor. The scalar
// unit then fetches each factor, and issues a multiplication with it.
#include "runtime/api/rows/row_by_row.h"

#include "davsim/intrinsics/scalar_in_ub.h"
#include "davsim/intrinsics/select.h"

namespace davsim::ascendc::rowwise {
namespace {

using enum DataType;

/// Floats for the rows that are worked on at once.
Strided take_plane(Scratch& scratch, const Extent& extent) {
    return matrix(scratch.take(sizeof(float) * extent.rows_at_once * extent.pitch), F32, extent.pitch);
}

/// Each row of `work` gives its sum to `sums`, and is then filled with it.
void sum_and_spread(const Strided& work, Address sums, uint64_t rows, const Extent& extent) {
    const uint64_t whole_repeats = extent.columns / repeat_floats, tail = extent.columns % repeat_floats;
    for (uint64_t row = 0; row < rows && whole_repeats > 1; ++row) {
        const Strided rest = matrix(part(work, F32, row, repeat_floats).address, F32, repeat_floats);
        accumulate_rows(VectorOp::Add, F32, part(work, F32, row).address, rest, whole_repeats - 1, repeat_floats);
    }
    if (whole_repeats > 0 && tail > 0) {
        combine(VectorOp::Add, F32, work, work, part(work, F32, 0, extent.columns - tail), rows, tail,
                Walking::ByStrip);
    }
    reduce_repeats(Reduction::Sum, F32, Lanes::leading(extent.columns, rows), sums, work);
    for (uint64_t row = 0; row < rows; ++row) {
        // On the chip the sum goes through the compare register, and a Select writes it.
        const Address sum = element_at(sums, F32, row);
        load_compare_register(ub(sum.value / block_bytes * block_bytes));
        vector_barrier();
        elementwise_with_scalar_at({VectorOp::Duplicate, F32}, extent.pitch, part(work, F32, row).address, {}, sum);
        vector_barrier();
    }
}

} // namespace

void layer_norm(const NormOperands& o, Scratch scratch, const NormPlan& plan, float epsilon) {
    const Extent& extent = plan.extent;
    const bool is_half = o.src.type != F32;
    const Needs needs = layer_norm_needs(extent.rows, element_size(o.src.type), plan.reuses_source);
    scratch.require(extent.rows_at_once * needs.row_bytes(extent.pitch) + needs.extra_bytes);
    const Strided work = take_plane(scratch, extent), spare = take_plane(scratch, extent),
                  wide = is_half ? take_plane(scratch, extent) : Strided();
    const Address means = is_half ? scratch.take(extent.rows * sizeof(float)) : o.mean.address();
    const Address variances = is_half ? scratch.take(extent.rows * sizeof(float)) : o.variance.address();

    for (const Chunk rows : Chunks(extent.rows, extent.rows_at_once)) {
        const Strided src = rows_from(o.src, rows.first, extent.pitch),
                      dst = rows_from(o.dst, rows.first, extent.pitch);
        const Strided x = is_half ? wide : src, y = is_half ? wide : dst;
        const Steps all(F32, Lanes::rows(extent.pitch, rows.count));
        all.cast_from(o.src.type, x, src).muls(work, x, plan.share);
        sum_and_spread(work, element_at(means, F32, rows.first), rows.count, extent);
        all.sub(y, x, work).mul(work, y, y).muls(work, work, plan.share);
        sum_and_spread(work, element_at(variances, F32, rows.first), rows.count, extent);
        all.adds(work, work, epsilon).sqrt(work, work).fill(spare, 1).div(work, spare, work).mul(y, y, work);
        combine(VectorOp::Mul, F32, y, y, weights_of(o.gamma, extent.pitch, work.address), rows.count, extent.pitch,
                Walking::ByRow);
        combine(VectorOp::Add, F32, y, y, weights_of(o.beta, extent.pitch, work.address), rows.count, extent.pitch,
                Walking::ByRow);
        all.cast_to(o.dst.type, dst, y);
    }
    Steps(F32, extent.rows)
        .cast_to(o.mean.type, o.mean.address(), means)
        .cast_to(o.variance.type, o.variance.address(), variances);
}

void rms_norm(const NormOperands& o, Scratch scratch, const NormPlan& plan, float epsilon) {
    const Extent& extent = plan.extent;
    const bool is_half = o.src.type != F32;
    scratch.require(rms_norm_bytes(extent.rows_at_once, extent.pitch, element_size(o.src.type)));
    const Strided squares = take_plane(scratch, extent), wide = is_half ? take_plane(scratch, extent) : Strided();
    const Address factors = scratch.take(extent.rows_at_once * sizeof(float));

    for (const Chunk rows : Chunks(extent.rows, extent.rows_at_once)) {
        const Strided src = rows_from(o.src, rows.first, extent.pitch),
                      dst = rows_from(o.dst, rows.first, extent.pitch);
        const Strided x = is_half ? wide : src, y = is_half ? wide : dst;
        const Steps all(F32, Lanes::rows(extent.pitch, rows.count));
        all.cast_from(o.src.type, x, src).mul(squares, x, x);
        for (uint64_t row = 0; row < rows.count; ++row) {
            const Address line = part(squares, F32, row).address;
            reduce_row(Reduction::Sum, F32, element_at(factors, F32, row), line, extent.columns, line);
        }
        vector_barrier();
        Steps(F32, rows.count)
            .muls(factors, factors, plan.share)
            .adds(factors, factors, epsilon)
            .ln(factors, factors)
            .muls(factors, factors, -0.5)
            .exp(factors, factors);
        wait_for_vector();
        for (uint64_t row = 0; row < rows.count; ++row) {
            with_fetched_scalar({VectorOp::Muls, F32}, extent.pitch, part(y, F32, row).address,
                                part(x, F32, row).address, element_at(factors, F32, row));
        }
        vector_barrier();
        combine(VectorOp::Mul, F32, y, y, weights_of(o.gamma, extent.pitch, squares.address), rows.count, extent.pitch,
                Walking::Shorter);
        all.cast_to(o.dst.type, dst, y);
    }
}

} // namespace davsim::ascendc::rowwise
