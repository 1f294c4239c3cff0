// Normalisation layers and their gradients. Means and variances are packed, one element for each row.
#pragma once

#include "ascendc/rows/operand.h"
#include "ascendc/rows/options.h"
#include "ascendc/rows/tilings.h"

namespace AscendC {

struct LayerNormConfig {
    bool isNoBeta = false;
    bool isNoGamma = false;
    bool isOnlyOutput = false;
    bool isOutputRstd = true;
};
inline constexpr LayerNormConfig LNCFG_NORM = {};

struct NormalizeConfig {
    ReducePattern reducePattern = ReducePattern::AR;
    int32_t aLength = -1;
    bool isNoBeta = false;
    bool isNoGamma = false;
    bool isOnlyOutput = false;
};
inline constexpr NormalizeConfig NLCFG_NORM = {};

struct LayerNormPara {
    uint32_t aLength = 0;
    uint32_t rLength = 0;
    uint32_t rLengthWithPadding = 0;
};
struct NormalizePara {
    uint32_t aLength = 0;
    uint32_t rLength = 0;
    uint32_t rLengthWithPadding = 0;
};
struct LayerNormGradShapeInfo {
    DataFormat dataFormat = DataFormat::ND;
};

struct WelfordUpdateConfig {
    bool isInplace = false;
};
inline constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG = {};

struct WelfordUpdateParam {
    uint32_t rnLength = 0;
    uint32_t abLength = 0;
    uint32_t abComputeLength = 0;
    float nRec = 0;
};
struct WelfordFinalizePara {
    uint32_t rnLength = 0;
    uint32_t abLength = 0;
    uint32_t headCount = 0;
    uint32_t headCountLength = 0;
    uint32_t tailCount = 0;
    uint32_t tailCountLength = 0;
    float abRec = 0;
    float rRec = 0;
    float rRecWithCorrection = 0;
};
struct WelfordFinalizeConfig {
    bool isCorrection = false; ///< For the Ascend 950
};
inline constexpr WelfordFinalizeConfig WFFINALIZE_DEFAULT_CFG{};

} // namespace AscendC

