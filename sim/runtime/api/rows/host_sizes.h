// From a host's shape to temporary sizes and tilings.
#pragma once

#include "ascendc/rows/options.h"
#include "ascendc/rows/softmax.h"
#include "graph/tensor.h"
#include "runtime/api/rows/needs.h"

namespace davsim::ascendc::rowwise {

/// The temporary bytes with which a function takes all its rows at once, and the fewest with which it runs at all.
struct Sizes {
    uint32_t max;
    uint32_t min;

    /// Neither is ever 0, which InitBuffer refuses.
    Sizes(uint64_t rows, uint64_t row_bytes, uint64_t extra_bytes = 0, uint64_t least_rows = 1)
        : max(clamped(std::max(rows, least_rows) * row_bytes + extra_bytes)),
          min(clamped(least_rows * row_bytes + extra_bytes)) {}

    void give(uint32_t& most, uint32_t& least) const {
        most = max;
        least = min;
    }

private:
    static uint32_t clamped(uint64_t bytes) {
        return std::clamp<uint64_t>(block_aligned(bytes), block_bytes, 1U << 31);
    }
};

inline uint32_t extent_in(const ge::Shape& shape, size_t axis) { return shape.GetDim(axis); }
inline uint32_t columns_in(const ge::Shape& shape) { return extent_in(shape, shape.GetDimNum() - 1); }
inline uint32_t rows_in(const ge::Shape& shape) { return shape.GetShapeSize() / std::max(columns_in(shape), 1U); }
inline uint32_t elements_in_block(uint32_t element_bytes) { return block_bytes / std::clamp(element_bytes, 1U, 8U); }
inline uint32_t pitch_in(const ge::Shape& shape, uint32_t element_bytes) {
    return round_up<uint64_t>(columns_in(shape), elements_in_block(element_bytes));
}
inline bool is_basic_block(const ge::Shape& shape) {
    return rows_in(shape) % 8 == 0 && columns_in(shape) % 64 == 0 && columns_in(shape) < 2048;
}

inline Sizes tile_sizes(const ge::Shape& shape, const Needs& needs, uint32_t element_bytes = 2) {
    return {rows_in(shape), needs.row_bytes(pitch_in(shape, element_bytes)), needs.extra_bytes};
}

inline uint32_t rows_fitting(const ge::Shape& shape, const Needs& needs, uint32_t element_bytes, uint32_t space_bytes) {
    const uint64_t for_rows = space_bytes - std::min(space_bytes, needs.extra_bytes);
    return std::min<uint64_t>(rows_in(shape), for_rows / needs.row_bytes(pitch_in(shape, element_bytes)));
}

inline Sizes softmax_sizes(const ge::Shape& shape, uint32_t element_bytes, bool is_update, uint32_t least_rows = 1,
                           uint32_t extra_bytes = 0) {
    return {rows_in(shape), softmax_row_bytes(columns_in(shape), element_bytes, is_update), extra_bytes, least_rows};
}

/// Only a reduction of bytes can work in chunks. For other types the least size is the most.
inline Sizes reduce_sizes(const ge::Shape& shape, ge::DataType type, AscendC::ReducePattern pattern, bool reuses_source,
                          bool is_sum = false) {
    const uint32_t element_bytes = std::max(ge::GetSizeByDataType(type), 1);
    const uint64_t rows = rows_in(shape), columns = columns_in(shape);
    if (element_bytes == 1) {
        return {rows, 2 * block_aligned(columns), block_aligned(2 * std::max(rows, columns))};
    }
    const uint64_t elements = pattern == AscendC::ReducePattern::AR
                                  ? rows * folded_columns(columns, element_bytes, is_sum)
                                  : lower_half(rows) * pitch_in(shape, element_bytes);
    return {1, reuses_source ? 0 : elements * element_bytes};
}

/// LayerNorm's hosts may add a fourth extent, the true length of the padded third.
inline ge::Shape stored_shape(const ge::Shape& shape) {
    return shape.GetDimNum() == 4 ? ge::Shape({shape.GetDim(0), shape.GetDim(1), shape.GetDim(2)}) : shape;
}

template <typename Tiling>
Tiling tiling_of_shape(const ge::Shape& shape, const ge::Shape& original, uint32_t element_bytes) {
    Tiling tiling;
    tiling.bLength = shape.GetDimNum() > 2 ? extent_in(shape, 0) : 1;
    tiling.sLength = rows_in(shape) / std::max(tiling.bLength, 1U);
    tiling.hLength = pitch_in(shape, element_bytes);
    tiling.originalHLength = columns_in(original);
    return tiling;
}

/// Too little space gives a `rows_at_once` of 0. The tiling then has no rounds and no tail.
inline LayerNormTiling layer_norm_tiling(const ge::Shape& shape, const ge::Shape& original, uint32_t element_bytes,
                                         uint32_t rows_at_once) {
    auto tiling = tiling_of_shape<LayerNormTiling>(shape, original, element_bytes);
    tiling.meanVarSize = tiling.bLength * tiling.sLength;
    tiling.inputXSize = tiling.meanVarSize * tiling.hLength;
    tiling.lastDimValueBack = 1 / static_cast<float>(tiling.originalHLength);
    if (rows_at_once != 0) {
        tiling.bsCurLength = tiling.meanVarRoundSize = rows_at_once;
        tiling.bshCurLength = tiling.inputRoundSize = rows_at_once * tiling.hLength;
        tiling.loopRound = tiling.meanVarSize / rows_at_once;
        tiling.meanVarTailSize = tiling.meanVarSize % rows_at_once;
        tiling.meanVarTailPos = tiling.meanVarSize - tiling.meanVarTailSize;
        tiling.inputTailSize = tiling.meanVarTailSize * tiling.hLength;
        tiling.inputTailPos = tiling.inputXSize - tiling.inputTailSize;
    }
    return tiling;
}

inline RmsNormTiling rms_norm_tiling(const ge::Shape& shape, const ge::Shape& original, uint32_t element_bytes,
                                     uint32_t space_bytes) {
    uint32_t rows = std::min<uint32_t>(rows_in(shape), most_repeats);
    while (rows > 0 && rms_norm_bytes(rows, pitch_in(shape, element_bytes), element_bytes) > space_bytes) {
        --rows;
    }
    const LayerNormTiling like = layer_norm_tiling(shape, original, element_bytes, rows);
    return {like.bLength,
            like.sLength,
            like.hLength,
            like.originalHLength,
            like.lastDimValueBack,
            like.bshCurLength,
            rows,
            static_cast<uint32_t>(round_up<uint64_t>(rows, block_floats)),
            like.loopRound,
            like.inputTailPos,
            like.inputTailSize,
            like.meanVarTailSize};
}

inline GroupNormTiling group_norm_tiling(const ge::Shape& shape, uint32_t element_bytes, uint32_t groups) {
    GroupNormTiling tiling = {extent_in(shape, 0), extent_in(shape, 1), extent_in(shape, 2) * extent_in(shape, 3),
                              groups};
    tiling.d = tiling.c / std::max(groups, 1U);
    tiling.hwAlignSize = round_up<uint64_t>(tiling.hw, elements_in_block(element_bytes));
    tiling.dhwAlignSize = tiling.d * tiling.hwAlignSize;
    tiling.inputXSize = tiling.n * tiling.c * tiling.hwAlignSize;
    tiling.meanVarSize = tiling.n * groups;
    return tiling;
}

inline ConfusionTransposeTiling transpose_tiling(const ge::Shape& shape, uint32_t type) {
    return {.param0 = extent_in(shape, 0),
            .param1 = extent_in(shape, 1),
            .param2 = extent_in(shape, 2),
            .param3 = extent_in(shape, 3),
            .param17 = type};
}

} // namespace davsim::ascendc::rowwise
