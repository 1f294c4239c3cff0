// The softmax family. Each row's sum and maximum fill a block, unless a config asks for them packed.
#pragma once

#include "ascendc/rows/operand.h"
#include "ascendc/rows/tilings.h"

namespace AscendC {

/// `src` is the padded shape and `ori` the true one.
struct SoftMaxShapeInfo {
    uint32_t srcM = 0;
    uint32_t srcK = 0;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;
};

struct SoftMaxParams {
    uint32_t srcM = 0;
    uint32_t srcK = 0;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;
    uint32_t loopCnt = 1;
    uint32_t splitMeanCnt = 8;
    float alpha = 0.9375F;
};

enum class SoftmaxMode : uint8_t { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

struct SoftmaxConfig {
    bool isCheckTiling = true;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;
    SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;
};
inline constexpr SoftmaxConfig DAVSIM_GIVES_WAY SOFTMAX_DEFAULT_CFG = {};

} // namespace AscendC

namespace davsim::ascendc::rowwise {

/// The shape comes from `info`, or else from the source's ShapeInfo, or else from the tiling.
struct SoftmaxShape {
    AscendC::SoftMaxShapeInfo info;
    uint32_t tiling_rows;
    uint32_t tiling_columns;
    uint32_t rows_at_once;
    bool is_nz;
    bool packed_statistics;

