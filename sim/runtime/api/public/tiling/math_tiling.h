// The temporary space of the high-level element-wise functions, for host code. With the maximum size, a function covers
// its whole input in one pass. With the minimum, it takes one repeat at a time.
#pragma once

#include "ascendc/math_function.h"
#include "graph/tensor.h"

namespace platform_ascendc {
class PlatformAscendC;
} // namespace platform_ascendc

namespace davsim::ascendc {

/// The temporary space that a function needs: `bytes_each` for each element of a pass, and `extra_bytes` once.
struct ScratchNeed {
    uint32_t bytes_each;
    uint32_t extra_bytes = 0;
    uint32_t pass_elements = repeat_bytes / sizeof(float);

    uint32_t most(const ge::Shape& shape) const {
        const int64_t passes =
            shape.GetShapeSize() <= pass_elements ? 1 : (shape.GetShapeSize() - 1) / pass_elements + 1;
        const uint64_t bytes = passes * pass_elements * bytes_each + extra_bytes;
        return bytes > UINT32_MAX ? UINT32_MAX : static_cast<uint32_t>(bytes);
    }
    uint32_t least() const { return pass_elements * bytes_each + extra_bytes; }

    void range(const ge::Shape& shape, uint32_t& max_bytes, uint32_t& min_bytes) const {
        max_bytes = most(shape);
        min_bytes = least();
    }
    /// As a multiple of the input's size.
    void factor(uint32_t type_bytes, uint32_t& multiple, uint32_t& extra) const {
        multiple = type_bytes == 0 ? 0 : (bytes_each + type_bytes - 1) / type_bytes;
        extra = extra_bytes;
    }
};

inline ScratchNeed need_of(MathFunction function, uint32_t type_bytes, bool reuses_source = false,
                           bool is_integer = false, bool has_scalar = false) {
    const DataType narrow = is_integer ? DataType::I16 : DataType::F16;
    const DataType wide = is_integer ? DataType::I32 : DataType::F32;
    const DataType type = type_bytes == 2 ? narrow : wide;
    return {math_scratch_bytes(function, type, reuses_source, has_scalar),
            function == MathFunction::Power ? power_extra_bytes : 0, repeat_bytes * 8 / bits_of(type)};
}

/// Quantization needs a copy of the data in half.
constexpr ScratchNeed quant_need{2};
/// Dequantization needs the data and a row of scales, in float. Its least pass is one row.
inline ScratchNeed dequant_need(const ge::Shape& shape) {
    const int64_t last = shape.GetDimNum() == 0 ? 1 : shape.GetDim(shape.GetDimNum() - 1);
    const auto columns = static_cast<uint32_t>(last <= 16 ? 16 : (last + 15) / 16 * 16);
    return {4, 4 * columns, columns};
}
/// DropOut and Select need the mask in another type, and as bits.
constexpr ScratchNeed filter_need{8};

/// Antiquantization needs two floats for each element if the result is bfloat16. If it is transposed, it also needs a
/// block for each of 16 scales and 16 offsets.
constexpr ScratchNeed antiquant_need(bool transposed, ge::DataType output) {
    return {output == ge::DT_BF16 ? 8U : 0U, transposed ? 32 * block_bytes : 0};
}

} // namespace davsim::ascendc

#define DAVSIM_RANGE uint32_t &maxValue, uint32_t &minValue
#define DAVSIM_FACTOR uint32_t &maxLiveNodeCount, uint32_t &extraBuf
#define DAVSIM_NEED(Function) davsim::ascendc::need_of(davsim::ascendc::MathFunction::Function, typeSize)
#define DAVSIM_NEED_WITH_REUSE(Function)                                                                               \
    davsim::ascendc::need_of(davsim::ascendc::MathFunction::Function, typeSize, isReuseSource)

