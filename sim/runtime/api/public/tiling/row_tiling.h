// The host side of the functions on rows: the range of useful temporary sizes, in bytes, and the tilings. With the
// least size a function takes one row at a time, and with the most all at once.
#pragma once

#include "ascendc/rows/options.h"
#include "ascendc/rows/sort_config.h"
#include "ascendc/rows/tilings.h"
#include "graph/tensor.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
#define DAVSIM_HOST_TILING(Name, FIELDS) BEGIN_TILING_DATA_DEF(Name) FIELDS(TILING_DATA_FIELD_DEF) END_TILING_DATA_DEF
DAVSIM_ROW_TILINGS(DAVSIM_HOST_TILING)
} // namespace optiling

namespace davsim::tiling {

/// Refers to a tiling in either of its two forms, which have the same bytes.
template <typename Plain, typename WithAccessors>
class EitherForm {
public:
    static_assert(sizeof(Plain) == sizeof(WithAccessors));

    EitherForm(Plain& tiling) : bytes_(&tiling) {}
    EitherForm(WithAccessors& tiling) : bytes_(&tiling) {}

    void set(const Plain& plain) const { std::memcpy(bytes_, &plain, sizeof(plain)); }
    Plain get() const {
        Plain plain;
        std::memcpy(&plain, bytes_, sizeof(plain));
        return plain;
    }

private:
    void* bytes_;
};

} // namespace davsim::tiling

#define DAVSIM_TILING_OF(Name) ::davsim::tiling::EitherForm<::Name, ::optiling::Name>

namespace AscendC {

// Softmax
DAVSIM_EXPORT uint32_t GetSoftMaxMaxTmpSize(const TensorShape& shape, uint32_t typeSize, bool isReuseSource);
DAVSIM_EXPORT uint32_t GetSoftMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, bool isReuseSource);
DAVSIM_EXPORT uint32_t GetLogSoftMaxMaxTmpSize(const TensorShape& shape, uint32_t typeSize, bool isReuseSource);
DAVSIM_EXPORT uint32_t GetLogSoftMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, bool isReuseSource);
DAVSIM_EXPORT uint32_t GetSoftMaxFlashMaxTmpSize(const TensorShape& shape, uint32_t typeSize, bool isUpdate,
                                                 bool isReuseSource);
DAVSIM_EXPORT uint32_t GetSoftMaxFlashMinTmpSize(const TensorShape& shape, uint32_t typeSize, bool isUpdate,
                                                 bool isReuseSource);
DAVSIM_EXPORT uint32_t GetSoftMaxFlashV2MaxTmpSize(const TensorShape& shape, uint32_t typeSize,
                                                   uint32_t statisticTypeSize, bool isUpdate, bool isBasicBlock = false,
                                                   bool isFlashOutputBrc = false);
DAVSIM_EXPORT uint32_t GetSoftMaxFlashV2MinTmpSize(const TensorShape& shape, uint32_t typeSize,
                                                   uint32_t statisticTypeSize, bool isUpdate, bool isBasicBlock = false,
                                                   bool isFlashOutputBrc = false);
DAVSIM_EXPORT uint32_t GetSoftMaxGradMaxTmpSize(const TensorShape& shape, uint32_t typeSize, bool isFront,
                                                bool isReuseSource);
DAVSIM_EXPORT uint32_t GetSoftMaxGradMinTmpSize(const TensorShape& shape, uint32_t typeSize, bool isFront,
                                                bool isReuseSource);
DAVSIM_EXPORT void GetSoftMaxFlashV3MaxMinTmpSize(const TensorShape& shape, uint32_t typeSize,
                                                  uint32_t statisticTypeSize, uint32_t& maxValue, uint32_t& minValue,
                                                  bool isUpdate, bool isBasicBlock = false);
DAVSIM_EXPORT void SoftMaxTilingFunc(const TensorShape& shape, uint32_t typeSize, uint32_t spaceBytes,
                                     DAVSIM_TILING_OF(SoftMaxTiling) tiling);
DAVSIM_EXPORT void LogSoftMaxTilingFunc(const TensorShape& shape, uint32_t typeSize, uint32_t spaceBytes,
                                        DAVSIM_TILING_OF(LogSoftMaxTiling) tiling);
