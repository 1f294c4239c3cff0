// The tensor API's standard layouts. Each pattern is a struct with two functions: `davsim_make` gives the shape and the
// stride for some extents, and `davsim_read` describes a layout of that pattern to the runtime, as Matrices.
#pragma once

#include "tensor_api/layout.h"
#include "tensor_api/matrices.h"

namespace davsim::te {

using AscendC::MakeShape, AscendC::MakeStride, AscendC::Std::Int;
using AscendC::Te::_0, AscendC::Te::_1, AscendC::Te::_16, AscendC::Te::_2;

constexpr int64_t pieces(int64_t length, int64_t each) { return (length + each - 1) / each; }

/// The stride of a dimension's outermost part.
template <typename Stride>
constexpr int64_t outer_stride(const Stride& stride) {
    return std::get<std::tuple_size_v<decltype(flattened(stride))> - 1>(flattened(stride));
}

/// `strided` is the dimension, 0 for rows or 1 for columns, whose stride goes from one row, column or strip to the
/// next.
template <Order order, std::size_t strided>
struct MatrixPattern {
    static constexpr std::size_t davsim_dimensions = 2;
    static constexpr std::size_t davsim_c0 = 16;

    template <typename Shape, typename Stride>
    static constexpr void davsim_read(Matrices& matrices, const Shape& shape, const Stride& stride) {
        matrices.order = order;
        matrices.rows = coordinates_in(std::get<0>(shape));
        matrices.columns = coordinates_in(std::get<1>(shape));
        matrices.stride = outer_stride(std::get<strided>(stride));
        matrices.strip = std::get<0>(flattened(std::get<strided>(shape)));
    }
};

/// MX scales move in pairs, so they are read as a matrix of 16-bit elements whose rows run along K. `order` is that
/// matrix's, and `along_k` says which of the layout's dimensions is K.
template <Order order, std::size_t strided, std::size_t along_k>
struct ScalePattern {
    static constexpr std::size_t davsim_dimensions = 2;
    static constexpr std::size_t davsim_c0 = 2;

    template <typename Shape, typename Stride>
    static constexpr void davsim_read(Matrices& pairs, const Shape& shape, const Stride& stride) {
        if (pairs.type != DataType::F8E8M0) {
            unsupported("A copy of other elements than fp8_e8m0_t in a layout for MX scales");
        }
        pairs.element_bits = 16;
        pairs.order = order;
        pairs.rows = pieces(coordinates_in(std::get<along_k>(shape)), 2);
        pairs.columns = coordinates_in(std::get<1 - along_k>(shape));
        pairs.stride = outer_stride(std::get<strided>(stride)) / 2;
        pairs.strip = 16;
    }
};

/// The arguments are the places of the channels and of the lines among the dimensions.
template <Order order, std::size_t channels, std::size_t lines>
struct ImagePattern {
    static constexpr std::size_t davsim_dimensions = order == Order::Nz ? 5 : 4;
    static constexpr std::size_t davsim_c0 = 16;

    template <typename C0, typename... Extents>
    static constexpr auto davsim_make(C0, Extents... extents) {
        return std::make_pair(MakeShape(extents...), dense_strides(MakeShape(extents...)));
    }
    template <typename Shape, typename Stride>
    static constexpr void davsim_read(Matrices& image, const Shape& shape, const Stride& stride) {
        image.order = order;
        image.count = std::get<0>(shape);
        image.matrix_stride = std::get<0>(stride);
        image.width = std::get<lines + 1>(shape);
        image.line_stride = std::get<lines>(stride);
        image.rows = std::get<lines>(shape) * image.width;
        image.strip = order == Order::Nz ? std::get<davsim_dimensions - 1>(shape) : 1;
        image.columns = std::get<channels>(shape) * image.strip;
        image.stride = std::get<(order == Order::Rows ? lines + 1 : channels)>(stride);
    }
};

} // namespace davsim::te

namespace davsim::te::patterns {

// The shape and the stride of `rows` x `columns`, where `c0` elements fill a block.
#define DAVSIM_LAYOUT_PATTERN(Name, shape, stride, ...)                                                                \
    struct Name##LayoutPtn : __VA_ARGS__ {                                                                             \
        template <typename C0>                                                                                         \
        static constexpr auto davsim_make([[maybe_unused]] C0 c0, int64_t rows, int64_t columns) {                     \
            return std::make_pair(MakeShape shape, MakeStride stride);                                                 \
        }                                                                                                              \
    };
