// High-level conversions between floats and small integers, with a scale and an offset.
#pragma once

#include "ascendc/math.h"

namespace AscendC {

/// Counts known at compile time. If `calcCount` and `workLocalSize` are set, they stand for the call's own.
struct AscendQuantConfig {
    uint32_t calcCount = 0;
    uint32_t offsetCount = 0;
    uint32_t scaleCount = 0;
    uint32_t workLocalSize = 0;
};
inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG{};

enum class DeQuantMode { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };

struct DequantParams {
    uint32_t m;
    uint32_t n;
    uint32_t calCount; ///< In each row
};

/// Where these are 0, the tensors' own shapes hold.
struct AntiQuantShapeInfo {
    uint32_t offsetHeight = 0;
    uint32_t offsetWidth = 0;
    uint32_t scaleHeight = 0;
    uint32_t scaleWidth = 0;
};

} // namespace AscendC

namespace davsim::ascendc {

/// The scale and the offset are scalars or tensors.
struct Quantization {
    MathOperand dst;
    MathOperand src;
    MathOperand scale;
    MathOperand offset;
    MathOperand tmp;
};

/// `channels` is the length of a scale that is a tensor.
DAVSIM_EXPORT_AS(Vector)
void quant_call(const Quantization& operands, const AscendC::AscendQuantConfig& config, uint32_t channels,
                uint32_t count);
DAVSIM_EXPORT_AS(Vector)
void dequant_call(const Quantization& operands, AscendC::DequantParams params, AscendC::DeQuantMode mode);
DAVSIM_EXPORT_AS(Vector)
void antiquant_call(const Quantization& operands, bool transposed, uint32_t k,
                    const AscendC::AntiQuantShapeInfo& shapes);

} // namespace davsim::ascendc

#define DAVSIM_LIST(...) __VA_ARGS__
#define DAVSIM_TMP const LocalTensor<uint8_t>& sharedTmpBuffer

// In each family the lists are in parentheses, and the second form has no temporary tensor.
#define DAVSIM_QUANT_FORM(parameters, tmp, channels, count)                                                            \
    template <typename T, bool isReuseSource = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG>      \
    DAVSIM_INLINE void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src,                          \
                                   DAVSIM_LIST parameters) {                                                           \
        DAVSIM_REQUIRE(AscendQuant, T);                                                                                \
        davsim::ascendc::quant_call({dst, src, scale, offset, tmp}, config, channels, count);                          \
    }
#define DAVSIM_QUANT(parameters, channels, count)                                                                      \
    DAVSIM_QUANT_FORM((DAVSIM_TMP, DAVSIM_LIST parameters), sharedTmpBuffer, channels, count)                          \
    DAVSIM_QUANT_FORM(parameters, {}, channels, count)

#define DAVSIM_DEQUANT_FORM(parameters, tmp, shape)                                                                    \
    template <typename dstT, typename scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>                 \
    DAVSIM_INLINE void AscendDequant(const LocalTensor<dstT>& dst, const LocalTensor<int32_t>& src,                    \
                                     DAVSIM_LIST parameters) {                                                         \
        DAVSIM_REQUIRE(AscendDequant, dstT);                                                                           \
        DAVSIM_REQUIRE(DequantScale, scaleT);                                                                          \
        davsim::ascendc::dequant_call({dst, src, scale, {}, tmp}, {DAVSIM_LIST shape}, mode);                          \
    }
#define DAVSIM_DEQUANT(Scale, rest, shape)                                                                             \
    DAVSIM_DEQUANT_FORM((Scale scale, DAVSIM_TMP DAVSIM_LIST rest), sharedTmpBuffer, shape)                            \
    DAVSIM_DEQUANT_FORM((Scale scale DAVSIM_LIST rest), {}, shape)

#define DAVSIM_ANTIQUANT_FORM(parameters, offset, tmp)                                                                 \
    template <typename In, typename Out, bool isTranspose>                                                             \
    DAVSIM_INLINE void AscendAntiQuant(const LocalTensor<Out>& dst, const LocalTensor<In>& src,                        \
                                       DAVSIM_LIST parameters, uint32_t k, const AntiQuantShapeInfo& shapeInfo = {}) { \
        static_cast<void>(DAVSIM_ACCEPTED_FROM(AscendAntiQuant, Out, In));                                             \
        davsim::ascendc::antiquant_call({dst, src, scale, offset, tmp}, isTranspose, k, shapeInfo);                    \
    }
#define DAVSIM_ANTIQUANT(Operand)                                                                                      \
    DAVSIM_ANTIQUANT_FORM((Operand offset, Operand scale, DAVSIM_TMP), offset, sharedTmpBuffer)                        \
    DAVSIM_ANTIQUANT_FORM((Operand offset, Operand scale), offset, {})                                                 \
    DAVSIM_ANTIQUANT_FORM((Operand scale, DAVSIM_TMP), {}, sharedTmpBuffer)

namespace AscendC {

// clang-format off
DAVSIM_QUANT((float scale, float offset, uint32_t calCount), 0, calCount)
DAVSIM_QUANT((float scale, float offset), 0, src.GetSize())
DAVSIM_QUANT((const LocalTensor<T>& scale, davsim::ascendc::ScalarOf<T> offset, uint32_t scaleCount, uint32_t calCount),
             scaleCount, calCount)
DAVSIM_QUANT((const LocalTensor<T>& scale, davsim::ascendc::ScalarOf<T> offset), scale.GetSize(), src.GetSize())
DAVSIM_QUANT((const LocalTensor<T>& scale, const LocalTensor<T>& offset, uint32_t scaleCount, uint32_t /*offsetCount*/,
              uint32_t calCount), scaleCount, calCount)
DAVSIM_QUANT((const LocalTensor<T>& scale, const LocalTensor<T>& offset), scale.GetSize(), src.GetSize())

DAVSIM_DEQUANT(const LocalTensor<scaleT>&, (, DequantParams params), (params))
DAVSIM_DEQUANT(scaleT, (, DequantParams params), (params))
DAVSIM_DEQUANT(const LocalTensor<scaleT>&, (, uint32_t calCount), (1, src.GetSize(), calCount))
DAVSIM_DEQUANT(const LocalTensor<scaleT>&, (), (1, src.GetSize(), scale.GetSize()))

DAVSIM_ANTIQUANT(const LocalTensor<Out>&)
DAVSIM_ANTIQUANT(davsim::ascendc::ScalarOf<Out>)

DAVSIM_REFUSE_OTHER_SCALAR(AscendQuant, const LocalTensor<int8_t>&, const LocalTensor<T>&, const LocalTensor<T>&, S)
DAVSIM_REFUSE_OTHER_SCALAR(AscendQuant, const LocalTensor<int8_t>&, const LocalTensor<T>&, const LocalTensor<uint8_t>&,
                           const LocalTensor<T>&, S)
// clang-format on

} // namespace AscendC

#undef DAVSIM_LIST
#undef DAVSIM_TMP
#undef DAVSIM_QUANT_FORM
#undef DAVSIM_QUANT
#undef DAVSIM_DEQUANT_FORM
#undef DAVSIM_DEQUANT
#undef DAVSIM_ANTIQUANT_FORM
#undef DAVSIM_ANTIQUANT
