// The tensor API's layouts, in the manner of CuTe, and the arithmetic on their nested tuples. A shape and a stride are
// tuples of the same nesting, whose leaves are integers or Std::Int constants. A dimension that is cut into fractals is
// a pair: the extent inside a fractal, and the number of fractals. Most functions here recurse over that nesting.
#pragma once

#include "ascendc/layout.h"

namespace AscendC::Std {
using ignore_t = std::remove_const_t<decltype(std::ignore)>;
}

namespace davsim::te {

using ascendc::coordinates_in, ascendc::is_tuple;

/// Maps over tuples of one length: part i of the result is `make` of part i of each tuple.
template <typename Make, std::size_t... places, typename... Tuples>
constexpr auto zipped_at(Make make, std::index_sequence<places...>, const Tuples&... tuples) {
    const auto at = [&](auto place) { return make(std::get<place>(tuples)...); };
    return std::make_tuple(at(AscendC::Std::Int<places>{})...);
}
template <typename Make, typename First, typename... Others>
constexpr auto zipped(Make make, const First& first, const Others&... others) {
    return zipped_at(make, std::make_index_sequence<std::tuple_size_v<First>>{}, first, others...);
}

/// Follows a path of indices into nested tuples: part_of<1, 0>(t) is the first part of the second part of t.
template <typename Part>
constexpr Part& part_of(Part& part) {
    return part; // NOLINT(bugprone-return-const-ref-from-parameter): it is part of the caller's tuple
}
template <std::size_t first, std::size_t... rest, typename Tuple>
constexpr const auto& part_of(const Tuple& tuple) {
    return part_of<rest...>(std::get<first>(tuple));
}

/// One index gives that part, several a tuple of those parts, and none the whole.
template <std::size_t... places, typename Tuple>
constexpr auto chosen_from(const Tuple& tuple) {
    if constexpr (sizeof...(places) <= 1) {
        return part_of<places...>(tuple);
    } else {
        return std::make_tuple(std::get<places>(tuple)...);
    }
}

template <typename Part>
constexpr auto flattened(const Part& part) {
    if constexpr (is_tuple<Part>) {
        return std::apply([](const auto&... parts) { return std::tuple_cat(flattened(parts)...); }, part);
    } else {
        return std::make_tuple(static_cast<int64_t>(part));
    }
}

template <typename Part>
inline constexpr std::size_t depth_of = 0;
template <typename... Parts>
inline constexpr std::size_t depth_of<std::tuple<Parts...>> = [] {
    std::size_t deepest = 0;
    ((deepest = depth_of<Parts> > deepest ? depth_of<Parts> : deepest), ...);
    return deepest + 1;
}();

template <typename Part>
constexpr std::size_t rank_of() {
    if constexpr (is_tuple<Part>) {
        return std::tuple_size_v<Part>;
    } else {
        return 1;
    }
}

/// Folds `combine(total, extent, stride)` over all dimensions.
template <typename Shape, typename Stride, typename Combine>
constexpr int64_t folded(const Shape& shape, const Stride& stride, int64_t total, Combine combine) {
    const auto each = [&](int64_t extent, int64_t step) { return std::make_pair(extent, step); };
    std::apply([&](const auto&... pairs) { ((total = combine(total, pairs.first, pairs.second)), ...); },
               zipped(each, flattened(shape), flattened(stride)));
    return total;
}

/// The strides of rows without gaps, for the dimensions from `first` on.
template <std::size_t first = 0, typename Shape>
constexpr auto dense_strides(const Shape& shape) {
    static_assert(depth_of<Shape> == 1,
                  "MakeLayout of a nested shape alone is not supported by davsim: give the strides");
    if constexpr (first + 1 == std::tuple_size_v<Shape>) {
        return std::make_tuple(AscendC::Std::Int<1>{});
    } else {
        return std::tuple_cat(std::make_tuple(static_cast<int64_t>(coordinates_in<first + 1>(shape))),
                              dense_strides<first + 1>(shape));
    }
}

/// What `shape` has from `start` on, but no more than `wanted`. A dimension of fractals keeps whole ones.
template <typename Shape, typename Coord, typename Wanted>
constexpr auto sliced(const Shape& shape, const Coord& start, const Wanted& wanted) {
    if constexpr (is_tuple<Coord>) {
        return zipped([](const auto&... parts) { return sliced(parts...); }, shape, start, wanted);
    } else {
        const int64_t left = static_cast<int64_t>(coordinates_in(shape)) - static_cast<int64_t>(start);
        const auto asked = static_cast<int64_t>(coordinates_in(wanted));
        const int64_t taken = left < 0 ? 0 : asked < left ? asked : left;
        if constexpr (is_tuple<Shape>) {
            const auto inner = static_cast<int64_t>(std::get<0>(shape));
            return std::make_tuple(std::get<0>(shape), (taken + inner - 1) / inner);
        } else {
            return taken;
        }
    }
}

/// The type of `_`, which marks a dimension that Squeeze must keep.
struct Kept {};

/// `part` without the dimensions that `marks` has a 1 for. One whose extent is a constant other than 1 stays. The
/// result is wrapped in one more tuple, so that a dimension that goes can be an empty one.
template <typename Part, typename Shape, typename Marks>
constexpr auto squeezed(const Part& part, const Shape& shape, const Marks& marks) {
    using One = AscendC::Std::Int<1>;
    if constexpr (is_tuple<Marks>) {
        const auto kept =
            std::apply([](const auto&... parts) { return std::tuple_cat(parts...); },
                       zipped([](const auto&... parts) { return squeezed(parts...); }, part, shape, marks));
        using Remaining = std::remove_const_t<decltype(kept)>;
        if constexpr (std::tuple_size_v<Remaining> == 1 && depth_of<Remaining> > 1) {
            return kept;
        } else {
            return std::tuple<Remaining>(kept);
        }
    } else if constexpr (std::is_same_v<Marks, One> && (std::is_integral_v<Shape> || std::is_same_v<Shape, One>)) {
        return std::tuple<>();
    } else {
        return std::tuple<Part>(part);
    }
}

template <std::size_t place, std::size_t... marked>
using Mark = std::conditional_t<((place == marked) || ...), AscendC::Std::Int<1>, Kept>;
template <std::size_t... marked, std::size_t... places>
constexpr std::tuple<Mark<places, marked...>...> marks_at(std::index_sequence<places...>) {
    return {};
}

} // namespace davsim::te