namespace davsim::ascendc::rowwise {

enum class NormKind : uint8_t { LayerNorm, LayerNormRstd, RmsNorm, DeepNorm, Normalize };

/// Normalize reads the mean and the variance; the others write them.
struct NormOperands {
    Operand dst, src, gamma;
    Operand beta = {}, mean = {}, variance = {}, rstd = {};
    Operand residual = {}; ///< DeepNorm works on alpha * src + residual
    float alpha = 1;
};
struct NormGradOperands {
    Operand dx, normalized, dy, src, variance, mean, gamma;
};
struct Moments {
    Operand mean, variance;
};

/// What a tiling says. The functions trust it.
struct NormPlan {
    Extent extent;
    uint32_t covered_rows = 0; ///< By its rounds and its tail
    float share = 0;           ///< Of a column in a mean
    bool reuses_source = false;
};

DAVSIM_EXPORT_AS(Vector)
void normalize(NormKind kind, const NormOperands& operands, Operand tmp, const NormPlan& plan, float epsilon);
DAVSIM_EXPORT_AS(Vector)
void batch_norm(const NormOperands& operands, Operand tmp, const BatchNormTiling& tiling, float epsilon);
DAVSIM_EXPORT_AS(Vector)
void group_norm(const NormOperands& operands, Operand tmp, const GroupNormTiling& tiling, float epsilon);
DAVSIM_EXPORT_AS(Vector)
void layer_norm_grad(const NormGradOperands& operands, Operand tmp, const Extent& extent, float epsilon);
DAVSIM_EXPORT_AS(Vector)
void layer_norm_grad_beta(Operand dgamma, Operand dbeta, Operand normalized, Operand dy, Operand tmp,
                          const Extent& extent);
DAVSIM_EXPORT_AS(Vector)
void welford_update(const Moments& out, const Moments& in, Operand src, Operand tmp,
                    const AscendC::WelfordUpdateParam& params, bool copies_rest);
DAVSIM_EXPORT_AS(Vector)
void welford_finalize(const Moments& out, const Moments& in, Operand counts, Operand tmp,
                      const AscendC::WelfordFinalizePara& params, bool corrects);

template <typename Tiling>
DAVSIM_INLINE Extent extent_of(const Tiling& tiling, uint32_t rows_at_once) {
    return {tiling.bLength * tiling.sLength, tiling.originalHLength, tiling.hLength, rows_at_once};
}
template <typename Tiling>
DAVSIM_INLINE NormPlan plan_of(const Tiling& tiling, bool reuses_source) {
    const uint32_t elements = tiling.loopRound * tiling.inputRoundSize + tiling.inputTailSize;
    return {extent_of(tiling, tiling.bsCurLength), tiling.hLength == 0 ? 0 : elements / tiling.hLength,
            tiling.lastDimValueBack, reuses_source};
}
DAVSIM_INLINE NormPlan plan_of(const RmsNormTiling& tiling) {
    return {extent_of(tiling, tiling.mainBsLength), tiling.loopRound * tiling.mainBsLength + tiling.tailBsLength,
            tiling.reciprocalOfHLength};
}
template <typename Para>
DAVSIM_INLINE NormPlan plan_of_shape(const Para& para, uint32_t rows_at_once = 0) {
    return {{para.aLength, para.rLength, para.rLengthWithPadding, rows_at_once},
            para.aLength,
            1 / static_cast<float>(para.rLength)};
}

} // namespace davsim::ascendc::rowwise

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parameters
#define DAVSIM_NORMS(TMP, ...)                                                                                         \
    template <typename T, bool isReuseSource = false>                                                                  \
    DAVSIM_INLINE void LayerNorm(                                                                                      \
        const LocalTensor<T>& dst, const LocalTensor<T>& mean, const LocalTensor<T>& variance,                         \
        const LocalTensor<T>& src, const LocalTensor<T>& gamma, const LocalTensor<T>& beta,                            \
        __VA_ARGS__ typename LocalTensor<T>::PrimType epsilon, const LayerNormTiling& tiling) {                        \
        DAVSIM_REQUIRE(LayerNorm, T);                                                                                  \
        using namespace davsim::ascendc::rowwise;                                                                      \
        normalize(NormKind::LayerNorm, {dst, src, gamma, beta, mean, variance}, TMP, plan_of(tiling, isReuseSource),   \
                  static_cast<float>(epsilon));                                                                        \
    }                                                                                                                  \
    template <typename U, typename T, bool isReuseSource = false, const LayerNormConfig& config = LNCFG_NORM>          \
    DAVSIM_INLINE void LayerNorm(const LocalTensor<T>& dst, const LocalTensor<float>& mean,                            \
                                 const LocalTensor<float>& rstd, const LocalTensor<T>& src,                            \
                                 const LocalTensor<U>& gamma, const LocalTensor<U>& beta, float epsilon,               \
                                 __VA_ARGS__ const LayerNormPara& para, const LayerNormSeparateTiling& tiling) {       \
        DAVSIM_REQUIRE(LayerNorm, T);                                                                                  \
        using namespace davsim::ascendc::rowwise;                                                                      \
        static_assert(config.isOutputRstd && !config.isOnlyOutput, "On Atlas A2, LayerNorm writes the mean and rstd"); \
        normalize(NormKind::LayerNormRstd,                                                                             \
                  {dst,                                                                                                \
                   src,                                                                                                \
                   Operand(gamma).only_if(!config.isNoGamma),                                                          \
                   Operand(beta).only_if(!config.isNoBeta),                                                            \
                   mean,                                                                                               \
                   {},                                                                                                 \
                   rstd},                                                                                              \
                  TMP, tiling.rLength == 0 ? NormPlan() : plan_of_shape(para, tiling.aCurLength), epsilon);            \
    }                                                                                                                  \
    template <typename U, typename T, bool isReuseSource = false, const NormalizeConfig& config = NLCFG_NORM>          \
    DAVSIM_INLINE void Normalize(const LocalTensor<T>& dst, const LocalTensor<float>& rstd,                            \
                                 const LocalTensor<float>& mean, const LocalTensor<float>& variance,                   \
                                 const LocalTensor<T>& src, const LocalTensor<U>& gamma, const LocalTensor<U>& beta,   \
                                 __VA_ARGS__ float epsilon, const NormalizePara& para) {                               \
        DAVSIM_REQUIRE(Normalize, T);                                                                                  \
        using namespace davsim::ascendc::rowwise;                                                                      \
        static_assert(config.reducePattern == ReducePattern::AR, "Normalize has only the pattern AR");                 \
        normalize(NormKind::Normalize,                                                                                 \
                  {dst, src, Operand(gamma).only_if(!config.isNoGamma), Operand(beta).only_if(!config.isNoBeta), mean, \
                   variance, Operand(rstd).only_if(!config.isOnlyOutput)},                                             \
                  TMP, plan_of_shape(para), epsilon);                                                                  \
    }                                                                                                                  \
    template <typename T, bool isBasicBlock = false>                                                                   \
    DAVSIM_INLINE void RmsNorm(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gamma,      \
                               __VA_ARGS__ typename LocalTensor<T>::PrimType epsilon, const RmsNormTiling& tiling) {   \
        DAVSIM_REQUIRE(RmsNorm, T);                                                                                    \
        using namespace davsim::ascendc::rowwise;                                                                      \
        normalize(NormKind::RmsNorm, {dst, src, gamma}, TMP, plan_of(tiling), static_cast<float>(epsilon));            \
    }                                                                                                                  \
    template <typename T, bool isReuseSrc = false, bool isBasicBlock = false>                                          \
    DAVSIM_INLINE void DeepNorm(const LocalTensor<T>& dst, const LocalTensor<T>& mean, const LocalTensor<T>& variance, \
                                const LocalTensor<T>& src, const LocalTensor<T>& gx, const LocalTensor<T>& beta,       \
                                const LocalTensor<T>& gamma, __VA_ARGS__ typename LocalTensor<T>::PrimType alpha,      \
                                typename LocalTensor<T>::PrimType epsilon, const DeepNormTiling& tiling) {             \
        DAVSIM_REQUIRE(DeepNorm, T);                                                                                   \
        using namespace davsim::ascendc::rowwise;                                                                      \
        normalize(NormKind::DeepNorm, {dst, src, gamma, beta, mean, variance, {}, gx, static_cast<float>(alpha)}, TMP, \
                  plan_of(tiling, isReuseSrc), static_cast<float>(epsilon));                                           \
    }                                                                                                                  \
    template <typename T, bool isReuseSource = false, bool isBasicBlock = false>                                       \
    DAVSIM_INLINE void BatchNorm(                                                                                      \
        const LocalTensor<T>& dst, const LocalTensor<T>& mean, const LocalTensor<T>& variance,                         \
        const LocalTensor<T>& src, const LocalTensor<T>& gamma, const LocalTensor<T>& beta,                            \
        __VA_ARGS__ typename LocalTensor<T>::PrimType epsilon, const BatchNormTiling& tiling) {                        \
        DAVSIM_REQUIRE(BatchNorm, T);                                                                                  \
        davsim::ascendc::rowwise::batch_norm({dst, src, gamma, beta, mean, variance}, TMP, tiling,                     \
                                             static_cast<float>(epsilon));                                             \
    }                                                                                                                  \
    template <typename T, bool isReuseSource = false>                                                                  \
    DAVSIM_INLINE void GroupNorm(                                                                                      \
        const LocalTensor<T>& dst, const LocalTensor<T>& mean, const LocalTensor<T>& variance,                         \
        const LocalTensor<T>& src, const LocalTensor<T>& gamma, const LocalTensor<T>& beta,                            \
        __VA_ARGS__ typename LocalTensor<T>::PrimType epsilon, const GroupNormTiling& tiling) {                        \
        DAVSIM_REQUIRE(GroupNorm, T);                                                                                  \
        davsim::ascendc::rowwise::group_norm({dst, src, gamma, beta, mean, variance}, TMP, tiling,                     \
                                             static_cast<float>(epsilon));                                             \
    }

