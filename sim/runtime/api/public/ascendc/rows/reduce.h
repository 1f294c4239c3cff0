// Reductions of a matrix along one axis, and TopK.
#pragma once

#include "ascendc/rows/operand.h"
#include "ascendc/rows/options.h"
#include "ascendc/rows/tilings.h"

namespace AscendC {

/// `outter` rows of `n` elements, padded to `inner`.
struct SumParams {
    uint32_t outter = 1;
    uint32_t inner = 0;
    uint32_t n = 0;
};
struct MeanParams {
    uint32_t outter = 1;
    uint32_t inner = 0;
    uint32_t n = 0;
};
struct TopKInfo {
    int32_t outter = 1;
    int32_t inner = 0;
    int32_t n = 0;
};

/// R is the axis that is reduced, and A the one that stays.
namespace Pattern::Reduce {
struct AR {
    static constexpr ReducePattern value = ReducePattern::AR;
};
struct RA {
    static constexpr ReducePattern value = ReducePattern::RA;
};
} // namespace Pattern::Reduce

} // namespace AscendC

namespace davsim::ascendc::rowwise {

enum class Fold : uint8_t { ReduceSum, ReduceMean, ReduceMax, ReduceMin, ReduceProd, ReduceAny, ReduceAll };

DAVSIM_EXPORT_AS(Vector) void sum(Operand dst, Operand src, Operand tmp, const Extent& extent);
DAVSIM_EXPORT_AS(Vector) void mean(Operand dst, Operand src, Operand tmp, const Extent& extent, DataType accumulator);
DAVSIM_EXPORT_AS(Vector)
void reduce_axis(Fold fold, AscendC::ReducePattern pattern, Operand dst, Operand src, Operand tmp,
                 const uint32_t* shape, bool is_padded, bool reuses_source);
DAVSIM_EXPORT_AS(Vector) void reduce_xor_sum(Operand dst, Operand a, Operand b, Operand tmp, uint32_t count);

struct TopKOperands {
    Operand values, indices, src, src_indices, finished;
};
DAVSIM_EXPORT_AS(Vector)
void top_k(const TopKOperands& operands, Operand tmp, int32_t k, const AscendC::TopKInfo& info, AscendC::TopKMode mode,
           bool is_largest);

} // namespace davsim::ascendc::rowwise

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and parameters
#define DAVSIM_REDUCE_AXIS(Name, TMP, ...)                                                                             \
    template <typename T, typename pattern, bool isReuseSource = false>                                                \
    DAVSIM_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                      \
                            __VA_ARGS__ const uint32_t srcShape[], bool srcInnerPad) {                                 \
        DAVSIM_REQUIRE(Axis##Name, T);                                                                                 \
        using namespace davsim::ascendc::rowwise;                                                                      \
        reduce_axis(Fold::Name, pattern::value, dst, src, TMP, srcShape, srcInnerPad, isReuseSource);                  \
    }

#define DAVSIM_ROW_REDUCTIONS(TMP, ...)                                                                                \
    DAVSIM_REDUCE_AXIS(ReduceSum, TMP, __VA_ARGS__)                                                                    \
    DAVSIM_REDUCE_AXIS(ReduceMean, TMP, __VA_ARGS__)                                                                   \
    DAVSIM_REDUCE_AXIS(ReduceMax, TMP, __VA_ARGS__)                                                                    \
    DAVSIM_REDUCE_AXIS(ReduceMin, TMP, __VA_ARGS__)                                                                    \
    DAVSIM_REDUCE_AXIS(ReduceProd, TMP, __VA_ARGS__)                                                                   \
    DAVSIM_REDUCE_AXIS(ReduceAny, TMP, __VA_ARGS__)                                                                    \
    DAVSIM_REDUCE_AXIS(ReduceAll, TMP, __VA_ARGS__)                                                                    \
    template <typename T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false>               \
    DAVSIM_INLINE void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                       \
                           __VA_ARGS__ const SumParams& params) {                                                      \
        DAVSIM_REQUIRE(Sum, T);                                                                                        \
        davsim::ascendc::rowwise::sum(dst, src, TMP, {params.outter, params.n, params.inner});                         \
    }                                                                                                                  \
    template <typename T, typename accType = T, bool isReuseSource = false, bool isBasicBlock = false,                 \
              int32_t reduceDim = -1>                                                                                  \
    DAVSIM_INLINE void Mean(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                      \
                            __VA_ARGS__ const MeanParams& params) {                                                    \
        DAVSIM_REQUIRE(Mean, T);                                                                                       \
        davsim::ascendc::rowwise::mean(dst, src, TMP, {params.outter, params.n, params.inner},                         \
                                       davsim::type_of<accType>);                                                      \
    }                                                                                                                  \
    template <typename T, bool isReuseSource = false>                                                                  \
    DAVSIM_INLINE void ReduceXorSum(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, \
                                    __VA_ARGS__ uint32_t count) {                                                      \
        DAVSIM_REQUIRE(ReduceXorSum, T);                                                                               \
        davsim::ascendc::rowwise::reduce_xor_sum(dst, src0, src1, TMP, count);                                         \
    }                                                                                                                  \
    template <typename T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSrc = false,                 \
              TopKMode topkMode = TopKMode::TOPK_NORMAL>                                                               \
    DAVSIM_INLINE void TopK(const LocalTensor<T>& values, const LocalTensor<int32_t>& indices,                         \
                            const LocalTensor<T>& src, const LocalTensor<int32_t>& srcIndices,                         \
                            const LocalTensor<bool>& finished, __VA_ARGS__ int32_t k, const TopkTiling& /*tiling*/,    \
                            const TopKInfo& info, bool isLargest = true) {                                             \
        DAVSIM_REQUIRE(TopK, T);                                                                                       \
        using namespace davsim::ascendc::rowwise;                                                                      \
        top_k({values, indices, src, Operand(srcIndices).only_if(isInitIndex),                                         \
               Operand(finished.ReinterpretCast<uint8_t>()).only_if(isHasfinish)},                                     \
              TMP, k, info, topkMode, isLargest);                                                                      \
    }
// NOLINTEND(bugprone-macro-parentheses)

DAVSIM_WITH_AND_WITHOUT_TMP(DAVSIM_ROW_REDUCTIONS)

} // namespace AscendC
