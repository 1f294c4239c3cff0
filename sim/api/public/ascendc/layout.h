// A tensor's extents and strides as tuples, which is how TransData takes its shapes.
#pragma once

#include <tuple>

#include "davsim/intrinsics/core.h"

namespace AscendC {

template <typename... Extents>
using Shape = std::tuple<Extents...>;
template <typename... Steps>
using Stride = std::tuple<Steps...>;

template <typename ShapeType, typename StrideType>
struct Layout {
    DAVSIM_INLINE constexpr Layout(const ShapeType& shape = {}, const StrideType& stride = {}) : shape_(shape), stride_(stride) {}

    DAVSIM_INLINE constexpr const ShapeType& GetShape() const { return shape_; }
    DAVSIM_INLINE constexpr const StrideType& GetStride() const { return stride_; }

private:
    ShapeType shape_;
    StrideType stride_;
};

template <typename... Extents>
DAVSIM_INLINE constexpr Shape<Extents...> MakeShape(Extents... extents) {
    return Shape<Extents...>(extents...);
}
template <typename... Steps>
DAVSIM_INLINE constexpr Stride<Steps...> MakeStride(Steps... steps) {
    return Stride<Steps...>(steps...);
}
template <typename ShapeType, typename StrideType>
DAVSIM_INLINE constexpr Layout<ShapeType, StrideType> MakeLayout(const ShapeType& shape, const StrideType& stride) {
    return {shape, stride};
}

} // namespace AscendC
