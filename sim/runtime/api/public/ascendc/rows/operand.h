// What the functions on rows hand to the runtime: tensors without their types.
#pragma once

#include "ascendc/accepted_types.h"

namespace davsim::ascendc::rowwise {

/// An optional operand is left empty.
struct Operand {
    LocalView view;
    DataType type = DataType::None;

    Operand() = default;
    template <typename T>
    DAVSIM_INLINE Operand(const AscendC::LocalTensor<T>& tensor) : view(tensor.davsim_view()), type(type_of<T>) {}

    DAVSIM_INLINE explicit operator bool() const { return type != DataType::None; }
    DAVSIM_INLINE Address address() const { return view.address(); }
    DAVSIM_INLINE Operand only_if(bool wanted) const { return wanted ? *this : Operand(); }
};

/// Rows of `pitch` elements, of which the first `columns` count.
struct Extent {
    uint32_t rows = 0;
    uint32_t columns = 0;
    uint32_t pitch = 0;
    uint32_t rows_at_once = 0; ///< As a tiling asks. 0 for as many as the temporary space holds.
};

} // namespace davsim::ascendc::rowwise

/// Most functions come with and without a temporary tensor. `DECLARE(TMP, ...)` declares them with `__VA_ARGS__` where
/// that parameter goes, and passes `TMP` on as an Operand.
#define DAVSIM_WITH_AND_WITHOUT_TMP(DECLARE)                                                                           \
    DECLARE(::davsim::ascendc::rowwise::Operand(), )                                                                   \
    DECLARE(sharedTmpBuffer, const LocalTensor<uint8_t>& sharedTmpBuffer, )