namespace AscendC::Te {

using AscendC::Coord, AscendC::Shape, AscendC::Stride;
using AscendC::Crd2Idx, AscendC::MakeCoord, AscendC::MakeShape, AscendC::MakeStride;

// NOLINTBEGIN(bugprone-reserved-identifier): the vendor's names
#define DAVSIM_INT(value) using _##value = Std::Int<value>;
// clang-format off
DAVSIM_INT(0) DAVSIM_INT(1) DAVSIM_INT(2) DAVSIM_INT(3) DAVSIM_INT(4) DAVSIM_INT(8) DAVSIM_INT(16) DAVSIM_INT(32)
DAVSIM_INT(64) DAVSIM_INT(128) DAVSIM_INT(256) DAVSIM_INT(512)
#undef DAVSIM_INT
inline constexpr davsim::te::Kept _{};
// clang-format on
// NOLINTEND(bugprone-reserved-identifier)

template <typename ShapeType, typename StrideType, typename Info = Std::ignore_t>
struct Layout {
    static constexpr auto depth = davsim::te::depth_of<ShapeType>;
    static constexpr auto rank = davsim::te::rank_of<ShapeType>();

    DAVSIM_INLINE constexpr Layout(const ShapeType& shape = {}, const StrideType& stride = {}) : both_(shape, stride) {}

