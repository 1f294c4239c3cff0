// The parameters of the Cube's loads.
#pragma once

#include "ascendc/data_copy.h"

namespace AscendC {

/// In fractals of 512 B: a stride on the side that is read, and a gap on the side that is written.
struct LoadData2DParams {
    DAVSIM_INLINE constexpr LoadData2DParams() {}
    DAVSIM_INLINE constexpr LoadData2DParams(int64_t first, int64_t repeats, int64_t sourceStride, int64_t reserved,
                                             int64_t destinationGap, bool transpose, int64_t backwards)
        : startIndex(davsim::narrow<uint16_t>(first, "startIndex")),
          repeatTimes(davsim::narrow<uint8_t>(repeats, "repeatTimes")),
          srcStride(davsim::ascendc::narrow_gap<uint16_t>(sourceStride, repeats, "srcStride")),
          sid(static_cast<uint8_t>(reserved)),
          dstGap(davsim::ascendc::narrow_gap<uint16_t>(destinationGap, repeats, "dstGap")), ifTranspose(transpose),
          addrMode(static_cast<uint8_t>(backwards)) {}

    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0;
    uint8_t sid = 0;
    uint16_t dstGap = 0;
    bool ifTranspose = false;
    uint8_t addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

/// `startIndex` and `srcStride` count squares, and the gaps fractals.
struct LoadData2dTransposeParams {
    DAVSIM_INLINE constexpr LoadData2dTransposeParams() {}
    DAVSIM_INLINE constexpr LoadData2dTransposeParams(int64_t first, int64_t repeats, int64_t sourceStride,
                                                      int64_t destinationGap, int64_t fractalGap, int64_t backwards = 0)
        : startIndex(davsim::narrow<uint16_t>(first, "startIndex")),
          repeatTimes(davsim::narrow<uint8_t>(repeats, "repeatTimes")),
          srcStride(davsim::ascendc::narrow_gap<uint16_t>(sourceStride, repeats, "srcStride")),
          dstGap(davsim::ascendc::narrow_gap<uint16_t>(destinationGap, repeats, "dstGap")),
          dstFracGap(davsim::narrow<uint16_t>(fractalGap, "dstFracGap")), addrMode(static_cast<uint8_t>(backwards)) {}

    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0;
    uint16_t dstGap = 0;
    uint16_t dstFracGap = 0;
    uint8_t addrMode = 0;
};

constexpr int32_t PAD_SIZE = 4;
enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

/// Whether a 3D load sets the core's registers from its parameters, or uses what they hold.
struct IsResetLoad3dConfig {
    bool isSetFMatrix = true;
    bool isSetPadding = true;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG{};

} // namespace AscendC

namespace davsim::ascendc {

/// The members of LoadData3DParamsV2 that do not depend on the element type.
struct Load3dFields {
    uint8_t padList[AscendC::PAD_SIZE] = {}; ///< Left, right, top, bottom
    uint16_t l1H = 0;
    uint16_t l1W = 0;
    uint16_t channelSize = 0;
    uint16_t kExtension = 0;
    uint16_t mExtension = 0;
    uint16_t kStartPt = 0;
    uint16_t mStartPt = 0;
    uint8_t strideW = 1;
    uint8_t strideH = 1;
    uint8_t filterW = 1;
    uint8_t filterH = 1;
    uint8_t dilationFilterW = 1;
    uint8_t dilationFilterH = 1;
    bool enTranspose = false;
    bool enSmallK = false;
    bool filterSizeW = false; ///< Adds 256 to `filterW`
    bool filterSizeH = false;
    bool fMatrixCtrl = false;
};

} // namespace davsim::ascendc

namespace AscendC {

template <typename T>
struct LoadData3DParamsV2 : davsim::ascendc::Load3dFields {
    DAVSIM_INLINE constexpr LoadData3DParamsV2() {}
    DAVSIM_INLINE constexpr LoadData3DParamsV2(const uint8_t pads[PAD_SIZE], int64_t height, int64_t width,
                                               int64_t channels, int64_t columns, int64_t rows, int64_t firstColumn,
                                               int64_t firstRow, int64_t stepW, int64_t stepH, int64_t tapsW,
                                               int64_t tapsH, int64_t dilationW, int64_t dilationH, bool transpose,
                                               bool smallK, T padding, bool wide = false, bool tall = false,
                                               bool rightRegister = false)
        : Load3dFields{{pads[0], pads[1], pads[2], pads[3]},
                       davsim::narrow<uint16_t>(height, "l1H"),
                       davsim::narrow<uint16_t>(width, "l1W"),
                       davsim::narrow<uint16_t>(channels, "channelSize"),
                       davsim::narrow<uint16_t>(columns, "kExtension"),
                       davsim::narrow<uint16_t>(rows, "mExtension"),
                       davsim::narrow<uint16_t>(firstColumn, "kStartPt"),
                       davsim::narrow<uint16_t>(firstRow, "mStartPt"),
                       davsim::narrow<uint8_t>(stepW, "strideW"),
                       davsim::narrow<uint8_t>(stepH, "strideH"),
                       davsim::narrow<uint8_t>(tapsW, "filterW"),
                       davsim::narrow<uint8_t>(tapsH, "filterH"),
                       davsim::narrow<uint8_t>(dilationW, "dilationFilterW"),
                       davsim::narrow<uint8_t>(dilationH, "dilationFilterH"),
                       transpose,
                       smallK,
                       wide,
                       tall,
                       rightRegister},
          padValue(padding) {}

