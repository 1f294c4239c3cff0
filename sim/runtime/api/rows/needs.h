// The temporary space that each function needs, for the function itself and for the host's size queries.
#pragma once

#include <bit>

#include "davsim/intrinsics/rearrange.h"
#include "runtime/api/rows/tile.h"

namespace davsim::ascendc::rowwise {

// Rows of floats are worked on in the destination. Others need a plane for that.
constexpr Needs softmax_needs(bool in_destination, bool is_update) {
    return {in_destination ? 0U : 1U, is_update ? 3U : in_destination ? 1U : 2U};
}
constexpr Needs simple_softmax_needs(bool in_destination, bool has_float_statistics) {
    return {in_destination ? 0U : 1U, has_float_statistics ? 0U : 1U, 0, false};
}
constexpr Needs softmax_v3_needs = {1, 7};
constexpr Needs softmax_grad_needs(bool in_destination) { return {in_destination ? 1U : 3U, 1}; }
constexpr Needs norm_needs(bool in_destination) { return {in_destination ? 1U : 2U, 1}; }
constexpr Needs norm_grad_needs = {3, 3, packed_half_bytes};
constexpr Needs wide_mean_needs = {1, 1};
constexpr Needs norm_grad_beta_needs(uint32_t pitch) {
    return {2, 0, 2 * static_cast<uint32_t>(block_aligned(pitch * sizeof(float)))};
}
constexpr Needs batch_norm_needs(uint32_t pitch) {
    return {1, 1, norm_grad_beta_needs(pitch).extra_bytes + packed_half_bytes};
}

/// LayerNorm with a variance takes matrices of floats. For half, all means and variances are floats first.
constexpr Needs layer_norm_needs(uint64_t rows, uint32_t element_bytes, bool reuses_source) {
    const auto statistics_bytes = static_cast<uint32_t>(2 * block_aligned(rows * sizeof(float)));
    return element_bytes == 4 ? Needs{reuses_source ? 2U : 3U, 0, 0, false} : Needs{3, 0, statistics_bytes, false};
}

/// RmsNorm: the squares, a half source as floats, and the sums.
constexpr uint64_t rms_norm_bytes(uint64_t rows, uint64_t pitch, uint32_t element_bytes) {
    return (element_bytes == 4 ? 1 : 2) * rows * pitch * sizeof(float) + block_aligned(rows * sizeof(float));
}

/// Sum and Mean: a result for each repeat of one row.
constexpr uint64_t tree_bytes(uint64_t columns, uint32_t element_bytes) {
    const uint64_t repeats = ceil_div<uint64_t>(columns * element_bytes, repeat_bytes);
    return repeats <= 1 ? 0 : block_aligned(repeats * element_bytes);
}

/// The largest power of two below `count`, or 0.
constexpr uint64_t lower_half(uint64_t count) { return count == 0 ? 0 : std::bit_floor(count - 1); }

/// The columns that a reduction with the pattern AR folds each row into. 0 if one instruction reduces it.
constexpr uint64_t folded_columns(uint64_t columns, uint32_t element_bytes, bool is_sum) {
    const uint64_t lanes = repeat_bytes / element_bytes;
    if (is_sum) {
        return columns <= lanes ? 0 : lower_half(columns);
    }
    return columns < lanes ? 0 : lanes;
}

/// For each row of a product: a repeat, and its even and odd lanes.
constexpr uint64_t product_row_bytes = uint64_t{2} * repeat_bytes;

/// For each row that is broadcast from one element: its block and, for bytes, the element and the row as halves.
constexpr uint64_t broadcast_row_bytes(uint64_t columns, uint32_t element_bytes) {
    return block_bytes + (element_bytes == 1 ? 2 * (columns + 1) : 0);
}

/// For each element that TopK sorts at once: two records and an index.
constexpr uint64_t top_k_element_bytes = uint64_t{2} * sort_record_bytes + sizeof(uint32_t);

/// A group's channels as floats, their squares, and a few repeats.
constexpr uint64_t group_norm_bytes(uint64_t channels, uint64_t pitch) {
    return Needs{2, 2}.row_bytes(channels * pitch) + round_up<uint64_t>(channels + 16, 16) * 2 * block_bytes;
}

/// A zero row, and 16 channels in either layout.
constexpr uint64_t trans_data_bytes(uint64_t pixels) {
    return round_up<uint64_t>(pixels, fractal_side) * (block_bytes + 2);
}

} // namespace davsim::ascendc::rowwise