#define DAVSIM_SIZES_OF(Name, need, ...)                                                                               \
    inline void Get##Name##MaxMinTmpSize(__VA_ARGS__ const ge::Shape& srcShape, uint32_t typeSize,                     \
                                         [[maybe_unused]] bool isReuseSource, DAVSIM_RANGE) {                          \
        need.range(srcShape, maxValue, minValue);                                                                      \
    }                                                                                                                  \
    inline void Get##Name##TmpBufferFactorSize(__VA_ARGS__ uint32_t typeSize, DAVSIM_FACTOR) {                         \
        [[maybe_unused]] constexpr bool isReuseSource = false;                                                         \
        need.factor(typeSize, maxLiveNodeCount, extraBuf);                                                             \
    }
#define DAVSIM_SIZES(Name) DAVSIM_SIZES_OF(Name, DAVSIM_NEED_WITH_REUSE(Name), )
// A host may ask about a function of later chips: it is the kernel's call that is refused.
#define DAVSIM_LATER(Name)                                                                                             \
    DAVSIM_SIZES_OF(Name, davsim::ascendc::ScratchNeed{typeSize}, const platform_ascendc::PlatformAscendC&, )

namespace AscendC {

// clang-format off
DAVSIM_SIZES(Sin) DAVSIM_SIZES(Cos) DAVSIM_SIZES(Tan) DAVSIM_SIZES(Asin) DAVSIM_SIZES(Acos) DAVSIM_SIZES(Atan)
DAVSIM_SIZES(Sinh) DAVSIM_SIZES(Cosh) DAVSIM_SIZES(Tanh) DAVSIM_SIZES(Asinh) DAVSIM_SIZES(Acosh) DAVSIM_SIZES(Atanh)
DAVSIM_SIZES(Erf) DAVSIM_SIZES(Erfc) DAVSIM_SIZES(Lgamma) DAVSIM_SIZES(Digamma) DAVSIM_SIZES(Log) DAVSIM_SIZES(Log2)
DAVSIM_SIZES(Log10) DAVSIM_SIZES(Floor) DAVSIM_SIZES(Ceil) DAVSIM_SIZES(Trunc) DAVSIM_SIZES(Frac) DAVSIM_SIZES(Sign)
DAVSIM_SIZES(Fmod) DAVSIM_SIZES(Axpy) DAVSIM_SIZES(Sigmoid) DAVSIM_SIZES(GeGLU) DAVSIM_SIZES(ReGlu)
DAVSIM_SIZES_OF(Sin, DAVSIM_NEED_WITH_REUSE(Sin), const SinConfig&, )
DAVSIM_SIZES_OF(Cos, DAVSIM_NEED_WITH_REUSE(Cos), const CosConfig&, )
DAVSIM_SIZES_OF(Round, DAVSIM_NEED(Round), const platform_ascendc::PlatformAscendC&, )
DAVSIM_SIZES_OF(Xor, davsim::ascendc::need_of(davsim::ascendc::MathFunction::Xor, typeSize, false, true), )
// Clamping needs none, but hosts make a buffer of this size without checking for 0.
DAVSIM_SIZES_OF(Clamp, (static_cast<void>(typeSize), davsim::ascendc::ScratchNeed{0, davsim::block_bytes}), )
DAVSIM_SIZES_OF(Hypot, davsim::ascendc::ScratchNeed{typeSize}, )
DAVSIM_LATER(BitwiseAnd) DAVSIM_LATER(BitwiseOr) DAVSIM_LATER(BitwiseXor) DAVSIM_LATER(BitwiseNot)
DAVSIM_LATER(LogicalAnd) DAVSIM_LATER(LogicalAnds) DAVSIM_LATER(LogicalOr) DAVSIM_LATER(LogicalOrs)
DAVSIM_LATER(LogicalXor) DAVSIM_LATER(LogicalNot) DAVSIM_LATER(Fma) DAVSIM_LATER(IsInf) DAVSIM_LATER(IsNan)
DAVSIM_LATER(Rint) DAVSIM_LATER(SinCos) DAVSIM_LATER(Where)

inline bool GetExpMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool /*isReuseSource*/, DAVSIM_RANGE) {
    // clang-format on
    DAVSIM_NEED(Exp).range(srcShape, maxValue, minValue);
    return true;
}
inline void GetExpTmpBufferFactorSize(uint32_t typeSize, DAVSIM_FACTOR) {
    DAVSIM_NEED(Exp).factor(typeSize, maxLiveNodeCount, extraBuf);
}

