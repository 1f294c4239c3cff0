// IterateBatch and IterateNBatch: many products of one shape. The matrices of a tensor either follow each other or, in
// the layouts BSNGD and SBNGD, lie side by side in the same rows. A Walk gives each matrix's offset in either case, and
// the products then go through the Engine one by one. If one operand has fewer matrices than the other, each of them
// serves several products in a row.
#include <algorithm>

#include "common/base/units.h"
#include "runtime/api/matmul/limits.h"
#include "runtime/api/matmul/object.h"

namespace davsim::mm {
namespace {

/// A tensor's axes as the tiling gives them. One matrix is S x D.
struct Axes {
    int64_t b = 0;
    int64_t s = 0;
    int64_t heads = 0; ///< N x G
    int64_t d = 0;
};

/// Where the matrices of a batch are, in elements.
struct Walk {
    int64_t pitch = 0;
    int64_t stride = 0;
    int64_t side_by_side = 1; ///< How many matrices share the same rows
    int64_t outer_stride = 0;

    int64_t offset(int64_t index) const { return index % side_by_side * stride + index / side_by_side * outer_stride; }
};

Walk walk_of(LayoutMode layout, const Axes& axes, int64_t pitch, int64_t matrix_elements) {
    if (layout != LayoutMode::BSNGD && layout != LayoutMode::SBNGD) {
        return {.pitch = pitch, .outer_stride = matrix_elements};
    }
    const int64_t side_by_side = axes.heads * (layout == LayoutMode::SBNGD ? axes.b : 1);
    if (side_by_side <= 0 || axes.d <= 0) {
        stop_with(Fault::Uninitialized, "The Matmul's tiling does not give the axes of its BSNGD or SBNGD layout",
                  "Call SetALayout, SetBLayout and SetCLayout before GetTiling");
    }
    return {side_by_side * axes.d, axes.d, side_by_side, axes.s * side_by_side * axes.d};
}

Walk walk_of_operand(const Problem& problem, Input input, int64_t given_stride) {
    const TCubeTiling& t = problem.tiling();
    const bool is_a = input == MatrixA;
    const Matrix& matrix = is_a ? problem.a : problem.b;
    const int64_t outer = is_a ? t.singleCoreM : t.singleCoreN;
    int64_t rows = matrix.rows_along_k ? t.singleCoreK : outer;
    int64_t columns = matrix.rows_along_k ? outer : t.singleCoreK;
    if (matrix.is_nz) {
        rows = round_up(rows, fractal_rows);
        columns = round_up(columns, elements_per_block(problem.type()));
    }
    const Axes axes =
        is_a ? Axes{t.ALayoutInfoB, t.ALayoutInfoS, int64_t{t.ALayoutInfoN} * t.ALayoutInfoG, t.ALayoutInfoD}
             : Axes{t.BLayoutInfoB, t.BLayoutInfoS, int64_t{t.BLayoutInfoN} * t.BLayoutInfoG, t.BLayoutInfoD};
    return walk_of((is_a ? problem.spec().a : problem.spec().b).layout, axes, matrix.is_nz ? rows : columns,
                   given_stride != 0 ? given_stride : rows * columns);
}

int64_t packed_elements(const Problem& problem) {
    const Footprint all = footprint_of(problem, whole_of(problem), {.packed = true});
    return all.runs * all.stride_bytes / bytes_of(problem.spec().c.type, 1);
}

/// How many products are summed into each matrix of C: all along G, if C does not have that axis.
int64_t products_per_result(const Problem& problem) {
    const TCubeTiling& tiling = problem.tiling();
    const bool has_groups =
        problem.spec().c.layout != LayoutMode::NORMAL && problem.spec().c.layout != LayoutMode::NONE;
    return has_groups && tiling.CLayoutInfoG == 1 ? std::max({1, tiling.ALayoutInfoG, tiling.BLayoutInfoG}) : 1;
}

/// The job of a batch call. Each of its rounds computes one batch.
class BatchRun {
public:
    BatchRun(const Problem& problem, const Batches& batches, const Output& output, bool is_packed)
        : problem_(problem), batches_(batches), output_(output), tiles_(tiles_of(problem, false)),
          count_(std::max(batches.a, batches.b)), summed_(products_per_result(problem)),
          a_(walk_of_operand(problem, MatrixA, batches.a_stride)),
          b_(walk_of_operand(problem, MatrixB, batches.b_stride)) {
        const TCubeTiling& t = problem.tiling();
        c_ = walk_of(is_packed ? LayoutMode::NORMAL : problem.spec().c.layout,
                     {t.CLayoutInfoB, t.CLayoutInfoS1, int64_t{t.CLayoutInfoN} * t.CLayoutInfoG, t.CLayoutInfoS2},
                     pitch_of_c(problem, t.singleCoreM, t.singleCoreN), packed_elements(problem));
        if (batches.a == 0 || batches.b == 0 || count_ % batches.a != 0 || count_ % batches.b != 0 ||
            count_ % summed_ != 0) {
            unsupported(
                "A batch in which neither of batchA and batchB divides the other, or that ends inside a group,");
        }
        if (batches.partial_sum || problem.has_mx_scales()) {
            unsupported("IterateBatch with enPartialSum or MX scales");
        }
    }