DAVSIM_EXPORT void SoftMaxFlashTilingFunc(const TensorShape& shape, uint32_t typeSize, uint32_t spaceBytes,
                                          DAVSIM_TILING_OF(SoftMaxTiling) tiling, bool isUpdate = false);
DAVSIM_EXPORT void SoftMaxGradTilingFunc(const TensorShape& shape, uint32_t typeSize, uint32_t spaceBytes,
                                         DAVSIM_TILING_OF(SoftMaxTiling) tiling, bool isFront = false);
DAVSIM_EXPORT void SoftMaxFlashV2TilingFunc(const TensorShape& shape, uint32_t typeSize, uint32_t statisticTypeSize,
                                            uint32_t spaceBytes, DAVSIM_TILING_OF(SoftMaxTiling) tiling, bool isUpdate,
                                            bool isBasicBlock = false, bool isFlashOutputBrc = false);
DAVSIM_EXPORT void SoftMaxFlashV3TilingFunc(const TensorShape& shape, uint32_t typeSize, uint32_t statisticTypeSize,
                                            uint32_t spaceBytes, DAVSIM_TILING_OF(SoftMaxTiling) tiling, bool isUpdate,
                                            bool isBasicBlock = false);
DAVSIM_EXPORT bool IsBasicBlockInSoftMax(DAVSIM_TILING_OF(SoftMaxTiling) tiling, uint32_t typeSize = 2);

// Normalisation
DAVSIM_EXPORT void GetLayerNormMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, bool isReuseSource,
                                             uint32_t& maxValue, uint32_t& minValue);
DAVSIM_EXPORT void GetLayerNormMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, bool isReuseSource,
                                             bool isComputeRstd, bool isOnlyOutput, uint32_t& maxValue,
                                             uint32_t& minValue);
DAVSIM_EXPORT void GetNormalizeMaxMinTmpSize(const TensorShape& shape, uint32_t weightTypeSize, uint32_t typeSize,
                                             bool isReuseSource, bool isComputeRstd, bool isOnlyOutput,
                                             uint32_t& maxValue, uint32_t& minValue);
DAVSIM_EXPORT bool GetRmsNormMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, uint32_t& maxValue,
                                           uint32_t& minValue, bool isBasicBlock = false);
DAVSIM_EXPORT bool GetDeepNormMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, bool isReuseSource,
                                            bool isBasicBlock, uint32_t& maxValue, uint32_t& minValue);
DAVSIM_EXPORT void GetLayerNormGradMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, bool isReuseSource,
                                                 uint32_t& maxValue, uint32_t& minValue);
DAVSIM_EXPORT void GetLayerNormGradBetaMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, bool isReuseSource,
                                                     uint32_t& maxValue, uint32_t& minValue);
DAVSIM_EXPORT bool GetBatchNormMaxMinTmpSize(const TensorShape& shape, const TensorShape& originalShape,
                                             uint32_t typeSize, bool isReuseSource, uint32_t& maxValue,
                                             uint32_t& minValue, bool isBasicBlock = false);
DAVSIM_EXPORT void GetGroupNormMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, bool isReuseSource,
                                             uint32_t groups, uint32_t& maxValue, uint32_t& minValue);
DAVSIM_EXPORT void GetWelfordUpdateMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, uint32_t momentTypeSize,
                                                 bool isReuseSource, bool isInplace, uint32_t& maxValue,
                                                 uint32_t& minValue);
DAVSIM_EXPORT void GetWelfordFinalizeMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, bool isReuseSource,
                                                   uint32_t& maxValue, uint32_t& minValue);
DAVSIM_EXPORT void GetLayerNormNDTilingInfo(const TensorShape& shape, uint32_t spaceBytes, uint32_t typeSize,
                                            bool isReuseSource, DAVSIM_TILING_OF(LayerNormTiling) tiling);
DAVSIM_EXPORT void GetLayerNormNDTillingInfo(const TensorShape& shape, uint32_t spaceBytes, uint32_t typeSize,
                                             bool isReuseSource, DAVSIM_TILING_OF(LayerNormTiling) tiling);
