// The host's size queries and tilings for the functions on rows. The sizes come from needs.h, as the functions' own do.
// A parameter whose name is commented out makes no difference to davsim's function.
#include "tiling/row_tiling.h"

#include <bit>

#include "ascendc/rows/softmax.h"
#include "runtime/api/rows/host_sizes.h"

namespace AscendC {

using namespace davsim;
using namespace davsim::ascendc;
using namespace davsim::ascendc::rowwise;

uint32_t GetSoftMaxMaxTmpSize(const TensorShape& shape, uint32_t typeSize, bool /*isReuseSource*/) {
    return softmax_sizes(shape, typeSize, false).max;
}

uint32_t GetSoftMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, bool /*isReuseSource*/) {
    return softmax_sizes(shape, typeSize, false).min;
}

uint32_t GetLogSoftMaxMaxTmpSize(const TensorShape& shape, uint32_t typeSize, bool /*isReuseSource*/) {
    return softmax_sizes(shape, typeSize, false).max;
}

uint32_t GetLogSoftMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, bool /*isReuseSource*/) {
    return softmax_sizes(shape, typeSize, false).min;
}

// One buffer serves the first step of a flash softmax and its updates.
uint32_t GetSoftMaxFlashMaxTmpSize(const TensorShape& shape, uint32_t typeSize, bool /*isUpdate*/,
                                   bool /*isReuseSource*/) {
    return softmax_sizes(shape, typeSize, true).max;
}

uint32_t GetSoftMaxFlashMinTmpSize(const TensorShape& shape, uint32_t typeSize, bool /*isUpdate*/,
                                   bool /*isReuseSource*/) {
    return softmax_sizes(shape, typeSize, true).min;
}

uint32_t GetSoftMaxFlashV2MaxTmpSize(const TensorShape& shape, uint32_t typeSize, uint32_t /*statisticTypeSize*/,
                                     bool /*isUpdate*/, bool isBasicBlock, bool isFlashOutputBrc) {
    return softmax_sizes(shape, typeSize, true, isBasicBlock ? 8 : 1, isFlashOutputBrc ? packed_half_bytes : 0).max;
}

uint32_t GetSoftMaxFlashV2MinTmpSize(const TensorShape& shape, uint32_t typeSize, uint32_t /*statisticTypeSize*/,
                                     bool /*isUpdate*/, bool isBasicBlock, bool isFlashOutputBrc) {
    return softmax_sizes(shape, typeSize, true, isBasicBlock ? 8 : 1, isFlashOutputBrc ? packed_half_bytes : 0).min;
}

uint32_t GetSoftMaxGradMaxTmpSize(const TensorShape& shape, uint32_t /*typeSize*/, bool /*isFront*/,
                                  bool /*isReuseSource*/) {
    return tile_sizes(shape, softmax_grad_needs(false)).max;
}

uint32_t GetSoftMaxGradMinTmpSize(const TensorShape& shape, uint32_t /*typeSize*/, bool /*isFront*/,
                                  bool /*isReuseSource*/) {
    return tile_sizes(shape, softmax_grad_needs(false)).min;
}

void GetSoftMaxFlashV3MaxMinTmpSize(const TensorShape& shape, uint32_t /*typeSize*/, uint32_t /*statisticTypeSize*/,
                                    uint32_t& maxValue, uint32_t& minValue, bool /*isUpdate*/, bool /*isBasicBlock*/) {
    tile_sizes(shape, softmax_v3_needs).give(maxValue, minValue);
}

void SoftMaxTilingFunc(const TensorShape& shape, uint32_t typeSize, uint32_t spaceBytes,
                       DAVSIM_TILING_OF(SoftMaxTiling) tiling) {
    tiling.set(softmax_tiling(rows_in(shape), columns_in(shape), typeSize, typeSize, spaceBytes, false));
}

void LogSoftMaxTilingFunc(const TensorShape& shape, uint32_t typeSize, uint32_t spaceBytes,
                          DAVSIM_TILING_OF(LogSoftMaxTiling) tiling) {
    tiling.set(std::bit_cast<LogSoftMaxTiling>(
        softmax_tiling(rows_in(shape), columns_in(shape), typeSize, typeSize, spaceBytes, false)));
}