    template <typename Tiling>
    DAVSIM_INLINE SoftmaxShape(const AscendC::SoftMaxShapeInfo& info, const Tiling& tiling, bool is_nz = false,
                               const AscendC::SoftmaxConfig& config = {})
        : info(info), tiling_rows(tiling.srcM), tiling_columns(tiling.srcK), rows_at_once(tiling.splitM), is_nz(is_nz),
          packed_statistics(config.mode == AscendC::SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC) {}
};

#if DAVSIM_ARCH == 3510
constexpr bool ignores_constant_shape = true;
#else
constexpr bool ignores_constant_shape = false;
#endif

/// A config may hold the shape as constants, which then replace the argument. The 950 ignores them.
template <const AscendC::SoftmaxConfig& config, typename T>
DAVSIM_INLINE decltype(auto) configured(const AscendC::SoftMaxShapeInfo& shape) {
    constexpr uint32_t rows = config.oriSrcM, columns = config.oriSrcK, block = 32 / sizeof(T);
    if constexpr (rows != 0 && columns != 0 && !ignores_constant_shape) {
        return AscendC::SoftMaxShapeInfo{rows, (columns + block - 1) / block * block, rows, columns};
    } else {
        return shape;
    }
}

enum class SoftmaxKind : uint8_t { Plain, Log, Simple, Flash, FlashV2, FlashV3 };

struct SoftmaxOperands {
    Operand dst, sum, max, src;
    Operand exp_max = {}, in_sum = {}, in_max = {}; ///< Of an update
    Operand own_max = {};                           ///< The maximum of this source alone
    Operand mean = {}, in_mean = {};
};

DAVSIM_EXPORT_AS(Vector)
void softmax(SoftmaxKind kind, const SoftmaxOperands& operands, Operand tmp, const SoftmaxShape& shape,
             bool is_update = false, const AscendC::SoftMaxParams* params = nullptr);
DAVSIM_EXPORT_AS(Vector)
void softmax_grad(Operand dst, Operand grad, Operand src, Operand tmp, const SoftmaxShape& shape, bool is_front);
DAVSIM_EXPORT_AS(Vector)
bool adjust_softmax(Operand result, Operand max, uint32_t from_bits, uint64_t to_bits,
                    const AscendC::SoftMaxShapeInfo& info, bool is_nz, bool packed_max);

/// The temporary space for one row: a repeat to fold it into, one to three blocks for its statistics, and, if the
/// elements are halves, a copy of it as floats.
DAVSIM_INLINE constexpr uint32_t softmax_row_bytes(uint32_t columns, uint32_t element_bytes, bool is_update) {
    const bool is_half = element_bytes == 2;
    return 256 + (is_update ? 3 : is_half ? 2 : 1) * 32 + (is_half ? (columns + 15) / 16 * 64 : 0);
}

/// Takes as many rows at once as the space holds. If that is not all, and is 8 or more, it is rounded down to a
/// multiple of 8.
DAVSIM_INLINE constexpr SoftMaxTiling softmax_tiling(uint32_t rows, uint32_t columns, uint32_t element_bytes,
                                                     uint32_t statistic_bytes, uint32_t space_bytes, bool is_update) {
    const uint32_t fitting = space_bytes / softmax_row_bytes(columns, element_bytes, is_update);
    const uint32_t most = fitting >= rows ? rows : fitting >= 8 ? fitting / 8 * 8 : fitting;
    const uint32_t split = most == 0 ? 1 : most;
    const uint32_t per_block = statistic_bytes == 2 ? 16 : 8;
    const uint32_t tail = rows % split;
    return {rows,           columns,         rows * columns, rows,      per_block,         rows * per_block, split,
            columns,        split * columns, split,          per_block, split * per_block, rows / split,     tail,
            tail * columns, tail * per_block};
}

} // namespace davsim::ascendc::rowwise

namespace AscendC {

// The element types are deduced apart from T, which covers the forms with half data and float statistics.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parameters
#define DAVSIM_SOFTMAX(TMP, ...)                                                                                       \
    template <typename T = void, bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false,   \
              const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, typename D, typename S>                               \
    DAVSIM_INLINE void SoftMax(const LocalTensor<D>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max,        \
                               const LocalTensor<D>& src, __VA_ARGS__ const SoftMaxTiling& tiling,                     \
                               const SoftMaxShapeInfo& shape = {}) {                                                   \
        DAVSIM_REQUIRE(SoftMax, D);                                                                                    \
        using namespace davsim::ascendc::rowwise;                                                                      \
        softmax(SoftmaxKind::Plain, {dst, sum, max, src}, TMP,                                                         \
                {configured<config, D>(shape), tiling, isDataFormatNZ});                                               \
    }                                                                                                                  \
    template <typename T, bool isReuseSource = false, bool isBasicBlock = false,                                       \
              const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>                                                       \
    DAVSIM_INLINE void SoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                   \
                               __VA_ARGS__ const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}) {          \
        DAVSIM_REQUIRE(SoftMax, T);                                                                                    \
        using namespace davsim::ascendc::rowwise;                                                                      \
        softmax(SoftmaxKind::Plain, {dst, {}, {}, src}, TMP, {configured<config, T>(shape), tiling});                  \
    }                                                                                                                  \
    template <typename T = void, bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false,   \
              const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, typename D, typename S>                               \
    DAVSIM_INLINE void SimpleSoftMax(const LocalTensor<D>& dst, const LocalTensor<S>& inSum,                           \
                                     const LocalTensor<S>& inMax, const LocalTensor<D>& src,                           \
                                     __VA_ARGS__ const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}) {    \
        DAVSIM_REQUIRE(SimpleSoftMax, D);                                                                              \
        using namespace davsim::ascendc::rowwise;                                                                      \
        softmax(SoftmaxKind::Simple, {dst, {}, {}, src, {}, inSum, inMax}, TMP,                                        \
                {configured<config, D>(shape), tiling, isDataFormatNZ});                                               \
    }                                                                                                                  \
    template <typename T, bool isReuseSource = false, bool isDataFormatNZ = false>                                     \
    DAVSIM_INLINE void LogSoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& sum, const LocalTensor<T>& max,     \
                                  const LocalTensor<T>& src, __VA_ARGS__ const LogSoftMaxTiling& tiling,               \
                                  const SoftMaxShapeInfo& shape = {}) {                                                \
        DAVSIM_REQUIRE(LogSoftMax, T);                                                                                 \
        using namespace davsim::ascendc::rowwise;                                                                      \
        softmax(SoftmaxKind::Log, {dst, sum, max, src}, TMP, {shape, tiling, isDataFormatNZ});                         \
    }

