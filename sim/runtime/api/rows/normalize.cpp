// The normalisations and their gradients, computed in float on a Tile of rows at a time.
//
// The statistics take two passes: first the mean, and then the variance as the mean square of the differences from it.
// The result is (x - mean) / sqrt(variance + epsilon), times gamma, plus beta. The functions differ in what is
// averaged: a row, a column over the batch (BatchNorm), or a group of channels (GroupNorm). RmsNorm, and the LayerNorm
// that gives the variance, are in row_by_row.cpp.
#include "ascendc/rows/normalize.h"

#include <fmt/core.h>

#include "common/base/names.h"
#include "runtime/api/rows/row_by_row.h"

namespace davsim::ascendc::rowwise {
namespace {

using enum DataType;

constexpr const char* norm_names[] = {"LayerNorm", "LayerNorm", "RmsNorm", "DeepNorm", "Normalize"};

/// `share` is 1 over the length of a row.
void normalize_tile(const Tile& tile, NormKind kind, const NormOperands& o, double share, float epsilon) {
    const Address statistic = tile.statistic(0);
    const Steps s = tile.statistics(), e = tile.elements();
    const Strided spare = tile.plane(0), y = tile.place(o.dst, 1);
    Strided x = tile.load(o.src, 1);
    if (o.residual) {
        e.muls(y, x, o.alpha).add(y, y, tile.load(o.residual, 0));
        x = y;
    }

    if (kind == NormKind::Normalize) {
        tile.load_statistic(statistic, o.mean, Spacing::Packed);
        e.sub(y, x, along_rows(statistic));
        x = y;
        tile.load_statistic(statistic, o.variance, Spacing::Packed);
    } else {
        e.muls(spare, x, share);
        tile.reduce(Reduction::Sum, statistic, spare);
        tile.store_statistic(o.mean, statistic, Spacing::Packed);
        e.sub(y, x, along_rows(statistic));
        x = y;
        e.mul(spare, x, x).muls(spare, spare, share);
        tile.reduce(Reduction::Sum, statistic, spare);
        tile.store_statistic(o.variance, statistic, Spacing::Packed);
    }

    // Rsqrt is too coarse for this.
    const Address ones = tile.folded().address;
    s.adds(statistic, statistic, epsilon).sqrt(statistic, statistic).fill(ones, 1).div(statistic, ones, statistic);
    tile.store_statistic(o.rstd, statistic, Spacing::Packed);
    e.mul(y, x, along_rows(statistic));
    if (o.gamma) {
        e.mul(y, y, tile.load_weights(o.gamma, 0));
    }
    if (o.beta) {
        e.add(y, y, tile.load_weights(o.beta, 0));
    }
    tile.store(o.dst, y);
}

/// The plan, cut to the rows that its rounds cover.
NormPlan checked_plan(const char* function, const Operand& src, NormPlan plan) {
    plan.extent = checked_extent(function, src, plan.extent);
    if (plan.covered_rows < plan.extent.rows) {
        const std::string message =
            fmt::format("{}'s tiling has rounds for {} of its {} rows, and the others are not written", function,
                        plan.covered_rows, plan.extent.rows);
        report({Fault::Unsupported, Severity::Error, message.c_str(),
                "Make the tiling with the function's host call, and give that at least the least temporary size"});
        plan.extent.rows = plan.covered_rows;
    }
    if (plan.extent.rows_at_once == 0 || plan.extent.rows_at_once > plan.extent.rows) {
        plan.extent.rows_at_once = plan.extent.rows;
    }
    return plan;
}

} // namespace

void normalize(NormKind kind, const NormOperands& operands, Operand tmp, const NormPlan& plan, float epsilon) {
    const HighLevelCall call;
    const char* name = norm_names[index_of(kind)];
    require_float(name, operands.src);
    if (kind != NormKind::Normalize && !check_tiling(name, plan.extent.pitch != 0)) {
        return;
    }
    const NormPlan checked = checked_plan(name, operands.src, plan);
    const auto elements = checked.extent.rows * checked.extent.pitch;
    check_overlap(name, operands.src.type, covered_by(operands.dst, elements), {covered_by(operands.src, elements)},
                  covered_by(tmp));
    const uint32_t columns = checked.extent.columns;
    check_overlap(kind == NormKind::RmsNorm ? "RmsNorm, over gamma," : "A normalisation, over gamma or beta,",
                  operands.src.type, covered_by(operands.dst, elements),
                  {covered_by(operands.gamma, columns), covered_by(operands.beta, columns)});
    if (kind == NormKind::LayerNorm) {
        check_results_apart(name, {covered_by(operands.dst, elements), covered_by(operands.mean, checked.extent.rows),
                                   covered_by(operands.variance, checked.extent.rows)});
    }
    if (kind == NormKind::LayerNorm && plan.reuses_source && operands.src.type == F32) {
        note_source_reused(covered_by(operands.src, elements));
    }
    if (kind == NormKind::LayerNorm || kind == NormKind::RmsNorm) {
        return (kind == NormKind::LayerNorm ? layer_norm : rms_norm)(operands, scratch_in(name, tmp), checked, epsilon);
    }
    for (Tile tile(scratch_in(name, tmp), checked.extent, norm_needs(operands.src.type == F32)); tile.next();) {
        normalize_tile(tile, kind, operands, checked.share, epsilon);
    }
}

void batch_norm(const NormOperands& operands, Operand tmp, const BatchNormTiling& tiling, float epsilon) {
    const HighLevelCall call;
    if (!check_tiling("BatchNorm", tiling.meanVarSize != 0)) {
        return;
    }
    const Extent extent = checked_extent("BatchNorm", operands.src, {tiling.originalBLength, 0, tiling.meanVarSize});
    Scratch scratch = scratch_in("BatchNorm", tmp);
    const Address mean = scratch.take(extent.pitch * sizeof(float));
    const Address variance = scratch.take(extent.pitch * sizeof(float));
    const Tile start(scratch, extent, {1, 1, packed_half_bytes});
    const Steps row(F32, extent.pitch);
    const double share = 1.0 / extent.rows;

    row.fill(mean, 0).fill(variance, 0);
    for (Tile tile = start; tile.next();) {
        accumulate_rows(VectorOp::Add, F32, mean, tile.load(operands.src, 0), tile.rows(), extent.pitch);
    }
    row.muls(mean, mean, share).cast_to(operands.mean.type, operands.mean.address(), mean);
    for (Tile tile = start; tile.next();) {
        const Strided work = tile.plane(0);
        tile.elements().sub(work, tile.load(operands.src, 0), one_row(mean)).mul(work, work, work);
        accumulate_rows(VectorOp::Add, F32, variance, work, tile.rows(), extent.pitch);
    }
    row.muls(variance, variance, share).cast_to(operands.variance.type, operands.variance.address(), variance);
    row.adds(variance, variance, epsilon).sqrt(variance, variance);
    for (Tile tile = start; tile.next();) {
        const Strided y = tile.place(operands.dst, 0);
        const Address weight = tile.statistic(0);
        tile.load_statistic(weight, operands.gamma, Spacing::Packed);
        tile.elements()
            .sub(y, tile.load(operands.src, 0), one_row(mean))
            .div(y, y, one_row(variance))
            .mul(y, y, along_rows(weight));
        tile.load_statistic(weight, operands.beta, Spacing::Packed);
        tile.elements().add(y, y, along_rows(weight));
        tile.store(operands.dst, y);
    }
}

void group_norm(const NormOperands& operands, Operand tmp, const GroupNormTiling& tiling, float epsilon) {
    const HighLevelCall call;
    const DataType type = operands.src.type;
    if (!check_tiling("GroupNorm", tiling.g != 0 && tiling.d != 0 && tiling.hw != 0)) {
        return;
    }
    // A group is one row of the tile, in which each channel is padded to whole blocks.
    const uint64_t channels = tiling.d;
    const uint64_t pitch = round_up<uint64_t>(tiling.hw, elements_per_block(type));
    const Extent extent =
        checked_extent("GroupNorm", operands.src, {tiling.n * tiling.g, 0, static_cast<uint32_t>(channels * pitch), 1});
    Scratch scratch = scratch_in("GroupNorm", tmp);
    const Address spread_weights = scratch.take(round_up<uint64_t>(channels + 16, 16) * block_bytes);
    const Address weights = scratch.take(round_up<uint64_t>(channels + 16, 16) * block_bytes);
    const Steps pixels(F32, Lanes::rows(tiling.hw, channels));
    const double share = 1.0 / static_cast<double>(channels * tiling.hw);

    for (Tile tile(scratch, extent, {2, 2}); tile.next();) {
        const auto channel_weights = [&](const Operand& all) {
            const uint64_t first = tile.first_row() % tiling.g * channels;
            const uint64_t skipped = first % elements_per_block(type);
            spread(type, spread_weights, element_at(all.address(), type, first - skipped), skipped + channels);
            const Strided blocks = part({spread_weights, {1, 1}}, type, skipped);
            Steps(F32, Lanes::rows(block_floats, channels)).cast_from(type, {weights, {1, 1}}, blocks);
            return along_rows(weights);
        };
        const Address mean = tile.statistic(0), variance = tile.statistic(1);
        const Strided x = matrix(tile.load(operands.src, 0).address, F32, pitch);
        const Strided y = matrix(tile.plane(1).address, F32, pitch);
        tile.elements().fill(tile.plane(1), 0);
        pixels.copy(y, x);
        tile.reduce(Reduction::Sum, mean, tile.plane(1));
        tile.statistics().muls(mean, mean, share);
        pixels.sub(y, y, {mean, {0, 0}});
        tile.elements().mul(tile.plane(0), tile.plane(1), tile.plane(1));
        tile.reduce(Reduction::Sum, variance, tile.plane(0));
        tile.statistics().muls(variance, variance, share);
        tile.store_statistic(operands.mean, mean, Spacing::Packed);
        tile.store_statistic(operands.variance, variance, Spacing::Packed);
        tile.statistics().adds(variance, variance, epsilon).sqrt(variance, variance);
        pixels.div(y, y, {variance, {0, 0}}).mul(y, y, channel_weights(operands.gamma));
        pixels.add(y, y, channel_weights(operands.beta));
        tile.store(operands.dst, tile.plane(1));
    }
}

void layer_norm_grad(const NormGradOperands& operands, Operand tmp, const Extent& extent, float epsilon) {
    const HighLevelCall call;
    if (!check_tiling("LayerNormGrad", extent.pitch != 0)) {
        return;
    }
    const Extent checked = checked_extent("LayerNormGrad", operands.src, extent);
    const double share = 1.0 / checked.columns;
    for (Tile tile(scratch_in("LayerNormGrad", tmp), checked, norm_grad_needs); tile.next();) {
        const Strided normal = tile.plane(0), scaled = tile.plane(1), work = tile.plane(2);
        const Address deviation = tile.statistic(0), slope = tile.statistic(1), offset = tile.statistic(2);
        const Steps s = tile.statistics(), e = tile.elements();
        tile.load_statistic(offset, operands.mean, Spacing::Packed);
        tile.load_statistic(deviation, operands.variance, Spacing::Packed);
        s.adds(deviation, deviation, epsilon).sqrt(deviation, deviation);
        e.sub(normal, tile.load(operands.src, 0), along_rows(offset)).div(normal, normal, along_rows(deviation));
        const Strided dy = tile.load(operands.dy, 1);
        e.mul(scaled, dy, tile.load_weights(operands.gamma, 2)).mul(work, scaled, normal);

        // dx = (g - mean(g)) / deviation, where g is the scaled dy less its part along the normalised row.
        tile.reduce(Reduction::Sum, slope, work);
        s.muls(slope, slope, share);
        e.mul(work, normal, along_rows(slope)).sub(scaled, scaled, work);
        tile.reduce(Reduction::Sum, offset, scaled);
        s.muls(offset, offset, share);
        e.sub(scaled, scaled, along_rows(offset)).div(scaled, scaled, along_rows(deviation));
        tile.store(operands.dx, scaled);
        tile.store(operands.normalized, normal);
    }
}

void layer_norm_grad_beta(Operand dgamma, Operand dbeta, Operand normalized, Operand dy, Operand tmp,
                          const Extent& extent) {
    const HighLevelCall call;
    if (!check_tiling("LayerNormGradBeta", extent.pitch != 0)) {
        return;
    }
    const Extent checked = checked_extent("LayerNormGradBeta", dy, extent);
    Scratch scratch = scratch_in("LayerNormGradBeta", tmp);
    const Address gamma_sum = scratch.take(checked.pitch * sizeof(float));
    const Address beta_sum = scratch.take(checked.pitch * sizeof(float));
    const Steps row(F32, checked.pitch);
    row.fill(gamma_sum, 0).fill(beta_sum, 0);
    for (Tile tile(scratch, checked, {2, 0}); tile.next();) {
        const Strided gradient = tile.load(dy, 0), product = tile.plane(1);
        tile.elements().mul(product, gradient, tile.load(normalized, 1));
        accumulate_rows(VectorOp::Add, F32, gamma_sum, product, tile.rows(), checked.pitch);
        accumulate_rows(VectorOp::Add, F32, beta_sum, gradient, tile.rows(), checked.pitch);
    }
    row.cast_to(dgamma.type, dgamma.address(), gamma_sum).cast_to(dbeta.type, dbeta.address(), beta_sum);
}

} // namespace davsim::ascendc::rowwise
