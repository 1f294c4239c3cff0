// Functions that change a tensor's shape or layout: Broadcast, Pad, UnPad, Transpose and TransData.
#pragma once

#include "ascendc/layout.h"
#include "ascendc/rows/operand.h"
#include "ascendc/rows/options.h"
#include "ascendc/rows/tilings.h"

namespace AscendC {

enum class TransposeType : uint8_t;

/// In columns.
struct PadParams {
    uint16_t leftPad = 0;
    uint16_t rightPad = 0;
    int32_t padValue = 0;

    PadParams() = default;
    DAVSIM_INLINE constexpr PadParams(uint16_t left, uint16_t right, int32_t value)
        : leftPad(left), rightPad(right), padValue(value) {}
};
struct UnPadParams {
    uint16_t leftPad = 0;
    uint16_t rightPad = 0;

    UnPadParams() = default;
    DAVSIM_INLINE constexpr UnPadParams(uint16_t left, uint16_t right) : leftPad(left), rightPad(right) {}
};

template <typename T, typename U>
struct TransDataParams {
    T srcLayout;
    U dstLayout;
};

} // namespace AscendC

namespace davsim::ascendc::rowwise {

/// The extents of NCDHW.
struct Volume {
    uint32_t n, c, d, h, w;
};

DAVSIM_EXPORT_AS(Vector)
void broadcast(Operand dst, Operand src, Operand tmp, int dimensions, int axis, const uint32_t* dst_shape,
               const uint32_t* src_shape);
DAVSIM_EXPORT_AS(Vector)
void pad(Operand dst, Operand src, Operand tmp, const AscendC::PadParams& params, const PadTiling& tiling);
DAVSIM_EXPORT_AS(Vector)
void unpad(Operand dst, Operand src, Operand tmp, const AscendC::UnPadParams& params, const UnPadTiling& tiling);
DAVSIM_EXPORT_AS(Vector)
void transpose_axes(Operand dst, Operand src, Operand tmp, AscendC::TransposeType type,
                    const ConfusionTransposeTiling& tiling);
DAVSIM_EXPORT_AS(Vector)
void trans_data(Operand dst, Operand src, Operand tmp, AscendC::TransDataConfig config, const Volume& volume);

template <typename Layout>
DAVSIM_INLINE Volume volume_of(const Layout& layout) {
    const auto& [n, c, d, h, w] = layout.GetShape();
    return {static_cast<uint32_t>(n), static_cast<uint32_t>(c), static_cast<uint32_t>(d), static_cast<uint32_t>(h),
            static_cast<uint32_t>(w)};
}

} // namespace davsim::ascendc::rowwise

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and parameters
#define DAVSIM_BROADCAST(Name)                                                                                         \
    template <typename T, int32_t dim, int32_t axis, bool isReuseSource = false>                                       \
    DAVSIM_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t dstShape[],           \
                            const uint32_t srcShape[]) {                                                               \
        davsim::ascendc::rowwise::broadcast(dst, src, {}, dim, axis, dstShape, srcShape);                              \
    }                                                                                                                  \
    template <typename T, int32_t dim, int32_t axis, bool isReuseSource = false>                                       \
    DAVSIM_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t dstShape[],           \
                            const uint32_t srcShape[], const LocalTensor<uint8_t>& sharedTmpBuffer) {                  \
        davsim::ascendc::rowwise::broadcast(dst, src, sharedTmpBuffer, dim, axis, dstShape, srcShape);                 \
    }

#define DAVSIM_TRANSPOSE_AXES(Name, TMP, ...)                                                                          \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__ TransposeType type,      \
                            const ConfusionTransposeTiling& tiling) {                                                  \
        DAVSIM_REQUIRE(Transpose, T);                                                                                  \
        davsim::ascendc::rowwise::transpose_axes(dst, src, TMP, type, tiling);                                         \
    }

#define DAVSIM_RESHAPES(TMP, ...)                                                                                      \
    DAVSIM_TRANSPOSE_AXES(Transpose, TMP, __VA_ARGS__)                                                                 \
    DAVSIM_TRANSPOSE_AXES(ConfusionTranspose, TMP, __VA_ARGS__)                                                        \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void Pad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PadParams& params,              \
                           __VA_ARGS__ const PadTiling& tiling) {                                                      \
        DAVSIM_REQUIRE(Pad, T);                                                                                        \
        davsim::ascendc::rowwise::pad(dst, src, TMP, params, tiling);                                                  \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void UnPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const UnPadParams& params,          \
                             __VA_ARGS__ const UnPadTiling& tiling) {                                                  \
        DAVSIM_REQUIRE(UnPad, T);                                                                                      \
        davsim::ascendc::rowwise::unpad(dst, src, TMP, params, tiling);                                                \
    }                                                                                                                  \
    template <const TransDataConfig& config, typename T, typename U, typename S>                                       \
    DAVSIM_INLINE void TransData(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                 \
                                 __VA_ARGS__ const TransDataParams<U, S>& params) {                                    \
        DAVSIM_REQUIRE(TransData, T);                                                                                  \
        using namespace davsim::ascendc::rowwise;                                                                      \
        if constexpr (config.srcFormat == DataFormat::NCDHW) {                                                         \
            trans_data(dst, src, TMP, config, volume_of(params.srcLayout));                                            \
        } else {                                                                                                       \
            trans_data(dst, src, TMP, config, volume_of(params.dstLayout));                                            \
        }                                                                                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)

DAVSIM_BROADCAST(Broadcast)
DAVSIM_BROADCAST(BroadCast)
DAVSIM_WITH_AND_WITHOUT_TMP(DAVSIM_RESHAPES)

} // namespace AscendC