#define DAVSIM_SOFTMAX_FLASH(TMP, ...)                                                                                 \
    template <typename T = void, bool isReuseSource = false, bool isBasicBlock = false, typename D, typename S>        \
    DAVSIM_INLINE void SoftmaxFlash(                                                                                   \
        const LocalTensor<D>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max, const LocalTensor<D>& src,    \
        const LocalTensor<D>& expMax, const LocalTensor<S>& inSum, const LocalTensor<S>& inMax,                        \
        __VA_ARGS__ const SoftMaxTiling& tiling, bool isUpdate = false, const SoftMaxShapeInfo& shape = {}) {          \
        DAVSIM_REQUIRE(SoftmaxFlash, D);                                                                               \
        using namespace davsim::ascendc::rowwise;                                                                      \
        softmax(SoftmaxKind::Flash, {dst, sum, max, src, expMax, inSum, inMax}, TMP, {shape, tiling}, isUpdate);       \
    }                                                                                                                  \
    template <typename T = void, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,         \
              bool isDataFormatNZ = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, typename D, typename S>  \
    DAVSIM_INLINE void SoftmaxFlashV2(const LocalTensor<D>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max, \
                                      const LocalTensor<D>& src, const LocalTensor<D>& expMax,                         \
                                      const LocalTensor<S>& inSum, const LocalTensor<S>& inMax,                        \
                                      __VA_ARGS__ const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}) {   \
        DAVSIM_REQUIRE(SoftmaxFlashV2, D);                                                                             \
        using namespace davsim::ascendc::rowwise;                                                                      \
        softmax(SoftmaxKind::FlashV2, {dst, sum, max, src, expMax, inSum, inMax}, TMP,                                 \
                {configured<config, D>(shape), tiling, isDataFormatNZ, config}, isUpdate);                             \
    }                                                                                                                  \
    template <typename T, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,                \
              bool isDataFormatNZ = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>                          \
    DAVSIM_INLINE void SoftmaxFlashV2(const LocalTensor<T>& dst, const LocalTensor<T>& reduceMax,                      \
                                      const LocalTensor<T>& sum, const LocalTensor<T>& max, const LocalTensor<T>& src, \
                                      const LocalTensor<T>& expMax, const LocalTensor<T>& inSum,                       \
                                      const LocalTensor<T>& inMax, __VA_ARGS__ const SoftMaxTiling& tiling,            \
                                      const SoftMaxShapeInfo& shape = {}) {                                            \
        DAVSIM_REQUIRE(SoftmaxFlashV2, T);                                                                             \
        using namespace davsim::ascendc::rowwise;                                                                      \
        static_assert(config.mode == SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC,                                          \
                      "With reduceMax, SoftmaxFlashV2 needs the mode SOFTMAX_OUTPUT_WITHOUT_BRC");                     \
        softmax(SoftmaxKind::FlashV2, {dst, sum, max, src, expMax, inSum, inMax, reduceMax}, TMP,                      \
                {configured<config, T>(shape), tiling, false, config}, isUpdate);                                      \
    }                                                                                                                  \
    template <typename T, typename U, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,    \
              bool isDataFormatNZ = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>                          \
    DAVSIM_INLINE void SoftmaxFlashV3(const LocalTensor<T>& dst, const LocalTensor<U>& mean,                           \
                                      const LocalTensor<U>& sum, const LocalTensor<U>& max, const LocalTensor<T>& src, \
                                      const LocalTensor<T>& expMax, const LocalTensor<U>& inMean,                      \
                                      const LocalTensor<U>& inSum, const LocalTensor<U>& inMax,                        \
                                      __VA_ARGS__ const SoftMaxTiling& tiling, const SoftMaxParams& params) {          \
        DAVSIM_REQUIRE(SoftmaxFlashV3, T);                                                                             \
        using namespace davsim::ascendc::rowwise;                                                                      \
        softmax(SoftmaxKind::FlashV3, {dst, sum, max, src, expMax, inSum, inMax, {}, mean, inMean}, TMP,               \
                {{params.srcM, params.srcK, params.oriSrcM, params.oriSrcK}, tiling}, isUpdate, &params);              \
    }