void SoftMaxFlashTilingFunc(const TensorShape& shape, uint32_t typeSize, uint32_t spaceBytes,
                            DAVSIM_TILING_OF(SoftMaxTiling) tiling, bool /*isUpdate*/) {
    SoftMaxTilingFunc(shape, typeSize, spaceBytes, tiling);
}

void SoftMaxGradTilingFunc(const TensorShape& shape, uint32_t typeSize, uint32_t spaceBytes,
                           DAVSIM_TILING_OF(SoftMaxTiling) tiling, bool /*isFront*/) {
    SoftMaxTilingFunc(shape, typeSize, spaceBytes, tiling);
}

void SoftMaxFlashV2TilingFunc(const TensorShape& shape, uint32_t typeSize, uint32_t statisticTypeSize,
                              uint32_t spaceBytes, DAVSIM_TILING_OF(SoftMaxTiling) tiling, bool isUpdate,
                              bool /*isBasicBlock*/, bool /*isFlashOutputBrc*/) {
    tiling.set(softmax_tiling(rows_in(shape), columns_in(shape), typeSize, statisticTypeSize, spaceBytes, isUpdate));
}

void SoftMaxFlashV3TilingFunc(const TensorShape& shape, uint32_t /*typeSize*/, uint32_t statisticTypeSize,
                              uint32_t spaceBytes, DAVSIM_TILING_OF(SoftMaxTiling) tiling, bool /*isUpdate*/,
                              bool /*isBasicBlock*/) {
    SoftMaxTilingFunc(shape, statisticTypeSize, spaceBytes, tiling);
}

bool IsBasicBlockInSoftMax(DAVSIM_TILING_OF(SoftMaxTiling) tiling, uint32_t typeSize) {
    const SoftMaxTiling plain = tiling.get();
    return plain.splitM % 8 == 0 && plain.tailM % 8 == 0 && plain.srcK % 64 == 0 &&
           plain.srcK * typeSize >= repeat_bytes && plain.srcK < 2048;
}

void GetLayerNormMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, bool isReuseSource, uint32_t& maxValue,
                               uint32_t& minValue) {
    const TensorShape stored = stored_shape(shape);
    tile_sizes(stored, layer_norm_needs(rows_in(stored), typeSize, isReuseSource), typeSize).give(maxValue, minValue);
}

void GetLayerNormMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, bool /*isReuseSource*/,
                               bool /*isComputeRstd*/, bool /*isOnlyOutput*/, uint32_t& maxValue, uint32_t& minValue) {
    tile_sizes(shape, norm_needs(typeSize == 4), typeSize).give(maxValue, minValue);
}

void GetNormalizeMaxMinTmpSize(const TensorShape& shape, uint32_t /*weightTypeSize*/, uint32_t typeSize,
                               bool /*isReuseSource*/, bool /*isComputeRstd*/, bool /*isOnlyOutput*/,
                               uint32_t& maxValue, uint32_t& minValue) {
    tile_sizes(shape, norm_needs(typeSize == 4), typeSize).give(maxValue, minValue);
}

bool GetRmsNormMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue,
                             bool isBasicBlock) {
    maxValue = Sizes(1, rms_norm_bytes(std::max(rows_in(shape), 1U), pitch_in(shape, typeSize), typeSize)).max;
    minValue = Sizes(1, rms_norm_bytes(1, pitch_in(shape, typeSize), typeSize)).min;
    return !isBasicBlock || is_basic_block(shape);
}

bool GetDeepNormMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, bool /*isReuseSource*/, bool isBasicBlock,
                              uint32_t& maxValue, uint32_t& minValue) {
    tile_sizes(shape, norm_needs(typeSize == 4), typeSize).give(maxValue, minValue);
    return !isBasicBlock || is_basic_block(shape);
}

void GetLayerNormGradMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, bool /*isReuseSource*/,
                                   uint32_t& maxValue, uint32_t& minValue) {
    const TensorShape stored = stored_shape(shape);
    tile_sizes(stored, norm_grad_needs, typeSize).give(maxValue, minValue);
}

void GetLayerNormGradBetaMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, bool /*isReuseSource*/,
                                       uint32_t& maxValue, uint32_t& minValue) {
    const TensorShape stored = stored_shape(shape);
    tile_sizes(stored, norm_grad_beta_needs(pitch_in(stored, typeSize)), typeSize).give(maxValue, minValue);
}

bool GetBatchNormMaxMinTmpSize(const TensorShape& shape, const TensorShape& originalShape, uint32_t /*typeSize*/,
                               bool /*isReuseSource*/, uint32_t& maxValue, uint32_t& minValue, bool isBasicBlock) {
    const TensorShape batches({originalShape.GetDim(0), shape.GetDim(1) * shape.GetDim(2)});
    tile_sizes(batches, batch_norm_needs(columns_in(batches))).give(maxValue, minValue);
    return !isBasicBlock || is_basic_block(batches);
}

void GetGroupNormMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, bool /*isReuseSource*/, uint32_t groups,
                               uint32_t& maxValue, uint32_t& minValue) {
    const GroupNormTiling plain = group_norm_tiling(shape, typeSize, groups);
    Sizes(1, group_norm_bytes(plain.d, plain.hwAlignSize)).give(maxValue, minValue);
}

void GetWelfordUpdateMaxMinTmpSize(const TensorShape& shape, uint32_t /*typeSize*/, uint32_t /*momentTypeSize*/,
                                   bool /*isReuseSource*/, bool /*isInplace*/, uint32_t& maxValue, uint32_t& minValue) {
    Sizes(ceil_div<uint64_t>(columns_in(shape), repeat_floats), uint64_t{2} * repeat_bytes).give(maxValue, minValue);
}

void GetWelfordFinalizeMaxMinTmpSize(const TensorShape& shape, uint32_t /*typeSize*/, bool /*isReuseSource*/,
                                     uint32_t& maxValue, uint32_t& minValue) {
    Sizes(1, 2 * block_aligned(columns_in(shape) * sizeof(float)) + repeat_bytes).give(maxValue, minValue);
}

void GetLayerNormNDTilingInfo(const TensorShape& shape, uint32_t spaceBytes, uint32_t typeSize, bool isReuseSource,
                              DAVSIM_TILING_OF(LayerNormTiling) tiling) {
    const TensorShape stored = stored_shape(shape);
    const Needs needs = layer_norm_needs(rows_in(stored), typeSize, isReuseSource);
    tiling.set(layer_norm_tiling(stored, shape, typeSize, rows_fitting(stored, needs, typeSize, spaceBytes)));
}

void GetLayerNormNDTillingInfo(const TensorShape& shape, uint32_t spaceBytes, uint32_t typeSize, bool isReuseSource,
                               DAVSIM_TILING_OF(LayerNormTiling) tiling) {
    GetLayerNormNDTilingInfo(shape, spaceBytes, typeSize, isReuseSource, tiling);
}

void GetLayerNormNDTilingInfo(const TensorShape& shape, uint32_t spaceBytes, uint32_t typeSize, bool /*isReuseSource*/,
                              bool /*isComputeRstd*/, DAVSIM_TILING_OF(LayerNormSeparateTiling) tiling) {
    tiling.set({.aLength = rows_in(shape),
                .rLength = columns_in(shape),
                .aCurLength = rows_fitting(shape, norm_needs(typeSize == 4), typeSize, spaceBytes)});
}

bool GetDeepNormTilingInfo(const TensorShape& shape, const TensorShape& originalShape, uint32_t spaceBytes,
                           uint32_t typeSize, bool /*isReuseSource*/, bool isBasicBlock,
                           DAVSIM_TILING_OF(DeepNormTiling) tiling) {
    const LayerNormTiling plain = layer_norm_tiling(
        shape, originalShape, typeSize, rows_fitting(shape, norm_needs(typeSize == 4), typeSize, spaceBytes));
    tiling.set(std::bit_cast<DeepNormTiling>(plain));
    return plain.bsCurLength != 0 && (!isBasicBlock || is_basic_block(shape));
}