inline void GetPowerMaxMinTmpSize(const ge::Shape& base, const ge::Shape& exponent, bool typeIsInt, uint32_t typeSize,
                                  bool /*isReuseSource*/, DAVSIM_RANGE) {
    davsim::ascendc::need_of(davsim::ascendc::MathFunction::Power, typeSize, false, typeIsInt,
                             base.GetShapeSize() == 1 || exponent.GetShapeSize() == 1)
        .range(base.GetShapeSize() > exponent.GetShapeSize() ? base : exponent, maxValue, minValue);
}
inline void GetPowerTmpBufferFactorSize(bool baseIsTensor, bool expIsTensor, bool typeIsInt, uint32_t typeSize,
                                        DAVSIM_FACTOR) {
    davsim::ascendc::need_of(davsim::ascendc::MathFunction::Power, typeSize, false, typeIsInt,
                             !baseIsTensor || !expIsTensor)
        .factor(typeSize, maxLiveNodeCount, extraBuf);
}

inline void GetCumSumMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool isLastAxis,
                                   bool /*isReuseSource*/, DAVSIM_RANGE) {
    const uint64_t columns = srcShape.GetDim(1) > 16 ? srcShape.GetDim(1) : 16;
    const uint64_t bands = srcShape.GetDim(0) > 16 ? (srcShape.GetDim(0) + 15) / 16 : 1;
    minValue = isLastAxis ? davsim::ascendc::cumsum_scratch_bytes(columns, typeSize) : 2 * columns * sizeof(float);
    maxValue = isLastAxis ? bands * minValue : minValue;
}

/// One size serves Gelu, FasterGelu and FasterGeluV2.
inline uint32_t GetGeluMaxTmpSize(const ge::Shape& srcShape, uint32_t typeSize) {
    return DAVSIM_NEED(FasterGeluV2).most(srcShape);
}
inline uint32_t GetGeluMinTmpSize(const ge::Shape& /*srcShape*/, uint32_t typeSize) {
    return DAVSIM_NEED(FasterGeluV2).least();
}
inline void GetGeluMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, DAVSIM_RANGE) {
    DAVSIM_NEED(FasterGeluV2).range(srcShape, maxValue, minValue);
}
inline void GetSwiGLUMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, DAVSIM_RANGE, bool /*isReuseSource*/) {
    DAVSIM_NEED(SwiGLU).range(srcShape, maxValue, minValue);
}
inline void GetSwiGLUTmpBufferFactorSize(uint32_t typeSize, DAVSIM_FACTOR) {
    DAVSIM_NEED(SwiGLU).factor(typeSize, maxLiveNodeCount, extraBuf);
}

/// These work in their destination.
inline void GetSiluTmpSize(const ge::Shape&, uint32_t, bool, DAVSIM_RANGE) { maxValue = minValue = 0; }
inline void GetSwishTmpSize(const ge::Shape&, uint32_t, bool, DAVSIM_RANGE) { maxValue = minValue = 0; }
inline void GetArangeMaxMinTmpSize(DAVSIM_RANGE) { maxValue = minValue = 0; }
inline void GetArithProgressionMaxMinTmpSize(DAVSIM_RANGE) { maxValue = minValue = 0; }

