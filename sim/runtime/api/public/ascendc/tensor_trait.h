// TensorTrait: an element type, a position and a layout, as one type for a tensor to have.
#pragma once

#include "ascendc/layout.h"
#include "ascendc/tensor.h"

namespace AscendC {

template <typename T, TPosition position = TPosition::GM, typename LayoutType = Layout<Shape<>, Stride<>>>
struct TensorTrait {
    using LiteType = T;
    using LiteLayoutType = LayoutType;
    static constexpr TPosition tPos = position;

    DAVSIM_INLINE constexpr TensorTrait(const LayoutType& layout = {}) : layout_(layout) {}

    DAVSIM_INLINE constexpr LayoutType& GetLayout() { return layout_; }
    DAVSIM_INLINE constexpr const LayoutType& GetLayout() const { return layout_; }
    DAVSIM_INLINE constexpr void SetLayout(const LayoutType& layout) { layout_ = layout; }
    DAVSIM_INLINE constexpr const auto& GetShape() const { return layout_.GetShape(); }
    DAVSIM_INLINE constexpr const auto& GetStride() const { return layout_.GetStride(); }

    static DAVSIM_INLINE constexpr uint32_t davsim_elements() {
        using ShapeType = std::decay_t<decltype(LayoutType().GetShape())>;
        static_assert(davsim::ascendc::is_constant<ShapeType>,
                      "A tensor takes its size from a TensorTrait only if the shape is made of Std::Int");
        constexpr uint32_t elements = davsim::ascendc::coordinates_in(ShapeType());
        return elements;
    }

private:
    LayoutType layout_;
};

template <typename T, TPosition position, typename LayoutType>
DAVSIM_INLINE constexpr TensorTrait<T, position, LayoutType> MakeTensorTrait(const LayoutType& layout) {
    return {layout};
}

template <typename T>
struct is_tensorTrait : Std::bool_constant<!std::is_same_v<PrimT<std::remove_cv_t<T>>, std::remove_cv_t<T>>> {};

} // namespace AscendC
