// What all Vector calls share: the core's mask, the stride structs, and the way into the runtime. The mask is a
// register that keeps its value from call to call. So a call here only describes the lanes that it asks for, as a
// LaneRequest, and the runtime combines that with the register.
#pragma once

#include "ascendc/accepted_types.h"
#include "davsim/intrinsics/library.h"
#include "davsim/intrinsics/vector.h"

namespace AscendC {

enum class MaskMode : uint8_t { NORMAL, COUNTER };
enum class SaturationMode : uint8_t { FLOAT, CAST };

/// For the mask of a call with isSetMask = false, which ignores it.
constexpr uint64_t MASK_PLACEHOLDER = 0;
constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {0, 0};

// Constructors take wider integers than the vendor's, so that a value which does not fit its field is reported.
#define DAVSIM_NARROWED(field) field(davsim::narrow<decltype(this->field)>(field, #field))

/// Strides are in blocks, start to start. The fields after them are reserved, and do nothing on the chip either.
struct UnaryRepeatParams {
    constexpr UnaryRepeatParams() = default;
    DAVSIM_INLINE constexpr UnaryRepeatParams(int64_t dstBlkStride, int64_t srcBlkStride, int64_t dstRepStride,
                                              int64_t srcRepStride, bool halfBlock = false)
        : DAVSIM_NARROWED(dstBlkStride), DAVSIM_NARROWED(srcBlkStride), DAVSIM_NARROWED(dstRepStride),
          DAVSIM_NARROWED(srcRepStride), halfBlock(halfBlock) {}

    uint16_t dstBlkStride = 1;
    uint16_t srcBlkStride = 1;
    uint8_t dstRepStride = 8;
    uint8_t srcRepStride = 8;
    uint32_t blockNumber = 8;
    bool repeatStrideMode = false;
    bool strideSizeMode = false;
    bool halfBlock = false;
};

struct BinaryRepeatParams {
    constexpr BinaryRepeatParams() = default;
    DAVSIM_INLINE constexpr BinaryRepeatParams(int64_t dstBlkStride, int64_t src0BlkStride, int64_t src1BlkStride,
                                               int64_t dstRepStride, int64_t src0RepStride, int64_t src1RepStride)
        : DAVSIM_NARROWED(dstBlkStride), DAVSIM_NARROWED(src0BlkStride), DAVSIM_NARROWED(src1BlkStride),
          DAVSIM_NARROWED(dstRepStride), DAVSIM_NARROWED(src0RepStride), DAVSIM_NARROWED(src1RepStride) {}

    uint8_t dstBlkStride = 1;
    uint8_t src0BlkStride = 1;
    uint8_t src1BlkStride = 1;
    uint8_t dstRepStride = 8;
    uint8_t src0RepStride = 8;
    uint8_t src1RepStride = 8;
    uint32_t blockNumber = 8;
    bool repeatStrideMode = false;
    bool strideSizeMode = false;
};

struct CopyRepeatParams {
    constexpr CopyRepeatParams() = default;
    DAVSIM_INLINE constexpr CopyRepeatParams(int64_t dstStride, int64_t srcStride, int64_t dstRepeatSize,
                                             int64_t srcRepeatSize)
        : DAVSIM_NARROWED(dstStride), DAVSIM_NARROWED(srcStride), DAVSIM_NARROWED(dstRepeatSize),
          DAVSIM_NARROWED(srcRepeatSize) {}

    uint16_t dstStride = 1;
    uint16_t srcStride = 1;
    uint16_t dstRepeatSize = 8;
    uint16_t srcRepeatSize = 8;
};

#undef DAVSIM_NARROWED

} // namespace AscendC

namespace davsim::ascendc {

/// A mask parameter in either of its forms, so that one overload serves for both.
struct Mask {
    uint64_t count = 0;
    const uint64_t* words = nullptr; ///< The low word first

    DAVSIM_INLINE constexpr Mask(uint64_t count) : count(count) {}
    template <typename Word, std::enable_if_t<std::is_same_v<Word, uint64_t>, int> = 0>
    DAVSIM_INLINE constexpr Mask(const Word* words) : words(words) {}
};

/// What a call says about its lanes. The core's mask state says the rest.
struct LaneRequest {
    Mask mask;
    uint32_t repeats;
    bool is_count; ///< The call has a count of elements, and neither repeats nor strides
    bool sets_mask;
};

DAVSIM_INLINE constexpr LaneRequest counted(uint32_t count, bool sets_mask = true) {
    return {count, 1, true, sets_mask};
}
DAVSIM_INLINE constexpr LaneRequest masked(Mask mask, int64_t repeatTime, bool sets_mask = true) {
    return {mask, narrow<uint8_t>(repeatTime, "repeatTime"), false, sets_mask};
}

/// The chip has no vector of doubles, pointers or structs.
template <typename T>
DAVSIM_INLINE constexpr DataType element_type() {
    static_assert(type_of<T> != DataType::None, "The Vector unit cannot compute on tensors of this element type");
    return type_of<T>;
}

/// A scalar operand, which is converted to the tensor's type, unless DAVSIM_REFUSE_OTHER_SCALAR refuses it.
template <typename T>
using ScalarOf = AscendC::PrimT<T>;

/// An element-wise instruction under the core's mask, saturation flags and dequantization scale.
DAVSIM_EXPORT_AS(Vector)
void vector_call(Arithmetic arithmetic, const LaneRequest& request, const Strided& d, const Strided& a = {},
                 const Strided& b = {}, uint64_t scalar = 0);

/// Normal mode with a full mask, as when a kernel starts.
DAVSIM_EXPORT void reset_vector_state();
DAVSIM_EXPORT void set_mask_mode(AscendC::MaskMode mode);
DAVSIM_EXPORT void set_mask_words(uint64_t high, uint64_t low);
DAVSIM_EXPORT void set_mask_length(uint32_t length, AscendC::MaskMode mode);
DAVSIM_EXPORT void set_saturation(AscendC::SaturationMode mode, bool saturates);
DAVSIM_EXPORT bool saturation(AscendC::SaturationMode mode);

} // namespace davsim::ascendc

namespace AscendC {

DAVSIM_INLINE void SetMaskCount() { davsim::ascendc::set_mask_mode(MaskMode::COUNTER); }
DAVSIM_INLINE void SetMaskNorm() { davsim::ascendc::set_mask_mode(MaskMode::NORMAL); }
DAVSIM_INLINE void ResetMask() { davsim::ascendc::set_mask_words(~uint64_t{0}, ~uint64_t{0}); }

template <typename T, MaskMode mode = MaskMode::NORMAL>
DAVSIM_INLINE void SetVectorMask(uint64_t maskHigh, uint64_t maskLow) {
    davsim::ascendc::set_mask_words(maskHigh, maskLow);
}
template <typename T, MaskMode mode = MaskMode::NORMAL>
DAVSIM_INLINE void SetVectorMask(int32_t len) {
    davsim::ascendc::set_mask_length(len, mode);
}

template <SaturationMode mode>
DAVSIM_INLINE void SetSaturationFlag(bool enableSat) {
    davsim::ascendc::set_saturation(mode, enableSat);
}
template <SaturationMode mode>
DAVSIM_INLINE bool GetSaturationFlag() {
    return davsim::ascendc::saturation(mode);
}

} // namespace AscendC
