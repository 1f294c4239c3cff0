// Welford's online algorithm for the mean and the variance.
//
// An update takes one more sample for each lane: mean += (x - mean) / n, and the sum of squared differences grows by (x
// - old mean) * (x - new mean). WelfordFinalize joins the lanes. The mean is that of their means, weighted by their
// counts, and each lane adds count * (its mean - the mean)^2 to the sum of squares.
#include "ascendc/rows/normalize.h"
#include "davsim/architecture.h"
#include "runtime/api/rows/shared.h"

namespace davsim::ascendc::rowwise {

using enum DataType;

void welford_update(const Moments& out, const Moments& in, Operand src, Operand tmp,
                    const AscendC::WelfordUpdateParam& params, bool copies_rest) {
    const HighLevelCall call;
    require_float("WelfordUpdate", src);
    if (params.rnLength != 1 || params.abComputeLength > params.abLength) {
        refuse("WelfordUpdate", "needs an rnLength of 1, and an abComputeLength within abLength");
    }
    checked(Rule::WelfordLength, uint64_t{params.abLength} * bits_of(src.type) / 8);
    const uint32_t count = params.abComputeLength;
    for (const auto& [result, old] : {std::pair(out.mean, in.mean), std::pair(out.variance, in.variance)}) {
        // Each moment is commonly updated in place, lane by lane.
        const bool is_in_place = result.view.offset_bytes == old.view.offset_bytes;
        check_overlap("WelfordUpdate", F32, covered_by(result, count),
                      {covered_by(src, count), covered_by(old, is_in_place ? 0 : count)}, covered_by(tmp));
    }
    if (copies_rest && params.abComputeLength < params.abLength) {
        Steps(F32, params.abLength)
            .cast_from(F32, out.mean.address(), in.mean.address())
            .cast_from(F32, out.variance.address(), in.variance.address());
    }
    Scratch scratch = scratch_in("WelfordUpdate", tmp);
    const uint64_t size = scratch.fit(params.abComputeLength, 2 * sizeof(float), elements_per_block(src.type));
    const Address before = scratch.take(size * sizeof(float));
    const Address after = scratch.take(size * sizeof(float));
    for (const Chunk chunk : Chunks(params.abComputeLength, size)) {
        const auto at = [&](const Operand& operand) {
            return element_at(operand.address(), operand.type, chunk.first);
        };
        const Steps v(F32, chunk.count);
        const Address x = src.type == F32 ? at(src) : after;
        v.cast_from(src.type, x, at(src)).sub(before, x, at(in.mean));
        v.muls(after, before, params.nRec).add(at(out.mean), at(in.mean), after);
        v.cast_from(src.type, x, at(src))
            .sub(after, x, at(out.mean))
            .mul(after, after, before)
            .add(at(out.variance), at(in.variance), after);
    }
}

void welford_finalize(const Moments& out, const Moments& in, Operand counts, Operand tmp,
                      const AscendC::WelfordFinalizePara& params, bool corrects) {
    const HighLevelCall call;
    if (corrects) {
        require_feature(Feature::RegisterVectors, "WelfordFinalize with isCorrection");
    }
    const uint32_t count = params.abLength;
    checked(Rule::WelfordLength, count * sizeof(float));
    check_rule(Rule::WelfordParts,
               counts || params.tailCountLength == 0 || params.headCountLength + params.tailCountLength == count);
    for (const Operand& result : {out.mean, out.variance}) {
        check_overlap("WelfordFinalize", F32, covered_by(result, 1),
                      {covered_by(in.mean, count), covered_by(in.variance, count), covered_by(counts, count)},
                      covered_by(tmp));
    }
    Scratch scratch = scratch_in("WelfordFinalize", tmp);
    const Address weights = scratch.take(params.abLength * sizeof(float));
    const Address work = scratch.take(std::max<uint64_t>(params.abLength * sizeof(float), block_bytes));
    const Address mean = scratch.take(repeat_bytes);
    const Steps v(F32, params.abLength);
    const auto average = [&](const Operand& dst, float share) {
        reduce({Reduction::Sum, ReduceSpan::All, F32}, params.abLength, dst.address(), work);
        vector_barrier();
        Steps(F32, 1).muls(dst.address(), dst.address(), share);
    };
    if (counts) {
        v.cast_from(I32, weights, counts.address());
    } else if (params.tailCountLength == 0) {
        v.fill(weights, params.rnLength);
    } else {
        v.fill(weights, params.tailCount);
        Steps(F32, params.headCountLength).fill(weights, params.headCount);
    }
    v.mul(work, weights, in.mean.address());
    average(out.mean, params.rRec);
    spread(F32, mean, out.mean.address(), 1);
    v.sub(work, in.mean.address(), {mean, {0, 0}})
        .mul(work, work, work)
        .mul(work, work, weights)
        .add(work, work, in.variance.address());
    average(out.variance, corrects ? params.rRecWithCorrection : params.rRec);
}

} // namespace davsim::ascendc::rowwise
