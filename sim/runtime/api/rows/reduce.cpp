// Sum, Mean, and the reductions of a matrix along one axis.
//
// Element-wise instructions are faster than the reducing ones, so they do most of the work. The pattern AR, which
// reduces each row, first folds the row onto itself until one repeat is left. The pattern RA, which reduces each
// column, folds the upper half of the rows onto the lower until one row is left. Sum and Mean reduce each row by a
// tree.
#include "ascendc/rows/reduce.h"

#include "common/base/names.h"
#include "davsim/architecture.h"
#include "davsim/intrinsics/lane_map.h"
#include "davsim/intrinsics/select.h"
#include "runtime/api/rows/needs.h"
#include "runtime/api/vector/state.h"

namespace davsim::ascendc::rowwise {
namespace {

using enum DataType;

struct FoldInfo {
    const char* name;
    VectorOp pairwise;
    Reduction within_repeat; ///< The chip has none for a product
};

constexpr FoldInfo folds[] = {
    {"ReduceSum", VectorOp::Add, Reduction::Sum},  {"ReduceMean", VectorOp::Add, Reduction::Sum},
    {"ReduceMax", VectorOp::Max, Reduction::Max},  {"ReduceMin", VectorOp::Min, Reduction::Min},
    {"ReduceProd", VectorOp::Mul, Reduction::Sum}, {"ReduceAny", VectorOp::Max, Reduction::Max},
    {"ReduceAll", VectorOp::Min, Reduction::Min},
};

/// Where to fold rows: in the source if it may be reused, and otherwise in scratch, which must hold them all.
Strided room_for(const Strided& src, DataType type, uint64_t rows, uint64_t columns, Scratch scratch,
                 bool reuses_source) {
    return reuses_source ? src : matrix(scratch.take(rows * columns * element_size(type)), type, columns);
}

void reduce_along_rows(const FoldInfo& fold, DataType type, Address dst, const Strided& src, const Extent& extent,
                       const Scratch& scratch, bool reuses_source) {
    const bool is_sum = fold.pairwise == VectorOp::Add;
    uint64_t width = folded_columns(extent.columns, element_size(type), is_sum);
    if (width == 0) {
        return reduce_repeats(fold.within_repeat, type, Lanes::leading(extent.columns, extent.rows), dst, src);
    }
    Strided work = room_for(src, type, extent.rows, width, scratch, reuses_source);
    Steps(type, Lanes::rows(width, extent.rows)).cast_from(type, work, src);
    const Walking walking = is_sum                              ? Walking::Shorter
                            : src.strides.repeat > most_repeats ? Walking::ByRow
                                                                : Walking::ByStrip;
    for (const Chunk rest : Chunks(extent.columns - width, width)) {
        combine(fold.pairwise, type, work, work, part(src, type, 0, width + rest.first), extent.rows, rest.count,
                walking);
    }
    for (; width > lanes_of(type); width /= 2) {
        reduce({Reduction::Sum, ReduceSpan::Pair, type}, Lanes::rows(width, extent.rows), work.address, work);
        vector_barrier();
        work = matrix(work.address, type, width / 2);
    }
    if (type == F32) {
        reduce_by_blocks(fold.within_repeat, dst, work, extent.rows, work.address);
    } else {
        reduce_repeats(fold.within_repeat, type, Lanes::leading(width, extent.rows), dst, work);
    }
}

void reduce_down_columns(VectorOp op, DataType type, Address dst, Strided rows, const Extent& extent,
                         const Scratch& scratch, bool reuses_source) {
    const Strided work = room_for(rows, type, lower_half(extent.rows), extent.pitch, scratch, reuses_source);
    for (uint64_t left = extent.rows; left > 1; left = lower_half(left), rows = work) {
        const uint64_t kept = lower_half(left), paired = left - kept;
        Steps(type, paired * extent.pitch).run(op, work.address, rows.address, part(rows, type, kept).address);
        if (paired < kept) {
            Steps(type, (kept - paired) * extent.pitch)
                .cast_from(type, part(work, type, paired).address, part(rows, type, paired).address);
        }
    }
    Steps(type, extent.columns).cast_from(type, dst, rows.address);
}

/// Multiplies each row down to a repeat, and then even lanes by odd ones until one is left.
void multiply_rows(Address dst, const Strided& src, uint64_t rows, uint64_t columns, Scratch scratch) {
    const uint64_t rows_at_once = scratch.fit(rows, product_row_bytes);
    const Strided folded = matrix(scratch.take(rows_at_once * repeat_bytes), F32, repeat_floats);
    const Address even = scratch.take(rows_at_once * repeat_bytes / 2);
    const Address odd = scratch.take(rows_at_once * repeat_bytes / 2);
    for (const Chunk chunk : Chunks(rows, rows_at_once)) {
        Steps(F32, chunk.count * repeat_floats).fill(folded.address, 1);
        for (const Chunk strip : Chunks(columns, repeat_floats)) {
            Steps(F32, Lanes::leading(strip.count, chunk.count))
                .mul(folded, part(src, F32, chunk.first, strip.first), folded);
        }
        for (uint64_t width = repeat_floats; width > 1; width /= 2) {
            gather_mask(F32, Keep::Even, chunk.count * width, 1, even, folded.address);
            gather_mask(F32, Keep::Odd, chunk.count * width, 1, odd, folded.address);
            vector_barrier();
            Steps(F32, chunk.count * width / 2).mul(folded.address, even, odd);
        }
        // The results may start inside a block, where only a reduction can write. So each fills a block, and the
        // maximum of one lane of it is taken.
        spread(F32, even, folded.address, chunk.count); // It may run on into `odd`
        reduce_repeats(Reduction::Max, F32, Lanes::leading(1, chunk.count), element_at(dst, F32, chunk.first),
                       {even, {1, 1}});
    }
}

/// The chip computes on bytes only as halves.
void reduce_bytes(const FoldInfo& fold, bool along_rows, const Operand& dst, const Operand& src, const Extent& extent,
                  Scratch scratch) {
    const uint64_t results = along_rows ? extent.rows : extent.columns;
    const Address total = scratch.take(results * 2);
    const uint64_t rows_at_once = scratch.fit(extent.rows, extent.pitch * uint64_t{2});
    const Strided halves = matrix(scratch.take(rows_at_once * extent.pitch * 2), F16, extent.pitch);
    if (!along_rows) {
        Steps(F16, results).cast_from(src.type, total, src.address());
    }
    for (const Chunk chunk : Chunks(extent.rows, rows_at_once)) {
        Steps(F16, chunk.count * extent.pitch)
            .cast_from(src.type, halves.address, element_at(src.address(), src.type, chunk.first * extent.pitch));
        if (along_rows) {
            reduce_along_rows(fold, F16, element_at(total, F16, chunk.first), halves,
                              {static_cast<uint32_t>(chunk.count), extent.columns, extent.pitch}, scratch, true);
        } else {
            accumulate_rows(fold.pairwise, F16, total, halves, chunk.count, extent.columns);
        }
    }
    Steps(F16, results).cast_to(dst.type, dst.address(), total);
}

/// Gives the number of elements in the last level of a row's tree.
uint64_t sum_rows(const char* name, const Operand& dst, const Operand& src, const Operand& tmp, const Extent& extent) {
    const Address work = scratch_in(name, tmp).take(tree_bytes(extent.columns, element_size(src.type)));
    uint64_t last_count = 0;
    for (uint64_t row = 0; row < extent.rows; ++row) {
        last_count = reduce_row(Reduction::Sum, src.type, element_at(dst.address(), dst.type, row),
                                element_at(src.address(), src.type, row * extent.pitch), extent.columns, work);
    }
    vector_barrier();
    return last_count;
}

void check_reduction_overlap(const char* function, const Operand& dst, uint64_t results, const Operand& src,
                             const Extent& extent, const Operand& tmp) {
    check_overlap(function, src.type, covered_by(dst, results), {covered_by(src, uint64_t{extent.rows} * extent.pitch)},
                  covered_by(tmp, 1));
}

/// After rows of several repeats, the vendor's library goes back from counter mode to normal mode without resetting the
/// mask. Its last count stays in the register, where the kernel's next call may read it as a mask.
void leave_count_as_mask(const Operand& src, const Extent& extent, uint64_t count) {
    if (extent.columns > lanes_of(src.type)) {
        auto& state = core_state<VectorState>();
        state.mask_low = count;
        state.mask_high = 0;
    }
}

} // namespace

void sum(Operand dst, Operand src, Operand tmp, const Extent& extent) {
    const HighLevelCall call;
    const Extent checked = checked_extent("Sum", src, extent);
    check_reduction_overlap("Sum", dst, checked.rows, src, checked, tmp);
    leave_count_as_mask(src, checked, sum_rows("Sum", dst, src, tmp, checked));
}

void mean(Operand dst, Operand src, Operand tmp, const Extent& extent, DataType accumulator) {
    const HighLevelCall call;
    const Extent checked = checked_extent("Mean", src, extent);
    check_reduction_overlap("Mean", dst, checked.rows, src, checked, tmp);
    const double share = 1.0 / checked.columns;
    leave_count_as_mask(src, checked, checked.rows);
    if (accumulator != F32 || src.type == F32) {
        sum_rows("Mean", dst, src, tmp, checked);
        Steps(dst.type, checked.rows).muls(dst.address(), dst.address(), share);
        return;
    }
    for (Tile tile(scratch_in("Mean", tmp), checked, wide_mean_needs); tile.next();) {
        const Address total = tile.statistic(0);
        tile.reduce(Reduction::Sum, total, tile.load(src, 0));
        tile.statistics().muls(total, total, share);
        tile.store_statistic(dst, total, Spacing::Packed);
    }
}

void reduce_axis(Fold fold, AscendC::ReducePattern pattern, Operand dst, Operand src, Operand tmp,
                 const uint32_t* shape, bool is_padded, bool reuses_source) {
    const HighLevelCall call(SetupCost::Pattern);
    const FoldInfo& info = folds[index_of(fold)];
    const bool is_logical = fold == Fold::ReduceAny || fold == Fold::ReduceAll;
    const bool takes_half = fold == Fold::ReduceMax || fold == Fold::ReduceMin;
    const bool is_on_a2 = src.type == F32 || (is_logical && src.type == U8) || (takes_half && src.type == F16);
    if (!is_on_a2 && !chip_has(Feature::RegisterVectors)) {
        refuse(info.name,
               std::string("with a pattern takes ") +
                   (is_logical   ? "uint8_t or "
                    : takes_half ? "half or "
                                 : "") +
                   "float on Atlas A2",
               "Cast the tensor first");
    }
    if (shape[0] == 0 || shape[1] == 0) {
        return;
    }
    const auto pitch =
        static_cast<uint32_t>(is_padded ? round_up<uint64_t>(shape[1], elements_per_block(src.type)) : shape[1]);
    const bool along_rows = pattern == AscendC::ReducePattern::AR;
    if (!is_on_a2) {
        const LaneOp op = !takes_half ? LaneOp::Add : fold == Fold::ReduceMax ? LaneOp::Max : LaneOp::Min;
        fold_axis({shape[0], shape[1], pitch, op, src.type, along_rows, false}, dst.address(), src.address());
        vector_barrier();
        return;
    }
    const Extent extent = checked_extent(info.name, src, {shape[0], shape[1], pitch});
    check_reduction_overlap(info.name, dst, shape[along_rows ? 0 : 1], src, extent, reuses_source ? Operand() : tmp);
    for (uint64_t row = 0; is_logical && row < extent.rows; ++row) {
        check_domain(info.name, src.type,
                     {element_at(src.address(), src.type, row * pitch).value,
                      uint64_t{extent.columns} * element_size(src.type)});
    }
    const Strided rows = matrix(src.address(), src.type, pitch);
    if (src.type == U8) {
        reduce_bytes(info, along_rows, dst, src, extent, scratch_in(info.name, tmp));
    } else if (!along_rows) {
        reduce_down_columns(info.pairwise, src.type, dst.address(), rows, extent, scratch_in(info.name, tmp),
                            reuses_source);
    } else if (fold == Fold::ReduceProd) {
        multiply_rows(dst.address(), rows, extent.rows, extent.columns, scratch_in(info.name, tmp));
    } else {
        reduce_along_rows(info, src.type, dst.address(), rows, extent, scratch_in(info.name, tmp), reuses_source);
    }
    if (fold == Fold::ReduceMean) {
        Steps(F32, shape[along_rows ? 0 : 1]).muls(dst.address(), dst.address(), 1.0 / shape[along_rows ? 1 : 0]);
    }
}

void reduce_xor_sum(Operand dst, Operand a, Operand b, Operand tmp, uint32_t count) {
    const HighLevelCall call;
    check_overlap("ReduceXorSum", I16, covered_by(dst, 1), {covered_by(a, count), covered_by(b, count)},
                  covered_by(tmp));
    Scratch scratch = scratch_in("ReduceXorSum", tmp);
    const Address either = scratch.take(count * sizeof(int16_t));
    const Address wide = scratch.take(count * sizeof(float));
    Steps(I16, count)
        .run(VectorOp::Or, either, a.address(), b.address())
        .run(VectorOp::And, wide, a.address(), b.address())
        .sub(either, either, wide)
        .cast_to(F32, wide, either);
    reduce({Reduction::Sum, ReduceSpan::All, F32}, count, either, wide);
    vector_barrier();
    Steps(F32, 1).cast_to(I16, dst.address(), either);
}

} // namespace davsim::ascendc::rowwise
