// High-level functions that keep or replace elements by a mask tensor.
#pragma once

#include "ascendc/math.h"

namespace AscendC {

/// Rows, and the elements in each row of the source and of the mask.
struct SelectWithBytesMaskShapeInfo {
    uint32_t firstAxis = 0;
    uint32_t srcLastAxis = 0;
    uint32_t maskLastAxis = 0;
};

struct DropOutShapeInfo {
    uint32_t firstAxis = 0;
    uint32_t srcLastAxis = 0;
    uint32_t maskLastAxis = 0;
};

} // namespace AscendC

namespace davsim::ascendc {

/// Takes `if_zero` where the mask's element is 0. One of the two sources is a scalar.
DAVSIM_EXPORT_AS(Vector)
void select_by_elements(const MathOperand& dst, const MathOperand& if_zero, const MathOperand& otherwise,
                        const MathOperand& mask, const MathOperand& tmp,
                        const AscendC::SelectWithBytesMaskShapeInfo& shape);
DAVSIM_EXPORT_AS(Vector)
void dropout_call(const MathOperand& dst, const MathOperand& src, const MathOperand& mask, const MathOperand& tmp,
                  float keep_probability, const AscendC::DropOutShapeInfo& shape, uint32_t mode);

} // namespace davsim::ascendc

namespace AscendC {

#define DAVSIM_SELECT_FORM(Name, Source0, Source1)                                                                     \
    template <typename T, typename U, bool isReuseMask = true>                                                         \
    DAVSIM_INLINE void Name(const LocalTensor<T>& dst, Source0 src0, Source1 src1, const LocalTensor<U>& mask,         \
                            const LocalTensor<uint8_t>& sharedTmpBuffer, const SelectWithBytesMaskShapeInfo& info) {   \
        DAVSIM_REQUIRE(SelectWithBytesMask, T);                                                                        \
        DAVSIM_REQUIRE(BytesMask, U);                                                                                  \
        davsim::ascendc::select_by_elements(dst, src0, src1, mask, sharedTmpBuffer, info);                             \
    }
// clang-format off
DAVSIM_SELECT_FORM(Select, const LocalTensor<T>&, davsim::ascendc::ScalarOf<T>)
DAVSIM_SELECT_FORM(Select, davsim::ascendc::ScalarOf<T>, const LocalTensor<T>&)
DAVSIM_SELECT_FORM(SelectWithBytesMask, const LocalTensor<T>&, davsim::ascendc::ScalarOf<T>)
DAVSIM_SELECT_FORM(SelectWithBytesMask, davsim::ascendc::ScalarOf<T>, const LocalTensor<T>&)
DAVSIM_REFUSE_OTHER_SCALAR(Select, const LocalTensor<T>&, const LocalTensor<T>&, S, const LocalTensor<U>&)
DAVSIM_REFUSE_OTHER_SCALAR(Select, const LocalTensor<T>&, S, const LocalTensor<T>&, const LocalTensor<U>&)
DAVSIM_REFUSE_OTHER_SCALAR(SelectWithBytesMask, const LocalTensor<T>&, const LocalTensor<T>&, S, const LocalTensor<U>&)
DAVSIM_REFUSE_OTHER_SCALAR(SelectWithBytesMask, const LocalTensor<T>&, S, const LocalTensor<T>&, const LocalTensor<U>&)
// clang-format on
#undef DAVSIM_SELECT_FORM

constexpr uint32_t DROPOUT_MODE_BYTE_MISALIGN = 1;
constexpr uint32_t DROPOUT_MODE_BYTE_ALIGN = 2;
constexpr uint32_t DROPOUT_MODE_BIT_ALIGN = 3;
constexpr uint32_t DROPOUT_MODE_BIT_MISALIGN = 4;

/// The vendor's DropOut can leave the setting up of its Select to this. davsim's always does that itself.
template <typename T = uint8_t>
DAVSIM_INLINE void DropOutBitModeInit(const LocalTensor<T>& /*sharedTmpBuffer*/ = {}) {}

/// The mask has a byte or a bit for each element. Mode 0 tells which from the shape.
template <typename T, bool isInitBitMode = false, uint32_t dropOutMode = 0>
DAVSIM_INLINE void DropOut(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& mask,
                           const LocalTensor<uint8_t>& sharedTmpBuffer, float keepProb, const DropOutShapeInfo& info) {
    DAVSIM_REQUIRE(DropOut, T);
    davsim::ascendc::dropout_call(dst, src, mask, sharedTmpBuffer, keepProb, info, dropOutMode);
}
template <typename T, bool isInitBitMode = false, uint32_t dropOutMode = 0>
DAVSIM_INLINE void DropOut(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& mask,
                           float keepProb, const DropOutShapeInfo& info) {
    DAVSIM_REQUIRE(DropOut, T);
    davsim::ascendc::dropout_call(dst, src, mask, {}, keepProb, info, dropOutMode);
}

} // namespace AscendC