#define DAVSIM_SOFTMAX_GRAD(TMP, ...)                                                                                  \
    template <typename T, bool isReuseSource = false, bool isDataFormatNZ = false>                                     \
    DAVSIM_INLINE void SoftmaxGrad(const LocalTensor<T>& dst, const LocalTensor<T>& grad, const LocalTensor<T>& src,   \
                                   __VA_ARGS__ const SoftMaxTiling& tiling, bool isFront = false,                      \
                                   const SoftMaxShapeInfo& shape = {}) {                                               \
        DAVSIM_REQUIRE(SoftmaxGrad, T);                                                                                \
        davsim::ascendc::rowwise::softmax_grad(dst, grad, src, TMP, {shape, tiling, isDataFormatNZ}, isFront);         \
    }                                                                                                                  \
    template <typename T, bool isBasicBlock = false, bool isDataFormatNZ = false>                                      \
    DAVSIM_INLINE void SoftmaxGradFront(const LocalTensor<T>& dst, const LocalTensor<T>& grad,                         \
                                        const LocalTensor<T>& src, __VA_ARGS__ const SoftMaxTiling& tiling,            \
                                        const SoftMaxShapeInfo& shape = {}) {                                          \
        DAVSIM_REQUIRE(SoftmaxGradFront, T);                                                                           \
        davsim::ascendc::rowwise::softmax_grad(dst, grad, src, TMP, {shape, tiling, isDataFormatNZ}, true);            \
    }
// NOLINTEND(bugprone-macro-parentheses)

DAVSIM_WITH_AND_WITHOUT_TMP(DAVSIM_SOFTMAX)
DAVSIM_WITH_AND_WITHOUT_TMP(DAVSIM_SOFTMAX_FLASH)
DAVSIM_WITH_AND_WITHOUT_TMP(DAVSIM_SOFTMAX_GRAD)

/// Fills each row whose maximum has the bits `from`. True if there was one.
template <typename T1, typename T2, bool isDataFormatNZ = false, uint8_t stepSizeMode = 0>
DAVSIM_INLINE bool AdjustSoftMaxRes(const LocalTensor<T1>& result, const LocalTensor<T2>& max, uint32_t from,
                                    typename LocalTensor<T1>::PrimType to, const SoftMaxShapeInfo& shape) {
    DAVSIM_REQUIRE(AdjustSoftMaxRes, T1);
    DAVSIM_REQUIRE(AdjustSoftMaxRes, T2);
    return davsim::ascendc::rowwise::adjust_softmax(result, max, from, davsim::bits_of_value(to), shape, isDataFormatNZ,
                                                    stepSizeMode != 0);
}

DAVSIM_INLINE constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shape, uint32_t dataTypeSize1,
                                                               uint32_t dataTypeSize2, uint32_t localWorkSpaceSize,
                                                               bool isUpdate = false, bool /*isBasicBlock*/ = false,
                                                               bool /*isDataFormatNZ*/ = false,
                                                               bool /*isFlashOutputBrc*/ = false) {
    return davsim::ascendc::rowwise::softmax_tiling(shape.srcM, shape.srcK, dataTypeSize1, dataTypeSize2,
                                                    localWorkSpaceSize, isUpdate);
}

DAVSIM_INLINE constexpr SoftMaxTiling SoftMaxFlashV2TilingFuncImpl(uint32_t srcM, uint32_t srcK, uint32_t dataTypeSize1,
                                                                   uint32_t dataTypeSize2, uint32_t localWorkSpaceSize,
                                                                   bool isUpdate = false, bool /*isBasicBlock*/ = false,
                                                                   bool /*isDataFormatNZ*/ = false,
                                                                   bool /*isFlashOutputBrc*/ = false) {
    return davsim::ascendc::rowwise::softmax_tiling(srcM, srcK, dataTypeSize1, dataTypeSize2, localWorkSpaceSize,
                                                    isUpdate);
}

// clang-format off
DAVSIM_REFUSE_OTHER_SCALAR(AdjustSoftMaxRes, const LocalTensor<T>&, const LocalTensor<U>&, uint32_t, S)
// clang-format on

} // namespace AscendC
