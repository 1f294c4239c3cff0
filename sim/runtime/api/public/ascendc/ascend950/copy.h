// The copies that the Ascend 950 adds between global memory and UB: ND-DMA, loop mode and compact rows.
#pragma once

#include "ascendc/data_copy.h"
#include "davsim/intrinsics/strided_copy.h"

namespace AscendC {

enum class PaddingMode : uint8_t { Normal, Compact };
enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };

/// Strides are in bytes, start to start.
struct LoopModeParams {
    uint32_t loop1Size = 0;
    uint32_t loop2Size = 0;
    uint64_t loop1SrcStride = 0;
    uint64_t loop1DstStride = 0;
    uint64_t loop2SrcStride = 0;
    uint64_t loop2DstStride = 0;
};

struct NdDmaConfig {
    static constexpr uint16_t unsetPad = 0xffff;
    bool isNearestValueMode = false;
    uint16_t loopLpSize = unsetPad;
    uint16_t loopRpSize = unsetPad;
    bool ascOptimize = false;
};
inline constexpr NdDmaConfig kDefaultNdDmaConfig{};

/// In elements, innermost first.
template <uint8_t dim>
struct NdDmaLoopInfo {
    static_assert(dim >= 1 && dim <= davsim::StridedCopy::most_axes, "ND-DMA has 1 to 5 dimensions");
    uint64_t loopSrcStride[dim] = {};
    uint32_t loopDstStride[dim] = {};
    uint32_t loopSize[dim] = {};
    uint8_t loopLpSize[dim] = {};
    uint8_t loopRpSize[dim] = {};
};

template <typename T, uint8_t dim>
struct NdDmaParams {
    NdDmaLoopInfo<dim> loopInfo;
    T constantValue;
};

// Their older names.
using MultiCopyConfig = NdDmaConfig;
inline constexpr MultiCopyConfig kDefaultMultiCopyConfig{};
template <uint8_t dim>
using MultiCopyLoopInfo = NdDmaLoopInfo<dim>;
template <typename T, uint8_t dim>
using MultiCopyParams = NdDmaParams<T, dim>;

} // namespace AscendC

namespace davsim::ascendc {

/// Null ends the mode.
DAVSIM_EXPORT void set_copy_loops(const AscendC::LoopModeParams* loops, AscendC::DataCopyMVType direction);
DAVSIM_EXPORT_AS(Copy)
void data_copy_compact(Address destination, Address source, const AscendC::DataCopyExtParams& params, PadRequest pad);

} // namespace davsim::ascendc

namespace AscendC {

template <typename T, uint8_t dim, const NdDmaConfig& config = kDefaultNdDmaConfig>
DAVSIM_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const NdDmaParams<T, dim>& params) {
    const NdDmaLoopInfo<dim>& loops = params.loopInfo;
    davsim::StridedCopy copy;
    for (unsigned i = 0; i < dim; ++i) {
        copy.axes[i] = {loops.loopSrcStride[i] * sizeof(T), loops.loopDstStride[i] * sizeof(T), loops.loopSize[i],
                        config.loopLpSize == NdDmaConfig::unsetPad ? uint16_t{loops.loopLpSize[i]} : config.loopLpSize,
                        config.loopRpSize == NdDmaConfig::unsetPad ? uint16_t{loops.loopRpSize[i]} : config.loopRpSize};
    }
    copy.pad_bits = davsim::bits_of_value(params.constantValue);
    copy.element_bytes = sizeof(T);
    copy.pad = config.isNearestValueMode ? davsim::StridedCopy::Pad::Nearest : davsim::StridedCopy::Pad::Constant;
    davsim::copy_through_cache(dst.davsim_address(), src.davsim_address(), copy);
}

DAVSIM_INLINE void NdDmaDci() { davsim::drop_copy_cache(); }

DAVSIM_INLINE void SetLoopModePara(const LoopModeParams& loopParams, DataCopyMVType type) {
    davsim::ascendc::set_copy_loops(&loopParams, type);
}
DAVSIM_INLINE void ResetLoopModePara(DataCopyMVType type) { davsim::ascendc::set_copy_loops(nullptr, type); }

template <typename T, PaddingMode mode>
DAVSIM_INLINE void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& params,
                               const DataCopyPadExtParams<T>& pad) {
    if constexpr (mode == PaddingMode::Compact) {
        davsim::ascendc::data_copy_compact(dst.davsim_address(), src.davsim_address(), params,
                                           davsim::ascendc::pad_request<T>(pad));
    } else {
        DataCopyPad(dst, src, params, pad);
    }
}
template <typename T, PaddingMode mode>
DAVSIM_INLINE void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& params) {
    if constexpr (mode == PaddingMode::Compact) {
        davsim::ascendc::data_copy_compact(dst.davsim_address(), src.davsim_address(), params,
                                           {.element_bytes = sizeof(T)});
    } else {
        DataCopyPad(dst, src, params);
    }
}

} // namespace AscendC