#define DAVSIM_NORM_GRADIENTS(TMP, ...)                                                                                \
    template <typename T, bool isReuseSource = false>                                                                  \
    DAVSIM_INLINE void LayerNormGrad(                                                                                  \
        const LocalTensor<T>& dx, const LocalTensor<T>& resForGamma, const LocalTensor<T>& dy,                         \
        const LocalTensor<T>& src, const LocalTensor<T>& variance, const LocalTensor<T>& mean,                         \
        const LocalTensor<T>& gamma, __VA_ARGS__ typename LocalTensor<T>::PrimType epsilon,                            \
        const LayerNormGradTiling& tiling, const LayerNormGradShapeInfo& /*format*/ = {}) {                            \
        DAVSIM_REQUIRE(LayerNormGrad, T);                                                                              \
        using namespace davsim::ascendc::rowwise;                                                                      \
        layer_norm_grad({dx, resForGamma, dy, src, variance, mean, gamma}, TMP, extent_of(tiling, tiling.nohCalSize),  \
                        static_cast<float>(epsilon));                                                                  \
    }                                                                                                                  \
    template <typename T, bool isReuseSource = false>                                                                  \
    DAVSIM_INLINE void LayerNormGradBeta(const LocalTensor<T>& dgamma, const LocalTensor<T>& dbeta,                    \
                                         const LocalTensor<T>& resForGamma, const LocalTensor<T>& dy,                  \
                                         __VA_ARGS__ const LayerNormGradBetaTiling& tiling) {                          \
        DAVSIM_REQUIRE(LayerNormGradBeta, T);                                                                          \
        using namespace davsim::ascendc::rowwise;                                                                      \
        layer_norm_grad_beta(dgamma, dbeta, resForGamma, dy, TMP, extent_of(tiling, tiling.bsCurLength));              \
    }

