// Layouts, in the manner of CuTe: a shape and its strides, as tuples that may nest, which turn a coordinate into an
// index. The index is the sum of each coordinate times its stride. Where one number is given for a nested dimension, it
// is first split by division and remainder, with the first part counting fastest.
#pragma once

#include <cstddef>

#include "ascendc/utilities.h"

namespace AscendC {

namespace Std {
template <std::size_t value>
using Int = integral_constant<std::size_t, value>;
}

#define DAVSIM_TUPLE(Name)                                                                                             \
    template <typename... Parts>                                                                                       \
    using Name = Std::tuple<Parts...>;                                                                                 \
    template <typename... Parts>                                                                                       \
    DAVSIM_INLINE constexpr Name<Parts...> Make##Name(const Parts&... parts) {                                         \
        return Name<Parts...>(parts...);                                                                               \
    }
// clang-format off
DAVSIM_TUPLE(Shape) DAVSIM_TUPLE(Stride) DAVSIM_TUPLE(Coord)
#undef DAVSIM_TUPLE

} // namespace AscendC
// clang-format on

namespace davsim::ascendc {

template <typename T>
inline constexpr bool is_tuple = false;
template <typename... Parts>
inline constexpr bool is_tuple<std::tuple<Parts...>> = true;

/// Whether the type alone gives every number in it.
template <typename T>
inline constexpr bool is_constant = std::is_empty_v<T>;
template <typename... Parts>
inline constexpr bool is_constant<std::tuple<Parts...>> = std::conjunction_v<std::bool_constant<is_constant<Parts>>...>;

/// The product of all the extents, from dimension `first` on.
template <std::size_t first = 0, typename Shape>
constexpr auto coordinates_in(const Shape& shape) {
    if constexpr (!is_tuple<Shape>) {
        return +shape;
    } else if constexpr (first == std::tuple_size_v<Shape>) {
        return 1;
    } else {
        return coordinates_in(std::get<first>(shape)) * coordinates_in<first + 1>(shape);
    }
}

/// The index of a coordinate, summed over the dimensions from `first` on.
template <std::size_t first = 0, typename Coord, typename Shape, typename Stride>
constexpr auto index_at(const Coord& coord, const Shape& shape, const Stride& stride) {
    if constexpr (!is_tuple<Shape>) {
        return coord * stride;
    } else {
        const auto& extent = std::get<first>(shape);
        const auto& step = std::get<first>(stride);
        constexpr bool is_last = first + 1 == std::tuple_size_v<Shape>;
        if constexpr (is_tuple<Coord> && is_last) {
            return index_at(std::get<first>(coord), extent, step);
        } else if constexpr (is_tuple<Coord>) {
            return index_at(std::get<first>(coord), extent, step) + index_at<first + 1>(coord, shape, stride);
        } else if constexpr (is_last) {
            return index_at(coord, extent, step);
        } else {
            return index_at(coord % coordinates_in(extent), extent, step) +
                   index_at<first + 1>(coord / coordinates_in(extent), shape, stride);
        }
    }
}

} // namespace davsim::ascendc

namespace AscendC {

/// The result is a Std::Int, and so a constant, if the three arguments hold nothing but those.
template <typename CoordType, typename ShapeType, typename StrideType>
DAVSIM_INLINE constexpr auto Crd2Idx(const CoordType& coord, const ShapeType& shape, const StrideType& stride) {
    if constexpr (davsim::ascendc::is_constant<Std::tuple<CoordType, ShapeType, StrideType>>) {
        return Std::Int<davsim::ascendc::index_at(CoordType{}, ShapeType{}, StrideType{})>{};
    } else {
        return davsim::ascendc::index_at(coord, shape, stride);
    }
}

template <typename ShapeType, typename StrideType>
struct Layout {
    DAVSIM_INLINE constexpr Layout(const ShapeType& shape = {}, const StrideType& stride = {})
        : shape_(shape), stride_(stride) {}

    DAVSIM_INLINE constexpr const Layout& layout() const { return *this; }
    DAVSIM_INLINE constexpr const ShapeType& GetShape() const { return shape_; }
    DAVSIM_INLINE constexpr const StrideType& GetStride() const { return stride_; }

    template <typename CoordType>
    DAVSIM_INLINE constexpr auto operator()(const CoordType& coord) const {
        return Crd2Idx(coord, shape_, stride_);
    }

private:
    ShapeType shape_;
    StrideType stride_;
};

template <typename ShapeType, typename StrideType>
DAVSIM_INLINE constexpr Layout<ShapeType, StrideType> MakeLayout(const ShapeType& shape, const StrideType& stride) {
    return {shape, stride};
}

template <typename CoordType, typename ShapeType, typename StrideType>
DAVSIM_INLINE constexpr auto Crd2Idx(const CoordType& coord, const Layout<ShapeType, StrideType>& layout) {
    return layout(coord);
}

template <typename T>
struct is_layout : Std::false_type {};
template <typename ShapeType, typename StrideType>
struct is_layout<Layout<ShapeType, StrideType>> : Std::true_type {};
template <typename T>
struct is_layout<const T> : is_layout<T> {};

} // namespace AscendC