    DAVSIM_INLINE constexpr const Layout& layout() const { return *this; }
    template <std::size_t... path>
    DAVSIM_INLINE constexpr const auto& Get() const {
        return davsim::te::part_of<path...>(both_);
    }
    template <std::size_t... path>
    DAVSIM_INLINE constexpr const auto& Shape() const {
        return Get<0, path...>();
    }
    template <std::size_t... path>
    DAVSIM_INLINE constexpr const auto& Stride() const {
        return Get<1, path...>();
    }
    template <std::size_t... path>
    DAVSIM_INLINE constexpr std::size_t Rank() const {
        return davsim::te::rank_of<std::decay_t<decltype(Shape<path...>())>>();
    }
    template <std::size_t... path>
    DAVSIM_INLINE constexpr auto Size() const {
        return davsim::te::coordinates_in(Shape<path...>());
    }
    template <std::size_t... path>
    DAVSIM_INLINE constexpr int64_t Capacity() const {
        return davsim::te::folded(
            Shape<path...>(), Stride<path...>(), 1,
            [](int64_t most, int64_t extent, int64_t step) { return extent * step > most ? extent * step : most; });
    }
    template <typename CoordType>
    DAVSIM_INLINE constexpr auto operator()(const CoordType& coord) const {
        return AscendC::Crd2Idx(coord, Shape(), Stride());
    }

    /// A layout of the same pattern.
    template <typename NewShape, typename NewStride>
    DAVSIM_INLINE static constexpr Layout<NewShape, NewStride, Info> davsim_like(const NewShape& shape,
                                                                                 const NewStride& stride) {
        return {shape, stride};
    }

private:
    Std::tuple<ShapeType, StrideType> both_;
};

template <typename ShapeType, typename StrideType>
DAVSIM_INLINE constexpr Layout<ShapeType, StrideType> MakeLayout(const ShapeType& shape, const StrideType& stride) {
    return {shape, stride};
}
template <typename ShapeType>
DAVSIM_INLINE constexpr auto MakeLayout(const ShapeType& shape) {
    return Te::MakeLayout(shape, davsim::te::dense_strides(shape));
}
template <typename Pattern, typename Trait, typename ShapeType, typename StrideType>
DAVSIM_INLINE constexpr Layout<ShapeType, StrideType, Std::tuple<Pattern, Trait>>
MakePatternLayout(const ShapeType& shape, const StrideType& stride) {
    return {shape, stride};
}

#define DAVSIM_OF_LAYOUT(Name, ...)                                                                                    \
    template <std::size_t... path, typename... Parts>                                                                  \
    DAVSIM_INLINE constexpr auto Name(const Layout<Parts...>& layout) {                                                \
        return __VA_ARGS__;                                                                                            \
    }
// clang-format off
DAVSIM_OF_LAYOUT(Size, layout.template Size<path...>())
DAVSIM_OF_LAYOUT(Rank, layout.template Rank<path...>())
DAVSIM_OF_LAYOUT(Capacity, layout.template Capacity<path...>())
DAVSIM_OF_LAYOUT(GetShape, davsim::te::chosen_from<path...>(layout.Shape()))
DAVSIM_OF_LAYOUT(GetStride, davsim::te::chosen_from<path...>(layout.Stride()))
DAVSIM_OF_LAYOUT(Select, Te::MakeLayout(GetShape<path...>(layout), GetStride<path...>(layout)))
DAVSIM_OF_LAYOUT(Get, Te::MakeLayout(layout.template Shape<path...>(), layout.template Stride<path...>()))
DAVSIM_OF_LAYOUT(Cosize, davsim::te::folded(layout.template Shape<path...>(), layout.template Stride<path...>(), 1,
                                            [](int64_t sum, int64_t extent, int64_t step) { return sum + (extent - 1) * step; }))
DAVSIM_OF_LAYOUT(Coshape, Cosize<path...>(layout))
#undef DAVSIM_OF_LAYOUT
// clang-format on

template <std::size_t... path, typename... Parts>
DAVSIM_INLINE constexpr auto Get(const Std::tuple<Parts...>& tuple) {
    return davsim::te::part_of<path...>(tuple);
}

template <typename Marks, typename... Parts>
DAVSIM_INLINE constexpr auto Squeeze(const Layout<Parts...>& layout, const Marks& marks) {
    return layout.davsim_like(Std::get<0>(davsim::te::squeezed(layout.Shape(), layout.Shape(), marks)),
                              Std::get<0>(davsim::te::squeezed(layout.Stride(), layout.Shape(), marks)));
}

} // namespace AscendC::Te