DAVSIM_EXPORT void GetLayerNormNDTilingInfo(const TensorShape& shape, uint32_t spaceBytes, uint32_t typeSize,
                                            bool isReuseSource, bool isComputeRstd,
                                            DAVSIM_TILING_OF(LayerNormSeparateTiling) tiling);
DAVSIM_EXPORT bool GetDeepNormTilingInfo(const TensorShape& shape, const TensorShape& originalShape,
                                         uint32_t spaceBytes, uint32_t typeSize, bool isReuseSource, bool isBasicBlock,
                                         DAVSIM_TILING_OF(DeepNormTiling) tiling);
DAVSIM_EXPORT bool GetRmsNormTilingInfo(const TensorShape& shape, const TensorShape& originalShape, uint32_t spaceBytes,
                                        uint32_t typeSize, DAVSIM_TILING_OF(RmsNormTiling) tiling,
                                        bool isBasicBlock = false);
DAVSIM_EXPORT void GetLayerNormGradNDTilingInfo(const TensorShape& shape, uint32_t spaceBytes, uint32_t typeSize,
                                                bool isReuseSource, DAVSIM_TILING_OF(LayerNormGradTiling) tiling);
DAVSIM_EXPORT void GetLayerNormGradBetaNDTilingInfo(const TensorShape& shape, uint32_t spaceBytes, uint32_t typeSize,
                                                    bool isReuseSource,
                                                    DAVSIM_TILING_OF(LayerNormGradBetaTiling) tiling);
DAVSIM_EXPORT bool GetBatchNormNDTilingInfo(const TensorShape& shape, const TensorShape& originalShape,
                                            uint32_t spaceBytes, uint32_t typeSize, bool isReuseSource,
                                            DAVSIM_TILING_OF(BatchNormTiling) tiling, bool isBasicBlock = false);
DAVSIM_EXPORT void GetGroupNormNDTilingInfo(const TensorShape& shape, uint32_t spaceBytes, uint32_t typeSize,
                                            bool isReuseSource, uint32_t groups,
                                            DAVSIM_TILING_OF(GroupNormTiling) tiling);

// Reductions and sorting
DAVSIM_EXPORT void GetSumMaxMinTmpSize(uint32_t n, uint32_t typeSize, bool isReuseSource, uint32_t& maxValue,
                                       uint32_t& minValue);
DAVSIM_EXPORT void GetMeanMaxMinTmpSize(uint32_t n, uint32_t typeSize, uint32_t accumulatorTypeSize, bool isReuseSource,
                                        uint32_t& maxValue, uint32_t& minValue);
DAVSIM_EXPORT void GetMeanTmpBufferFactorSize(uint32_t typeSize, uint32_t& maxLiveNodeCount, uint32_t& extraBuffer);
DAVSIM_EXPORT void GetReduceSumMaxMinTmpSize(const TensorShape& shape, TensorDataType type, ReducePattern pattern,
                                             bool isSrcInnerPad, bool isReuseSource, uint32_t& maxValue,
                                             uint32_t& minValue);
DAVSIM_EXPORT void GetReduceMeanMaxMinTmpSize(const TensorShape& shape, TensorDataType type, ReducePattern pattern,
                                              bool isSrcInnerPad, bool isReuseSource, uint32_t& maxValue,
                                              uint32_t& minValue);
DAVSIM_EXPORT void GetReduceMaxMaxMinTmpSize(const TensorShape& shape, TensorDataType type, ReducePattern pattern,
                                             bool isSrcInnerPad, bool isReuseSource, uint32_t& maxValue,
                                             uint32_t& minValue);
DAVSIM_EXPORT void GetReduceMinMaxMinTmpSize(const TensorShape& shape, TensorDataType type, ReducePattern pattern,
                                             bool isSrcInnerPad, bool isReuseSource, uint32_t& maxValue,
                                             uint32_t& minValue);
DAVSIM_EXPORT void GetReduceProdMaxMinTmpSize(const TensorShape& shape, TensorDataType type, ReducePattern pattern,
                                              bool isSrcInnerPad, bool isReuseSource, uint32_t& maxValue,
                                              uint32_t& minValue);
DAVSIM_EXPORT void GetReduceAnyMaxMinTmpSize(const TensorShape& shape, TensorDataType type, ReducePattern pattern,
                                             bool isSrcInnerPad, bool isReuseSource, uint32_t& maxValue,
                                             uint32_t& minValue);