#define DAVSIM_QUANT_SIZES(Quant, Dequant, AntiQuant)                                                                  \
    inline void Get##Quant##MaxMinTmpSize(const ge::Shape& srcShape, uint32_t, DAVSIM_RANGE) {                         \
        davsim::ascendc::quant_need.range(srcShape, maxValue, minValue);                                               \
    }                                                                                                                  \
    inline void Get##Quant##TmpBufferFactorSize(DAVSIM_FACTOR) {                                                       \
        davsim::ascendc::quant_need.factor(2, maxLiveNodeCount, extraBuf);                                             \
    }                                                                                                                  \
    inline void Get##Dequant##MaxMinTmpSize(const ge::Shape& srcShape, uint32_t, DAVSIM_RANGE) {                       \
        davsim::ascendc::dequant_need(srcShape).range(srcShape, maxValue, minValue);                                   \
    }                                                                                                                  \
    inline void Get##Dequant##TmpBufferFactorSize(const ge::Shape& srcShape, DAVSIM_FACTOR) {                          \
        davsim::ascendc::dequant_need(srcShape).factor(4, maxLiveNodeCount, extraBuf);                                 \
    }                                                                                                                  \
    inline void Get##AntiQuant##MaxMinTmpSize(const ge::Shape& srcShape, const ge::Shape&, bool isTranspose,           \
                                              ge::DataType, ge::DataType output, DAVSIM_RANGE) {                       \
        davsim::ascendc::antiquant_need(isTranspose, output).range(srcShape, maxValue, minValue);                      \
    }
DAVSIM_QUANT_SIZES(AscendQuant, AscendDequant, AscendAntiQuant)
DAVSIM_QUANT_SIZES(Quantize, Dequantize, AntiQuantize)

inline uint32_t GetAscendAntiQuantMaxTmpSize(const ge::Shape& srcShape, const ge::Shape&, bool isTranspose,
                                             ge::DataType, ge::DataType output) {
    return davsim::ascendc::antiquant_need(isTranspose, output).most(srcShape);
}
inline uint32_t GetAscendAntiQuantMinTmpSize(const ge::Shape&, const ge::Shape&, bool isTranspose, ge::DataType,
                                             ge::DataType output) {
    return davsim::ascendc::antiquant_need(isTranspose, output).least();
}
inline void GetAscendAntiQuantTmpBufferFactorSize(const ge::Shape&, const ge::Shape&, bool isTranspose, ge::DataType,
                                                  ge::DataType output, DAVSIM_FACTOR) {
    davsim::ascendc::antiquant_need(isTranspose, output).factor(1, maxLiveNodeCount, extraBuf);
}
inline void GetAntiQuantizeTmpBufferFactorSize(const ge::Shape&, const ge::Shape&, ge::DataType, ge::DataType output,
                                               DAVSIM_FACTOR) {
    davsim::ascendc::antiquant_need(false, output).factor(1, maxLiveNodeCount, extraBuf);
}

#define DAVSIM_FILTER_SIZES(Name, measured, ...)                                                                       \
    inline uint32_t Get##Name##MaxTmpSize(__VA_ARGS__) { return davsim::ascendc::filter_need.most(measured); }         \
    inline uint32_t Get##Name##MinTmpSize(__VA_ARGS__) { return davsim::ascendc::filter_need.least(); }                \
    inline void Get##Name##MaxMinTmpSize(__VA_ARGS__, DAVSIM_RANGE) {                                                  \
        davsim::ascendc::filter_need.range(measured, maxValue, minValue);                                              \
    }
#define DAVSIM_SELECT_SIZES(Name)                                                                                      \
    DAVSIM_FILTER_SIZES(Name, maskShape, const ge::Shape&, const ge::Shape&, uint32_t,                                 \
                        [[maybe_unused]] const ge::Shape& maskShape, uint32_t, bool)
DAVSIM_FILTER_SIZES(DropOut, srcShape, [[maybe_unused]] const ge::Shape& srcShape, uint32_t, bool)
DAVSIM_SELECT_SIZES(Select)
DAVSIM_SELECT_SIZES(SelectWithBytesMask)

} // namespace AscendC

#undef DAVSIM_RANGE
#undef DAVSIM_FACTOR
#undef DAVSIM_NEED
#undef DAVSIM_NEED_WITH_REUSE
#undef DAVSIM_SIZES_OF
#undef DAVSIM_SIZES
#undef DAVSIM_LATER
#undef DAVSIM_QUANT_SIZES
#undef DAVSIM_FILTER_SIZES
#undef DAVSIM_SELECT_SIZES