    T padValue{};
};

/// The same, packed. The image and the padding value always come from the core's registers.
struct LoadData3DParamsV2Pro {
    DAVSIM_INLINE constexpr LoadData3DParamsV2Pro() {}
    DAVSIM_INLINE constexpr LoadData3DParamsV2Pro(int64_t channels, bool transpose, bool smallK, bool wide, bool tall,
                                                  bool rightRegister, uint64_t extents, uint64_t filter)
        : channelSize(davsim::narrow<uint16_t>(channels, "channelSize")), enTranspose(transpose), enSmallK(smallK),
          filterSizeW(wide), filterSizeH(tall), fMatrixCtrl(rightRegister), extConfig(extents), filterConfig(filter) {}

    uint16_t channelSize = 0;
    bool enTranspose = false;
    bool enSmallK = false;
    bool filterSizeW = false;
    bool filterSizeH = false;
    bool fMatrixCtrl = false;
    uint64_t extConfig = 0; ///< 16 bits each, from the lowest: kExtension, mExtension, kStartPt, mStartPt
    uint64_t filterConfig = 0x10101010101; ///< 8 bits each, W before H: the stride, the filter, the dilation
};

/// `repeatStride` counts fractals. `repeatMode` 0 repeats down the rows, and 1 across the columns.
struct LoadDataRepeatParam {
    DAVSIM_INLINE constexpr LoadDataRepeatParam() {}
    DAVSIM_INLINE constexpr LoadDataRepeatParam(int64_t stride, int64_t repeats, int64_t mode)
        : repeatStride(davsim::narrow<uint16_t>(stride, "repeatStride")),
          repeatTime(davsim::narrow<uint8_t>(repeats, "repeatTime")), repeatMode(static_cast<uint8_t>(mode)) {}

    uint16_t repeatStride = 0;
    uint8_t repeatTime = 1;
    uint8_t repeatMode = 0;
#if DAVSIM_ARCH == 3510
    uint16_t dstStride = 0; ///< Fractals from one strip of the result to the next
#endif
};

/// `blockNum` and `dstGap` count 32 B in L1, and 512 B in L0A and L0B.
template <typename T>
struct InitConstValueParams {
    DAVSIM_INLINE constexpr InitConstValueParams() {}
    DAVSIM_INLINE constexpr InitConstValueParams(int64_t repeats, int64_t blocks, int64_t gap, T value)
        : repeatTimes(davsim::narrow<uint16_t>(repeats, "repeatTimes")),
          blockNum(davsim::narrow<uint16_t>(blocks, "blockNum")),
          dstGap(davsim::ascendc::narrow_gap<uint16_t>(gap, repeats, "dstGap")), initValue(value) {}
    /// For chips that fill one fractal in each repeat. On Atlas A2, set `blockNum` as well.
    DAVSIM_INLINE constexpr InitConstValueParams(int64_t repeats, T value)
        : InitConstValueParams(repeats, 0, 0, value) {}

    uint16_t repeatTimes = 0;
    uint16_t blockNum = 0;
    uint16_t dstGap = 0;
    T initValue{};
};

// What follows belongs to other chips. Sources that serve several chips name it.

template <typename T>
struct LoadData3DParamsV1 {
    uint8_t padList[PAD_SIZE] = {};
    uint16_t l1H = 0, l1W = 0, c1Index = 0;
    uint8_t fetchFilterW = 0, fetchFilterH = 0;
    int16_t leftTopW = 0, leftTopH = 0;
    uint8_t strideW = 0, strideH = 0, filterW = 0, filterH = 0, dilationFilterW = 0, dilationFilterH = 0;
    uint8_t jumpStride = 0, repeatMode = 0, repeatTime = 0, cSize = 0;
    T padValue{};
};

/// For the 950. All count fractals: m goes down a strip, and k and the strides from strip to strip.
struct LoadData2DParamsV2 {
    DAVSIM_INLINE constexpr LoadData2DParamsV2() {}
    DAVSIM_INLINE constexpr LoadData2DParamsV2(uint32_t firstDown, uint32_t firstAcross, uint16_t down, uint16_t across,
                                               int32_t sourceStride, uint16_t destinationStride, bool transpose,
                                               uint8_t reserved)
        : mStartPosition(firstDown), kStartPosition(firstAcross), mStep(down), kStep(across), srcStride(sourceStride),
          dstStride(destinationStride), ifTranspose(transpose), sid(reserved) {}

    uint32_t mStartPosition = 0, kStartPosition = 0;
    uint16_t mStep = 0, kStep = 0;
    int32_t srcStride = 0;
    uint16_t dstStride = 0;
    bool ifTranspose = false;
    uint8_t sid = 0;
};

} // namespace AscendC