#define DAVSIM_WELFORD(TMP, ...)                                                                                       \
    template <typename T, typename U, bool isReuseSource = false,                                                      \
              const WelfordUpdateConfig& config = WFUPDATE_DEFAULT_CFG>                                                \
    DAVSIM_INLINE void WelfordUpdate(const LocalTensor<U>& mean, const LocalTensor<U>& variance,                       \
                                     const LocalTensor<U>& inMean, const LocalTensor<U>& inVariance,                   \
                                     const LocalTensor<T>& src, __VA_ARGS__ const WelfordUpdateParam& para) {          \
        DAVSIM_REQUIRE(WelfordUpdate, T);                                                                              \
        static_assert(davsim::type_of<U> == davsim::DataType::F32, "WelfordUpdate keeps its moments in float");        \
        davsim::ascendc::rowwise::welford_update({mean, variance}, {inMean, inVariance}, src, TMP, para,               \
                                                 config.isInplace);                                                    \
    }                                                                                                                  \
    template <bool isReuseSource = false, const WelfordFinalizeConfig& config = WFFINALIZE_DEFAULT_CFG>                \
    DAVSIM_INLINE void WelfordFinalize(const LocalTensor<float>& mean, const LocalTensor<float>& variance,             \
                                       const LocalTensor<float>& inMean, const LocalTensor<float>& inVariance,         \
                                       __VA_ARGS__ const WelfordFinalizePara& para) {                                  \
        davsim::ascendc::rowwise::welford_finalize({mean, variance}, {inMean, inVariance}, {}, TMP, para,              \
                                                   config.isCorrection);                                               \
    }                                                                                                                  \
    template <bool isReuseSource = false, const WelfordFinalizeConfig& config = WFFINALIZE_DEFAULT_CFG>                \
    DAVSIM_INLINE void WelfordFinalize(const LocalTensor<float>& mean, const LocalTensor<float>& variance,             \
                                       const LocalTensor<float>& inMean, const LocalTensor<float>& inVariance,         \
                                       const LocalTensor<int32_t>& counts,                                             \
                                       __VA_ARGS__ const WelfordFinalizePara& para) {                                  \
        davsim::ascendc::rowwise::welford_finalize({mean, variance}, {inMean, inVariance}, counts, TMP, para,          \
                                                   config.isCorrection);                                               \
    }

#define DAVSIM_3_TENSORS const LocalTensor<T>&, const LocalTensor<T>&, const LocalTensor<T>&
#define DAVSIM_NORM_SCALARS(...)                                                                                       \
    DAVSIM_REFUSE_OTHER_SCALAR(RmsNorm, DAVSIM_3_TENSORS, __VA_ARGS__ S)                                               \
    DAVSIM_REFUSE_OTHER_SCALAR(LayerNorm, DAVSIM_3_TENSORS, DAVSIM_3_TENSORS, __VA_ARGS__ S, const LayerNormTiling&)   \
    DAVSIM_REFUSE_OTHER_SCALAR(BatchNorm, DAVSIM_3_TENSORS, DAVSIM_3_TENSORS, __VA_ARGS__ S)                           \
    DAVSIM_REFUSE_OTHER_SCALAR(GroupNorm, DAVSIM_3_TENSORS, DAVSIM_3_TENSORS, __VA_ARGS__ S)                           \
    DAVSIM_REFUSE_OTHER_SCALAR(LayerNormGrad, DAVSIM_3_TENSORS, DAVSIM_3_TENSORS, const LocalTensor<T>&,               \
                               __VA_ARGS__ S)                                                                          \
    DAVSIM_REFUSE_OTHER_SCALAR(DeepNorm, DAVSIM_3_TENSORS, DAVSIM_3_TENSORS, const LocalTensor<T>&, __VA_ARGS__ S)     \
    DAVSIM_REFUSE_OTHER_SCALAR(DeepNorm, DAVSIM_3_TENSORS, DAVSIM_3_TENSORS, const LocalTensor<T>&, __VA_ARGS__ T, S)
// NOLINTEND(bugprone-macro-parentheses)

DAVSIM_WITH_AND_WITHOUT_TMP(DAVSIM_NORMS)
DAVSIM_WITH_AND_WITHOUT_TMP(DAVSIM_NORM_GRADIENTS)
DAVSIM_WITH_AND_WITHOUT_TMP(DAVSIM_WELFORD)
DAVSIM_NORM_SCALARS()
DAVSIM_NORM_SCALARS(const LocalTensor<uint8_t>&, )

} // namespace AscendC
