// The softmaxes and their gradient, computed in float on a Tile of rows at a time.
//
// SoftMax subtracts each row's maximum, so that no exponential overflows, and divides the exponentials by their sum.
// SimpleSoftMax is given the maximum and the sum. The flash forms are the online softmax of FlashAttention, which sees
// a row in pieces. An update takes the larger of the earlier maximum and this piece's, and rescales the earlier sum by
// exp(earlier maximum - new maximum). V2 and V3 leave the division to the caller, and V3 also shifts the values by
// running means.
#include "ascendc/rows/softmax.h"

#include <numbers>

#include "common/base/names.h"
#include "runtime/api/rows/needs.h"

namespace davsim::ascendc::rowwise {
namespace {

using enum DataType;

constexpr const char* softmax_names[] = {"SoftMax",      "LogSoftMax",     "SimpleSoftMax",
                                         "SoftmaxFlash", "SoftmaxFlashV2", "SoftmaxFlashV3"};

Extent softmax_extent(const char* function, const Operand& src, const SoftmaxShape& shape) {
    Extent extent = {shape.info.srcM, shape.info.oriSrcK, shape.info.srcK, shape.rows_at_once};
    if (extent.pitch == 0 && src.view.shape == 0) {
        extent = {shape.tiling_rows, shape.tiling_columns, shape.tiling_columns, shape.rows_at_once};
    }
    // A tiling for another shape is worked out anew.
    if (shape.tiling_columns != extent.pitch) {
        extent.rows_at_once = 0;
    }
    return checked_extent(function, src, extent);
}

/// The first step of SoftmaxFlashV3: each eighth of a row moves by how far its mean is from the row's.
void shift_by_local_means(const Tile& tile, const Strided& x, uint32_t columns, double gain, Address row_mean) {
    constexpr uint32_t parts = 8;
    const Address local = tile.statistic(0);
    const Address shift = tile.statistic(1);
    const Lanes whole = Lanes::leading(repeat_floats, tile.rows());
    const Reducer block_sums = {Reduction::Sum, ReduceSpan::Block, F32};
    for (uint64_t repeat = 0; repeat < parts; ++repeat) {
        reduce(block_sums, whole, part(tile.folded(), F32, 0, repeat * block_floats).address,
               part(x, F32, 0, repeat * repeat_floats), parts);
    }
    vector_barrier();
    for (uint32_t column = parts * repeat_floats; column < columns; column += repeat_floats) {
        Steps(F32, whole).add(tile.folded(), part(x, F32, 0, column), tile.folded());
    }
    reduce(block_sums, whole, local, tile.folded());
    vector_barrier();

    const uint32_t width = columns / parts;
    tile.statistics().muls(local, local, 1.0 / width);
    tile.reduce_lanes(Reduction::Sum, row_mean, {local, {1, 1}}, 0xff);
    tile.statistics().muls(row_mean, row_mean, 1.0 / parts).sub(local, row_mean, local).muls(local, local, gain);
    for (uint64_t i = 0; i < parts; ++i) {
        const Strided eighth = part(x, F32, 0, i * width);
        tile.reduce_lanes(Reduction::Sum, shift, {local, {1, 1}}, uint64_t{1} << i);
        Steps(F32, Lanes::rows(width, tile.rows())).sub(eighth, eighth, along_rows(shift));
    }
}

void softmax_v3(const Tile& tile, const SoftmaxOperands& o, const AscendC::SoftMaxParams& params, bool is_update) {
    const Address max = tile.statistic(0), sum = tile.statistic(1), previous = tile.statistic(2);
    const Address own_mean = tile.statistic(3), mean = tile.statistic(4);
    const Address own_shift = tile.statistic(5), previous_shift = tile.statistic(6);
    const double gain = params.alpha / (1.0 - params.alpha);
    const Steps s = tile.statistics();
    const Strided x = tile.load(o.src, 0);
    shift_by_local_means(tile, x, params.srcK, gain, own_mean);
    tile.reduce(Reduction::Max, max, x);
    if (is_update) {
        tile.load_statistic(previous_shift, o.in_mean, Spacing::Blocks);
        tile.load_statistic(previous, o.in_max, Spacing::Blocks);
        s.muls(mean, previous_shift, params.loopCnt - 1.0)
            .add(mean, mean, own_mean)
            .muls(mean, mean, 1.0 / params.loopCnt);
        s.sub(own_shift, own_mean, mean).muls(own_shift, own_shift, gain).add(max, max, own_shift);
        s.sub(previous_shift, previous_shift, mean).muls(previous_shift, previous_shift, gain);
        s.add(previous, previous, previous_shift)
            .max(max, max, previous)
            .sub(previous, previous, max)
            .exp(previous, previous);
        s.sub(own_shift, max, own_shift);
        tile.store_statistic(o.exp_max, previous, Spacing::Blocks);
    }
    tile.elements().sub(x, x, along_rows(is_update ? own_shift : max)).exp(x, x);
    tile.reduce(Reduction::Sum, sum, x);
    if (is_update) {
        tile.load_statistic(own_shift, o.in_sum, Spacing::Blocks);
        s.run(VectorOp::MulAddDst, sum, previous, own_shift);
    }
    tile.store(o.dst, x);
    tile.store_statistic(o.mean, is_update ? mean : own_mean, Spacing::Blocks);
    tile.store_statistic(o.max, max, Spacing::Blocks);
    tile.store_statistic(o.sum, sum, Spacing::Blocks);
}

void simple_softmax_tile(const Tile& tile, const SoftmaxOperands& o) {
    const Strided x = tile.load(o.src, 0), y = tile.place(o.dst, 0);
    tile.apply(VectorOp::Sub, y, x, tile.read_statistic(o.in_max, 0, Spacing::Blocks));
    tile.map(VectorOp::Exp, y, y);
    tile.apply(VectorOp::Div, y, y, tile.read_statistic(o.in_sum, 0, Spacing::Blocks));
    tile.store(o.dst, y);
}

void softmax_tile(const Tile& tile, SoftmaxKind kind, const SoftmaxOperands& o, Spacing spacing, bool is_update) {
    // An update keeps to the tile's own statistics, since its results may replace its inputs.
    const Address max = is_update ? tile.statistic(0) : tile.place_statistic(o.max, 0, spacing);
    const Address sum = is_update ? tile.statistic(0) : tile.place_statistic(o.sum, 0, spacing);
    const Address carried = tile.statistic(1);
    const Steps s = tile.statistics();
    const Strided x = tile.load(o.src, 0), y = tile.place(o.dst, 0);

    tile.reduce(Reduction::Max, max, x);
    if (is_update) {
        tile.store_statistic(o.own_max, max, spacing);
        const Address earlier = tile.read_statistic(o.in_max, 1, spacing);
        s.max(max, max, earlier).sub(carried, earlier, max).exp(carried, carried);
    }
    tile.store_statistic(o.max, max, spacing);
    tile.apply(VectorOp::Sub, y, x, max);
    tile.map(VectorOp::Exp, y, y);
    tile.reduce(Reduction::Sum, sum, y);
    if (is_update) {
        const Address earlier = tile.folded().address;
        if (kind != SoftmaxKind::Flash) {
            tile.store_statistic(o.exp_max, carried, spacing);
        }
        s.mul(earlier, carried, tile.read_statistic(o.in_sum, 2, spacing)).add(sum, sum, earlier);
        if (kind == SoftmaxKind::Flash) {
            s.div(carried, earlier, sum);
            tile.store_statistic(o.exp_max, carried, spacing);
        }
    }
    tile.store_statistic(o.sum, sum, spacing);
    if (kind != SoftmaxKind::FlashV2) {
        tile.apply(VectorOp::Div, y, y, sum);
    }
    if (kind == SoftmaxKind::Log) {
        // The vendor's LogSoftMax is to base 10.
        tile.map(VectorOp::Ln, y, y);
        tile.map(VectorOp::Muls, y, y, std::numbers::log10e);
    }
    tile.store(o.dst, y);
}

} // namespace

void softmax(SoftmaxKind kind, const SoftmaxOperands& operands, Operand tmp, const SoftmaxShape& shape, bool is_update,
             const AscendC::SoftMaxParams* params) {
    const HighLevelCall call;
    const char* name = softmax_names[index_of(kind)];
    const Extent extent = softmax_extent(name, operands.src, shape);
    check_overlap(name, operands.src.type, covered_by(operands.dst, extent.rows * extent.pitch),
                  {covered_by(operands.src, extent.rows * extent.pitch)}, covered_by(tmp));
    const auto statistic = [&](const Operand& one) {
        return covered_by(one, one ? extent.rows * (shape.packed_statistics ? 1 : elements_per_block(one.type)) : 0);
    };
    check_results_apart(name, {covered_by(operands.dst, extent.rows * extent.pitch), statistic(operands.sum),
                               statistic(operands.max), statistic(operands.exp_max.only_if(is_update))});
    if (kind == SoftmaxKind::FlashV3) {
        if (params->srcK < 512 || params->srcK % 64 != 0 || params->splitMeanCnt != 8) {
            refuse(name, "takes a splitMeanCnt of 8, and rows of 512 elements or more in multiples of 64");
        }
        checked(Rule::SoftmaxV3Rows, extent.rows);
        for (Tile tile(scratch_in(name, tmp), extent, softmax_v3_needs); tile.next();) {
            softmax_v3(tile, operands, *params, is_update);
        }
        return;
    }
    if (kind == SoftmaxKind::Simple) {
        const Needs needs = simple_softmax_needs(operands.dst.type == F32, operands.in_max.type == F32);
        for (Tile tile(scratch_in(name, tmp), extent, needs, shape.is_nz); tile.next();) {
            simple_softmax_tile(tile, operands);
        }
        return;
    }
    Needs needs = softmax_needs(operands.dst.type == F32, is_update);
    needs.extra_bytes = shape.packed_statistics && is_update && operands.in_max.type == F16 ? packed_half_bytes : 0;
    for (Tile tile(scratch_in(name, tmp), extent, needs, shape.is_nz); tile.next();) {
        softmax_tile(tile, kind, operands, shape.packed_statistics ? Spacing::Packed : Spacing::Blocks, is_update);
    }
}

/// dx = (dy - sum(dy * y)) * y. The front form gives only the sum.
void softmax_grad(Operand dst, Operand grad, Operand src, Operand tmp, const SoftmaxShape& shape, bool is_front) {
    const HighLevelCall call;
    const char* name = is_front ? "SoftmaxGradFront" : "SoftmaxGrad";
    const Extent extent = softmax_extent(name, src, shape);
    const uint64_t elements = uint64_t{extent.rows} * extent.pitch;
    check_overlap(name, src.type, covered_by(dst, is_front ? extent.rows * elements_per_block(dst.type) : elements),
                  {covered_by(src, elements), covered_by(grad, elements)}, covered_by(tmp));
    for (Tile tile(scratch_in(name, tmp), extent, softmax_grad_needs(src.type == F32 && !shape.is_nz), shape.is_nz);
         tile.next();) {
        const Strided work = tile.plane(0), dy = tile.load(grad, 1), y = tile.load(src, 2);
        const Address dot = tile.statistic(0);
        tile.elements().mul(work, dy, y);
        tile.reduce(Reduction::Sum, dot, work);
        if (is_front) {
            tile.store_statistic(dst, dot, Spacing::Blocks);
        } else {
            const Strided dx = tile.place(dst, 0);
            tile.elements().sub(work, dy, along_rows(dot)).mul(dx, work, y);
            tile.store(dst, dx);
        }
    }
}

/// Fills each row whose maximum has the bits `from_bits` with `to_bits`. True if there was such a row.
bool adjust_softmax(Operand result, Operand max, uint32_t from_bits, uint64_t to_bits,
                    const AscendC::SoftMaxShapeInfo& info, bool is_nz, bool packed_max) {
    const HighLevelCall call;
    const Extent extent = checked_extent("AdjustSoftMaxRes", result, {info.srcM, info.oriSrcK, info.srcK});
    const uint64_t max_step = packed_max ? 1 : elements_per_block(max.type);
    const uint32_t width = is_nz ? fractal_side : extent.pitch;
    const uint64_t wanted = max.type == F16 ? from_bits & 0xffff : from_bits;
    bool adjusted = false;
    wait_for_vector();
    for (uint64_t row = 0; row < extent.rows; ++row) {
        if (load(element_at(max.address(), max.type, row * max_step), element_size(max.type)) == wanted) {
            const Address first = element_at(result.address(), result.type, row * width);
            const Strided strips = matrix(first, result.type, is_nz ? extent.rows * width : width);
            elementwise({VectorOp::Duplicate, result.type}, Lanes::rows(width, extent.pitch / width), strips, {}, {},
                        to_bits);
            adjusted = true;
        }
    }
    vector_barrier();
    return adjusted;
}

} // namespace davsim::ascendc::rowwise