bool GetRmsNormTilingInfo(const TensorShape& shape, const TensorShape& originalShape, uint32_t spaceBytes,
                          uint32_t typeSize, DAVSIM_TILING_OF(RmsNormTiling) tiling, bool isBasicBlock) {
    const RmsNormTiling plain = rms_norm_tiling(shape, originalShape, typeSize, spaceBytes);
    tiling.set(plain);
    return plain.mainBsLength != 0 && (!isBasicBlock || is_basic_block(shape));
}

void GetLayerNormGradNDTilingInfo(const TensorShape& shape, uint32_t spaceBytes, uint32_t typeSize,
                                  bool /*isReuseSource*/, DAVSIM_TILING_OF(LayerNormGradTiling) tiling) {
    const TensorShape stored = stored_shape(shape);
    auto plain = tiling_of_shape<LayerNormGradTiling>(stored, shape, typeSize);
    plain.stackBufferSize = spaceBytes;
    plain.nohCalSize = rows_fitting(stored, norm_grad_needs, typeSize, spaceBytes);
    tiling.set(plain);
}

void GetLayerNormGradBetaNDTilingInfo(const TensorShape& shape, uint32_t spaceBytes, uint32_t typeSize,
                                      bool /*isReuseSource*/, DAVSIM_TILING_OF(LayerNormGradBetaTiling) tiling) {
    const TensorShape stored = stored_shape(shape);
    auto plain = tiling_of_shape<LayerNormGradBetaTiling>(stored, shape, typeSize);
    plain.stackBufferSize = spaceBytes;
    plain.bsLength = rows_in(stored);
    plain.bshLength = plain.bsLength * plain.hLength;
    plain.bsCurLength = rows_fitting(stored, norm_grad_beta_needs(plain.hLength), typeSize, spaceBytes);
    tiling.set(plain);
}

bool GetBatchNormNDTilingInfo(const TensorShape& shape, const TensorShape& originalShape, uint32_t spaceBytes,
                              uint32_t typeSize, bool isReuseSource, DAVSIM_TILING_OF(BatchNormTiling) tiling,
                              bool isBasicBlock) {
    tiling.set({extent_in(originalShape, 0), extent_in(shape, 1) * extent_in(shape, 2)});
    uint32_t most = 0, least = 0;
    return GetBatchNormMaxMinTmpSize(shape, originalShape, typeSize, isReuseSource, most, least, isBasicBlock) &&
           spaceBytes >= least;
}

void GetGroupNormNDTilingInfo(const TensorShape& shape, uint32_t /*spaceBytes*/, uint32_t typeSize,
                              bool /*isReuseSource*/, uint32_t groups, DAVSIM_TILING_OF(GroupNormTiling) tiling) {
    tiling.set(group_norm_tiling(shape, typeSize, groups));
}

void GetSumMaxMinTmpSize(uint32_t n, uint32_t typeSize, bool /*isReuseSource*/, uint32_t& maxValue,
                         uint32_t& minValue) {
    Sizes(1, tree_bytes(n, typeSize)).give(maxValue, minValue);
}

void GetMeanMaxMinTmpSize(uint32_t n, uint32_t typeSize, uint32_t accumulatorTypeSize, bool /*isReuseSource*/,
                          uint32_t& maxValue, uint32_t& minValue) {
    Sizes(1, accumulatorTypeSize > typeSize ? wide_mean_needs.row_bytes(round_up<uint64_t>(n, 16))
                                            : tree_bytes(n, typeSize))
        .give(maxValue, minValue);
}

void GetMeanTmpBufferFactorSize(uint32_t typeSize, uint32_t& maxLiveNodeCount, uint32_t& extraBuffer) {
    maxLiveNodeCount = typeSize == 2 ? 2 : 1;
    extraBuffer = wide_mean_needs.row_bytes(0);
}