#define DAVSIM_CUT(length, inner) MakeShape(inner, pieces(length, inner))
#define DAVSIM_WHOLE (DAVSIM_CUT(rows, _1{}), DAVSIM_CUT(columns, _1{}))
#define DAVSIM_BY_ROWS (MakeStride(_0{}, columns), MakeStride(_0{}, _1{}))
#define DAVSIM_BY_COLUMNS (MakeStride(_0{}, _1{}), MakeStride(_0{}, rows))
#define DAVSIM_FRACTAL                                                                                                 \
    Int<16 * C0::value> {}

// clang-format off
DAVSIM_LAYOUT_PATTERN(ND, (rows, columns), (columns, _1{}), MatrixPattern<Order::Rows, 0>)
DAVSIM_LAYOUT_PATTERN(DN, (rows, columns), (_1{}, rows), MatrixPattern<Order::Columns, 1>)
DAVSIM_LAYOUT_PATTERN(NDExt, DAVSIM_WHOLE, DAVSIM_BY_ROWS, MatrixPattern<Order::Rows, 0>)
DAVSIM_LAYOUT_PATTERN(DNExt, DAVSIM_WHOLE, DAVSIM_BY_COLUMNS, MatrixPattern<Order::Columns, 1>)
DAVSIM_LAYOUT_PATTERN(NZ, (DAVSIM_CUT(rows, _16{}), DAVSIM_CUT(columns, c0)),
               (MakeStride(c0, DAVSIM_FRACTAL), MakeStride(_1{}, pieces(rows, 16) * int64_t{16 * C0::value})), MatrixPattern<Order::Nz, 1>)
DAVSIM_LAYOUT_PATTERN(ZN, (DAVSIM_CUT(rows, c0), DAVSIM_CUT(columns, _16{})),
               (MakeStride(_1{}, pieces(columns, 16) * int64_t{16 * C0::value}), MakeStride(c0, DAVSIM_FRACTAL)), MatrixPattern<Order::Zn, 0>)
DAVSIM_LAYOUT_PATTERN(ZZ, (DAVSIM_CUT(rows, _16{}), DAVSIM_CUT(columns, c0)),
               (MakeStride(c0, pieces(columns, c0) * int64_t{16 * C0::value}), MakeStride(_1{}, DAVSIM_FRACTAL)), ScalePattern<Order::Nz, 0, 1>)
DAVSIM_LAYOUT_PATTERN(NN, (DAVSIM_CUT(rows, c0), DAVSIM_CUT(columns, _16{})),
               (MakeStride(_1{}, DAVSIM_FRACTAL), MakeStride(c0, pieces(rows, c0) * int64_t{16 * C0::value})), ScalePattern<Order::Nz, 1, 0>)
DAVSIM_LAYOUT_PATTERN(ScaleAND, DAVSIM_WHOLE, DAVSIM_BY_ROWS, ScalePattern<Order::Columns, 0, 1>)
DAVSIM_LAYOUT_PATTERN(ScaleBDN, DAVSIM_WHOLE, DAVSIM_BY_COLUMNS, ScalePattern<Order::Columns, 1, 0>)
DAVSIM_LAYOUT_PATTERN(ScaleADN, (DAVSIM_CUT(rows, _1{}), DAVSIM_CUT(columns, _2{})),
               (MakeStride(_0{}, _2{}), MakeStride(_1{}, 2 * rows)), ScalePattern<Order::Rows, 1, 1>)
DAVSIM_LAYOUT_PATTERN(ScaleBND, (DAVSIM_CUT(rows, _2{}), DAVSIM_CUT(columns, _1{})),
               (MakeStride(_1{}, 2 * columns), MakeStride(_0{}, _2{})), ScalePattern<Order::Rows, 0, 0>)
#undef DAVSIM_LAYOUT_PATTERN
#undef DAVSIM_CUT
#undef DAVSIM_WHOLE
#undef DAVSIM_BY_ROWS
#undef DAVSIM_BY_COLUMNS
#undef DAVSIM_FRACTAL

struct NCHWLayoutPtn : ImagePattern<Order::Columns, 1, 2> {};
struct NHWCLayoutPtn : ImagePattern<Order::Rows, 3, 1> {};
struct NC1HWC0LayoutPtn : ImagePattern<Order::Nz, 1, 2> {};
// clang-format on

} // namespace davsim::te::patterns