DAVSIM_EXPORT void GetReduceAllMaxMinTmpSize(const TensorShape& shape, TensorDataType type, ReducePattern pattern,
                                             bool isSrcInnerPad, bool isReuseSource, uint32_t& maxValue,
                                             uint32_t& minValue);
DAVSIM_EXPORT void GetReduceXorSumMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, bool isReuseSource,
                                                uint32_t& maxValue, uint32_t& minValue);
DAVSIM_EXPORT bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform, int32_t inner,
                                        int32_t outter, bool isReuseSource, bool isInitIndex, TopKMode mode,
                                        bool isLargest, uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue);
DAVSIM_EXPORT bool TopKTilingFunc(const platform_ascendc::PlatformAscendC& platform, int32_t inner, int32_t outter,
                                  int32_t k, uint32_t typeSize, bool isInitIndex, TopKMode mode, bool isLargest,
                                  DAVSIM_TILING_OF(TopkTiling) tiling);
DAVSIM_EXPORT uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC& platform, uint32_t count,
                                      uint32_t typeSize);
DAVSIM_EXPORT uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC& platform, uint32_t count,
                                        uint32_t typeSize);

/// The answer is that of the merge sort, which is GetSortTmpSize's, whatever the config.
DAVSIM_INLINE void GetSortMaxMinTmpSize(const TensorShape& shape, TensorDataType valueType,
                                        TensorDataType /*indexType*/, bool /*isReuseSource*/,
                                        const SortConfig& /*config*/, uint32_t& maxValue, uint32_t& minValue) {
    maxValue = GetSortTmpSize(*platform_ascendc::PlatformAscendCManager::GetInstance(), shape.GetShapeSize(),
                              ge::GetSizeByDataType(valueType));
    minValue = maxValue;
}

// Shapes and layouts
DAVSIM_EXPORT void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform,
                                             const TensorShape& shape, const TensorShape& dstShape, uint32_t typeSize,
                                             bool isReuseSource, uint32_t& maxValue, uint32_t& minValue);
DAVSIM_EXPORT void GetPadMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, uint32_t& maxValue,
                                       uint32_t& minValue);
DAVSIM_EXPORT void PadTilingFunc(const TensorShape& shape, const TensorShape& originalShape, uint32_t spaceBytes,
                                 uint32_t typeSize, DAVSIM_TILING_OF(PadTiling) tiling);
DAVSIM_EXPORT void GetUnPadMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform, const TensorShape& shape,
                                         uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue);
DAVSIM_EXPORT void UnPadTilingFunc(const TensorShape& shape, uint32_t spaceBytes, uint32_t typeSize,
                                   DAVSIM_TILING_OF(UnPadTiling) tiling);
DAVSIM_EXPORT void GetTransposeMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, uint32_t transposeType,
                                             uint32_t& maxValue, uint32_t& minValue);
DAVSIM_EXPORT void GetTransposeTilingInfo(const TensorShape& shape, uint32_t spaceBytes, uint32_t typeSize,
                                          uint32_t transposeType, DAVSIM_TILING_OF(ConfusionTransposeTiling) tiling);
DAVSIM_EXPORT void GetConfusionTransposeMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize,
                                                      uint32_t transposeType, uint32_t& maxValue, uint32_t& minValue);
DAVSIM_EXPORT void GetConfusionTransposeTilingInfo(const TensorShape& shape, uint32_t spaceBytes, uint32_t typeSize,
                                                   uint32_t transposeType,
                                                   DAVSIM_TILING_OF(ConfusionTransposeTiling) tiling);
DAVSIM_EXPORT void GetConfusionTransposeOnlyTilingInfo(const TensorShape& shape, uint32_t spaceBytes, uint32_t typeSize,
                                                       DAVSIM_TILING_OF(ConfusionTransposeTiling) tiling);
DAVSIM_EXPORT bool GetTransDataMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform,
                                             const TensorShape& shape, const TensorShape& dstShape, TensorDataType type,
                                             const TransDataConfig& config, uint32_t& maxValue, uint32_t& minValue);

} // namespace AscendC
