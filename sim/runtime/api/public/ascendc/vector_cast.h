// Conversions between element types, of tensors and of scalars.
#pragma once

#include "ascendc/vector_mask.h"

namespace AscendC {

enum class RoundMode : uint8_t {
    CAST_NONE,
    CAST_RINT,
    CAST_FLOOR,
    CAST_CEIL,
    CAST_ROUND,
    CAST_TRUNC,
    CAST_ODD,
    CAST_HYBRID,
    UNKNOWN
};

/// A scale, offset and sign for each of the 16 lanes of a block.
struct VdeqInfo {
    static constexpr unsigned lanes = 16;

    VdeqInfo() = default;
    DAVSIM_INLINE VdeqInfo(const float scale[], const int16_t offset[], const bool signMode[]) {
        __builtin_memcpy(vdeqScale, scale, sizeof(vdeqScale));
        __builtin_memcpy(vdeqOffset, offset, sizeof(vdeqOffset));
        __builtin_memcpy(vdeqSignMode, signMode, sizeof(vdeqSignMode));
    }

    float vdeqScale[lanes] = {};
    int16_t vdeqOffset[lanes] = {};
    bool vdeqSignMode[lanes] = {};
};

} // namespace AscendC

namespace davsim::ascendc {

DAVSIM_EXPORT_AS(Vector)
void cast_call(DataType to, DataType from, AscendC::RoundMode mode, const LaneRequest& request, const Strided& d,
               const Strided& a);
DAVSIM_EXPORT uint64_t cast_scalar(DataType to, DataType from, AscendC::RoundMode mode, uint64_t bits);

DAVSIM_EXPORT_AS(Vector) void set_deq_scale(uint64_t bits);
DAVSIM_EXPORT_AS(Vector) void set_deq_table(Address table, const AscendC::VdeqInfo& info);

template <typename T, typename U>
DAVSIM_INLINE constexpr Arithmetic dequantization(bool by_lane, bool upper_half) {
    Arithmetic arithmetic{type_of<U> == DataType::I32 ? VectorOp::Cast
                          : by_lane                   ? VectorOp::CastDeqVector
                                                      : VectorOp::CastDeq,
                          DAVSIM_ACCEPTED_FROM(CastDequant, T, U), type_of<U>};
    arithmetic.upper_half = upper_half;
    return arithmetic;
}

} // namespace davsim::ascendc

namespace AscendC {

template <typename T, typename U>
DAVSIM_INLINE void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode roundMode, uint32_t count) {
    davsim::ascendc::cast_call(DAVSIM_ACCEPTED_FROM(Cast, T, U), davsim::type_of<U>, roundMode,
                               davsim::ascendc::counted(count), dst.davsim_address(), src.davsim_address());
}
template <typename T, typename U, bool isSetMask = true>
DAVSIM_INLINE void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode roundMode,
                        davsim::ascendc::Mask mask, int64_t repeatTime, const UnaryRepeatParams& params) {
    davsim::ascendc::cast_call(DAVSIM_ACCEPTED_FROM(Cast, T, U), davsim::type_of<U>, roundMode,
                               davsim::ascendc::masked(mask, repeatTime, isSetMask),
                               {dst.davsim_address(), {params.dstBlkStride, params.dstRepStride}},
                               {src.davsim_address(), {params.srcBlkStride, params.srcRepStride}});
}

DAVSIM_INLINE void SetDeqScale(half scale) { davsim::ascendc::set_deq_scale(davsim::bits_of_value(scale)); }
DAVSIM_INLINE void SetDeqScale(float scale, int16_t offset, bool signMode) {
    davsim::ascendc::set_deq_scale(davsim::dequantizer(scale, offset, signMode));
}
template <typename T>
DAVSIM_INLINE void SetDeqScale(const LocalTensor<T>& vdeq, const VdeqInfo& vdeqInfo) {
    davsim::ascendc::set_deq_table(vdeq.davsim_address(), vdeqInfo);
}

#define DAVSIM_DEQUANTIZE(Name)                                                                                        \
    template <typename T, typename U, bool isVecDeq = true, bool halfBlock = true>                                     \
    DAVSIM_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count) {                    \
        davsim::ascendc::vector_call(davsim::ascendc::dequantization<T, U>(isVecDeq, halfBlock),                       \
                                     davsim::ascendc::counted(count), dst.davsim_address(), src.davsim_address());     \
    }                                                                                                                  \
    template <typename T, typename U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true>              \
    DAVSIM_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, davsim::ascendc::Mask mask,          \
                            int64_t repeatTime, const UnaryRepeatParams& params) {                                     \
        davsim::ascendc::vector_call(davsim::ascendc::dequantization<T, U>(isVecDeq, halfBlock),                       \
                                     davsim::ascendc::masked(mask, repeatTime, isSetMask),                             \
                                     {dst.davsim_address(), {params.dstBlkStride, params.dstRepStride}},               \
                                     {src.davsim_address(), {params.srcBlkStride, params.srcRepStride}});              \
    }
// clang-format off
DAVSIM_DEQUANTIZE(CastDequant) DAVSIM_DEQUANTIZE(CastDeq)
#undef DAVSIM_DEQUANTIZE

/// Here the source type comes first.
template <typename T, typename U, RoundMode roundMode>
DAVSIM_INLINE U ScalarCast(T value) {
    // clang-format on
    return davsim::value_of_bits<U>(davsim::ascendc::cast_scalar(davsim::ascendc::element_type<U>(),
                                                                 davsim::ascendc::element_type<T>(), roundMode,
                                                                 davsim::bits_of_value(value)));
}
template <typename T, typename U, RoundMode roundMode>
DAVSIM_INLINE U Cast(T value) {
    return ScalarCast<T, U, roundMode>(value);
}

template <typename T>
DAVSIM_INLINE constexpr float ToFloat(const T& value) {
    return static_cast<float>(value);
}
DAVSIM_INLINE constexpr bfloat16_t ToBfloat16(float value) { return value; }
DAVSIM_INLINE constexpr float Cast(bfloat16_t value) { return value; }
DAVSIM_INLINE constexpr bfloat16_t Cast(float value) { return value; }

} // namespace AscendC