namespace AscendC::Te {

using namespace davsim::te::patterns;

template <typename T>
inline constexpr std::size_t C0_ELEMENT =
    davsim::type_of<T> == davsim::DataType::F8E8M0 ? 2 : 8 * davsim::block_bytes / davsim::ascendc::element_bits<T>;

template <typename T, typename C0>
struct LayoutTrait {
    static constexpr C0 C0_ELEMENT{};
};
template <typename T = uint16_t>
using LayoutTraitDefault = LayoutTrait<T, Std::Int<C0_ELEMENT<T>>>;

} // namespace AscendC::Te

namespace davsim::te {

/// C0, the elements in a block. It comes from an element type, a Std::Int or a LayoutTrait.
template <typename Given, typename = void>
inline constexpr std::size_t c0_of = AscendC::Te::C0_ELEMENT<Given>;
template <std::size_t c0>
inline constexpr std::size_t c0_of<Int<c0>> = c0;
template <typename Trait>
inline constexpr std::size_t c0_of<Trait, std::void_t<decltype(Trait::C0_ELEMENT)>> = Trait::C0_ELEMENT;

/// The constants among the strides show the pattern of a layout that names none.
template <typename Stride>
struct PatternOfStride {
    using type = AscendC::Std::ignore_t;
};
template <typename Rows, typename Columns>
struct PatternOfStride<std::tuple<Rows, Columns>> {
    using type =
        std::conditional_t<std::is_same_v<Columns, _1>, patterns::NDLayoutPtn,
                           std::conditional_t<std::is_same_v<Rows, _1>, patterns::DNLayoutPtn, AscendC::Std::ignore_t>>;
};
/// A batch has its matrices' pattern.
template <typename Batch, typename... Matrix>
struct PatternOfStride<std::tuple<Batch, std::tuple<Matrix...>>>
    : PatternOfStride<std::conditional_t<is_tuple<Batch>, void, std::tuple<Matrix...>>> {};
#define DAVSIM_KNOWN_BY(Name, a, b, c, d)                                                                              \
    struct PatternOfStride<std::tuple<std::tuple<a, b>, std::tuple<c, d>>> {                                           \
        using type = patterns::Name##LayoutPtn;                                                                        \
    };
// clang-format off
template <typename Pitch> DAVSIM_KNOWN_BY(NDExt, _0, Pitch, _0, _1)
template <typename Pitch> DAVSIM_KNOWN_BY(DNExt, _0, _1, _0, Pitch)
template <> DAVSIM_KNOWN_BY(NDExt, _0, _1, _0, _1)
#undef DAVSIM_KNOWN_BY

template <typename LayoutType> struct PatternOf;
// clang-format on
template <typename Shape, typename Stride>
struct PatternOf<AscendC::Te::Layout<Shape, Stride>> : PatternOfStride<Stride> {};
template <typename Shape, typename Stride, typename Pattern, typename Trait>
struct PatternOf<AscendC::Te::Layout<Shape, Stride, std::tuple<Pattern, Trait>>> {
    using type = Pattern;
};

template <typename Pattern, typename Trait, typename... Rest>
constexpr auto frame_of(int64_t first, Rest... rest) {
    using AscendC::Te::MakePatternLayout;
    if constexpr (1 + sizeof...(Rest) > Pattern::davsim_dimensions) {
        const auto one = frame_of<Pattern, Trait>(rest...);
        return MakePatternLayout<Pattern, Trait>(MakeShape(first, one.Shape()),
                                                 MakeStride(one.Capacity(), one.Stride()));
    } else {
        const auto both = Pattern::davsim_make(Int<c0_of<Trait>>{}, first, rest...);
        return MakePatternLayout<Pattern, Trait>(both.first, both.second);
    }
}

} // namespace davsim::te

namespace AscendC::Te {

template <typename LayoutType>
using GetLayoutPattern = typename davsim::te::PatternOf<Std::remove_cvref_t<LayoutType>>::type;

/// One extent more than the pattern has is a batch.
template <typename Pattern, typename Trait = Std::Int<Pattern::davsim_c0>, typename... Extents>
DAVSIM_INLINE constexpr auto MakeFrameLayout(const Extents&... extents) {
    return davsim::te::frame_of<Pattern, Trait>(static_cast<int64_t>(extents)...);
}
template <typename Pattern, std::size_t c0, typename... Extents>
DAVSIM_INLINE constexpr auto MakeFrameLayout(const Extents&... extents) {
    return MakeFrameLayout<Pattern, Std::Int<c0>>(extents...);
}

} // namespace AscendC::Te