void GetReduceSumMaxMinTmpSize(const TensorShape& shape, TensorDataType type, ReducePattern pattern,
                               bool /*isSrcInnerPad*/, bool isReuseSource, uint32_t& maxValue, uint32_t& minValue) {
    reduce_sizes(shape, type, pattern, isReuseSource, true).give(maxValue, minValue);
}

void GetReduceMeanMaxMinTmpSize(const TensorShape& shape, TensorDataType type, ReducePattern pattern,
                                bool /*isSrcInnerPad*/, bool isReuseSource, uint32_t& maxValue, uint32_t& minValue) {
    reduce_sizes(shape, type, pattern, isReuseSource, true).give(maxValue, minValue);
}

void GetReduceMaxMaxMinTmpSize(const TensorShape& shape, TensorDataType type, ReducePattern pattern,
                               bool /*isSrcInnerPad*/, bool isReuseSource, uint32_t& maxValue, uint32_t& minValue) {
    reduce_sizes(shape, type, pattern, isReuseSource).give(maxValue, minValue);
}

void GetReduceMinMaxMinTmpSize(const TensorShape& shape, TensorDataType type, ReducePattern pattern,
                               bool /*isSrcInnerPad*/, bool isReuseSource, uint32_t& maxValue, uint32_t& minValue) {
    reduce_sizes(shape, type, pattern, isReuseSource).give(maxValue, minValue);
}

void GetReduceProdMaxMinTmpSize(const TensorShape& shape, TensorDataType type, ReducePattern pattern,
                                bool /*isSrcInnerPad*/, bool isReuseSource, uint32_t& maxValue, uint32_t& minValue) {
    (pattern == ReducePattern::AR ? Sizes(rows_in(shape), product_row_bytes)
                                  : reduce_sizes(shape, type, pattern, isReuseSource))
        .give(maxValue, minValue);
}

void GetReduceAnyMaxMinTmpSize(const TensorShape& shape, TensorDataType type, ReducePattern pattern,
                               bool /*isSrcInnerPad*/, bool isReuseSource, uint32_t& maxValue, uint32_t& minValue) {
    reduce_sizes(shape, type, pattern, isReuseSource).give(maxValue, minValue);
}

void GetReduceAllMaxMinTmpSize(const TensorShape& shape, TensorDataType type, ReducePattern pattern,
                               bool /*isSrcInnerPad*/, bool isReuseSource, uint32_t& maxValue, uint32_t& minValue) {
    reduce_sizes(shape, type, pattern, isReuseSource).give(maxValue, minValue);
}

void GetReduceXorSumMaxMinTmpSize(const TensorShape& shape, uint32_t /*typeSize*/, bool /*isReuseSource*/,
                                  uint32_t& maxValue, uint32_t& minValue) {
    Sizes(1, 3 * block_aligned(shape.GetShapeSize() * sizeof(int16_t))).give(maxValue, minValue);
}

bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, int32_t inner, int32_t outter,
                          bool /*isReuseSource*/, bool /*isInitIndex*/, TopKMode mode, bool /*isLargest*/,
                          uint32_t /*typeSize*/, uint32_t& maxValue, uint32_t& minValue) {
    Sizes(1, top_k_element_bytes * inner * (mode == TopKMode::TOPK_NSMALL ? outter : 1)).give(maxValue, minValue);
    return inner > 0 && inner % 32 == 0;
}

bool TopKTilingFunc(const platform_ascendc::PlatformAscendC& /*platform*/, int32_t inner, int32_t outter, int32_t k,
                    uint32_t /*typeSize*/, bool /*isInitIndex*/, TopKMode /*mode*/, bool /*isLargest*/,
                    DAVSIM_TILING_OF(TopkTiling) tiling) {
    tiling.set({.allDataSize = inner * outter,
                .innerDataSize = inner,
                .kAlignFourBytes = round_up(k, 8),
                .kAlignTwoBytes = round_up(k, 16)});
    return inner % 32 == 0 && k >= 1 && k <= inner;
}

uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, uint32_t count, uint32_t /*typeSize*/) {
    return round_up<uint64_t>(count, sort_group_records) * sort_record_bytes;
}

uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, uint32_t /*count*/,
                          uint32_t /*typeSize*/) {
    return block_bytes;
}

void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, const TensorShape& shape,
                               const TensorShape& dstShape, uint32_t typeSize, bool /*isReuseSource*/,
                               uint32_t& maxValue, uint32_t& minValue) {
    const uint64_t elements = std::max<int64_t>(shape.GetShapeSize(), 1);
    const uint64_t granule = elements_in_block(typeSize);
    const uint64_t row_bytes = broadcast_row_bytes(dstShape.GetShapeSize() / elements, typeSize);
    Sizes(ceil_div<uint64_t>(elements, granule), granule * row_bytes).give(maxValue, minValue);
}

void GetPadMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue) {
    Sizes(rows_in(shape), pitch_in(shape, typeSize) * sizeof(int32_t)).give(maxValue, minValue);
}

void PadTilingFunc(const TensorShape& shape, const TensorShape& originalShape, uint32_t /*spaceBytes*/,
                   uint32_t /*typeSize*/, DAVSIM_TILING_OF(PadTiling) tiling) {
    tiling.set({rows_in(shape), columns_in(shape), columns_in(originalShape)});
}

void GetUnPadMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, const TensorShape& /*shape*/,
                           uint32_t /*typeSize*/, uint32_t& maxValue, uint32_t& minValue) {
    Sizes(1, 0).give(maxValue, minValue);
}

void UnPadTilingFunc(const TensorShape& shape, uint32_t /*spaceBytes*/, uint32_t /*typeSize*/,
                     DAVSIM_TILING_OF(UnPadTiling) tiling) {
    tiling.set({rows_in(shape), columns_in(shape)});
}

void GetTransposeMaxMinTmpSize(const TensorShape& /*shape*/, uint32_t /*typeSize*/, uint32_t /*transposeType*/,
                               uint32_t& maxValue, uint32_t& minValue) {
    Sizes(1, 0).give(maxValue, minValue);
}

void GetTransposeTilingInfo(const TensorShape& shape, uint32_t /*spaceBytes*/, uint32_t /*typeSize*/,
                            uint32_t transposeType, DAVSIM_TILING_OF(ConfusionTransposeTiling) tiling) {
    tiling.set(transpose_tiling(shape, transposeType));
}

void GetConfusionTransposeMaxMinTmpSize(const TensorShape& /*shape*/, uint32_t /*typeSize*/, uint32_t /*transposeType*/,
                                        uint32_t& maxValue, uint32_t& minValue) {
    Sizes(1, 0).give(maxValue, minValue);
}

void GetConfusionTransposeTilingInfo(const TensorShape& shape, uint32_t /*spaceBytes*/, uint32_t /*typeSize*/,
                                     uint32_t transposeType, DAVSIM_TILING_OF(ConfusionTransposeTiling) tiling) {
    tiling.set(transpose_tiling(shape, transposeType));
}

void GetConfusionTransposeOnlyTilingInfo(const TensorShape& shape, uint32_t /*spaceBytes*/, uint32_t /*typeSize*/,
                                         DAVSIM_TILING_OF(ConfusionTransposeTiling) tiling) {
    constexpr uint32_t nd2nd_only = 7; // As in TransposeType
    tiling.set(transpose_tiling(shape, nd2nd_only));
}

bool GetTransDataMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, const TensorShape& shape,
                               const TensorShape& dstShape, TensorDataType type, const TransDataConfig& config,
                               uint32_t& maxValue, uint32_t& minValue) {
    const TensorShape& plain = config.srcFormat == DataFormat::NCDHW ? shape : dstShape;
    Sizes(1, trans_data_bytes(plain.GetDim(3) * plain.GetDim(4))).give(maxValue, minValue);
    return plain.GetDimNum() == 5 && ge::GetSizeByDataType(type) == 2;
}

} // namespace AscendC