    int64_t round_bytes() const {
        return bytes_of(problem_.spec().c.type, count_ / summed_ * packed_elements(problem_));
    }
    Address start_of(size_t round) const { return result(static_cast<int64_t>(round) * count_ / summed_).at; }
    void write_to(Address start) { output_.at = start; }

    void operator()(Engine& engine, size_t round) const {
        const int64_t first = static_cast<int64_t>(round) * count_;
        for (int64_t index = first; index < first + count_; index += summed_) {
            for (const Tile& tile : tiles_) {
                for (int64_t term = 0; term < summed_; ++term) {
                    engine.multiply(product(index + term), tile, {.adds = term > 0, .is_final = summed_ == 1});
                }
                engine.deliver(problem_, result(index / summed_));
            }
        }
    }

private:
    Problem product(int64_t index) const {
        Problem one = problem_;
        one.a.at = one.a.at + bytes_of(one.type(), a_.offset(index * batches_.a / count_));
        one.b.at = one.b.at + bytes_of(one.type(), b_.offset(index * batches_.b / count_));
        one.a.pitch = a_.pitch;
        one.b.pitch = b_.pitch;
        if (one.bias && one.config().isBiasBatch) {
            one.bias = *one.bias + bytes_of(one.spec().bias.type, index / summed_ * one.tiling().singleCoreN);
        }
        return one;
    }

    Output result(int64_t index) const {
        return {output_.at + bytes_of(problem_.spec().c.type, c_.offset(index)), c_.pitch, false, output_.atomic};
    }

    Problem problem_;
    Batches batches_;
    Output output_;
    std::vector<Tile> tiles_;
    int64_t count_;
    int64_t summed_;
    Walk a_;
    Walk b_;
    Walk c_;
};

} // namespace
} // namespace davsim::mm

namespace davsim::cube {

void matmul_iterate_batch(mm::Settings& settings, const mm::Delivery& delivery, const mm::Batches& batches) {
    const LibraryCall call;
    mm::Object& object = mm::Object::of(settings);
    if (object.is_idle()) {
        return;
    }
    object.begin(settings, delivery.sync);
    settings.restart = true;
    const mm::Problem problem = object.problem(settings, true);
    mm::check_batch_limits(problem, batches, delivery);
    const bool to_ub = delivery.to.memory == Memory::Ub;
    mm::BatchRun run(problem, batches, mm::output_of(problem, delivery), delivery.sequential || to_ub);
    if (to_ub) {
        if (!object.has_ub() || batches.rounds != 1) {
            unsupported("IterateBatch to UB on a Cube core, or IterateNBatch without SetWorkspace,");
        }
        const Address staging = object.result.with_room(run.round_bytes());
        run.write_to(staging);
        object.finish(object.submit({run}), {});
        mm::copy_to_ub(delivery.to, staging, {0, 1, run.round_bytes(), 0});
        return;
    }
    const std::vector<Notice> answers = object.submit({run, batches.rounds});
    object.staged.clear();
    for (size_t round = 0; round < answers.size(); ++round) {
        object.staged.push_back({run.start_of(round), answers[round], run.round_bytes()});
    }
    object.finish(answers, delivery);
}

} // namespace davsim::cube
