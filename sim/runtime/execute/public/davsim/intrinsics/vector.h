// Element-wise operations of the Vector unit, on operands in UB that start on a block.
//
//     elementwise<half>(VectorOp::Add, 4096, z, x, y);
//     elementwise<float>(VectorOp::Muls, Lanes::leading(16, rows), {z, {1, 2}}, {x, {1, 2}}, 0.5F);
//     convert<half, float>(4096, narrow, wide, Rounding::Floor);
#pragma once

#include "davsim/intrinsics/core.h"
#include "davsim/numbers.h"

namespace davsim {

/// The lanes that an instruction computes. A repeat has 256 bytes of its widest type: 128, 64 or 32 lanes.
struct Lanes {
    enum class Kind : uint32_t { Counted, Masked, Rows };

    uint64_t low = 0;  ///< Masked: a bit for each of lanes 0 to 63. Otherwise a count of elements.
    uint64_t high = 0; ///< Masked: lanes 64 to 127
    uint32_t repeats = 1;
    Kind kind = Kind::Counted;

    /// The first `count` elements, in as many repeats as they need.
    DAVSIM_INLINE constexpr Lanes(uint64_t count = 0) : low(count) {}

    DAVSIM_INLINE static constexpr Lanes masked(uint64_t low, uint64_t high, uint32_t repeats) {
        return {low, high, repeats, Kind::Masked};
    }
    /// The first `lanes` lanes of each repeat, or all if it has fewer.
    DAVSIM_INLINE static constexpr Lanes leading(uint64_t lanes, uint32_t repeats) {
        return masked(low_bits(lanes), low_bits(lanes > 64 ? lanes - 64 : 0), repeats);
    }
    /// `rows` times `count` elements. A row is one long repeat: the block stride holds all along it.
    DAVSIM_INLINE static constexpr Lanes rows(uint64_t count, uint32_t rows) { return {count, 0, rows, Kind::Rows}; }

private:
    DAVSIM_INLINE constexpr Lanes(uint64_t low, uint64_t high, uint32_t repeats, Kind kind)
        : low(low), high(high), repeats(repeats), kind(kind) {}
    DAVSIM_INLINE static constexpr uint64_t low_bits(uint64_t count) {
        return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
    }
};

/// In blocks, start to start. A source with a stride of 0 is broadcast.
struct Strides {
    /// Each repeat starts where the last one ended: 8 blocks on, or fewer for the narrower of two types.
    static constexpr uint16_t packed = 0xffff;

    uint16_t block = 1;
    uint16_t repeat = packed;
};

/// An operand of the Vector unit. A bare address is a packed one.
struct Strided {
    Address address;
    Strides strides;

    DAVSIM_INLINE constexpr Strided(Address address = {}, Strides strides = {}) : address(address), strides(strides) {}
};

/// `d` is the destination, `a` and `b` are the sources and `s` is the scalar. Each step rounds to nearest, ties to
/// even. Integers wrap. A NaN in gives a NaN out, also from Max, Min and Relu.
enum class VectorOp : uint8_t {
    Add,
    Sub,
    Mul,
    Div,
    Max,
    Min,
    Adds, ///< a + s
    Muls,
    Maxs,
    Mins,
    Exp,
    Ln,
    Abs,
    Sqrt,
    Rsqrt,
    Reciprocal,
    Relu,
    LeakyRelu, ///< a if a > 0, else a * s
    And,
    Or,
    Not,
    ShiftLeft,       ///< By s
    ShiftRight,      ///< By s. Arithmetic for a signed type.
    ShiftRightRound, ///< The same, and a signed type adds the last bit shifted out
    Axpy,            ///< d + a * s
    MulAddDst,       ///< d + a * b
    FusedMulAdd,     ///< a * d + b
    MulAddRelu,      ///< relu(a * d + b)
    AddRelu,
    SubRelu,
    Duplicate, ///< s
    Copy,      ///< a
    Arange,    ///< The low word of s, plus the high word times the lane's index
    Cast,      ///< See `convert`. From int32_t to half it multiplies by the half in s.
    AddReluCast,
    SubReluCast,
    MulCast,
    AddDeqRelu,    ///< relu((a + b) * s), from int32_t to half
    CastDeq,       ///< int16_t to 8 bits by the `dequantizer` in s. Each block of a fills half a block of d.
    CastDeqVector, ///< The same, with a `dequantizer` for each of a block's 16 lanes in the 128 bytes at b
};

/// What an element-wise instruction computes.
struct Arithmetic {
    VectorOp op = VectorOp::Add;
    DataType type = DataType::None; ///< Of the destination
    DataType source_type = type;
    Rounding rounding = Rounding::NearestEven; ///< Of a Cast
    bool saturate_floats = false; ///< A 16-bit float is its largest value in place of infinity, and 0 in place of NaN
    bool wrap_casts = false;      ///< A Cast to an integer keeps the low bits, and does not saturate
    bool upper_half = false;      ///< CastDeq fills the last 16 bytes of each block
};

/// a * scale + offset, saturated to 8 bits. The scale keeps 10 bits of its fraction, and the offset 9 bits.
DAVSIM_INLINE constexpr uint64_t dequantizer(float scale, int offset, bool is_signed) {
    return float_to_bits(scale) | static_cast<uint64_t>(offset & 0x1ff) << 37 | static_cast<uint64_t>(is_signed) << 46;
}

/// Repeats run in order, and each reads before it writes. Lanes that are masked off are neither read nor written.
/// `scalar` holds the bits of a value of the source type. Types that the chip lacks stop the program.
DAVSIM_EXPORT_AS(Vector)
void elementwise(const Arithmetic& arithmetic, const Lanes& lanes, const Strided& d, const Strided& a = {},
                 const Strided& b = {}, uint64_t scalar = 0);

template <typename T>
DAVSIM_INLINE void elementwise(VectorOp op, const Lanes& lanes, const Strided& d, const Strided& a,
                               const Strided& b = {}) {
    elementwise({op, type_of<T>}, lanes, d, a, b);
}
template <typename T>
DAVSIM_INLINE void elementwise(VectorOp op, const Lanes& lanes, const Strided& d, const Strided& a,
                               std::remove_cv_t<T> scalar) {
    elementwise({op, type_of<T>}, lanes, d, a, {}, bits_of_value(scalar));
}
/// For Duplicate.
template <typename T>
DAVSIM_INLINE void elementwise(VectorOp op, const Lanes& lanes, const Strided& d, std::remove_cv_t<T> scalar) {
    elementwise({op, type_of<T>}, lanes, d, {}, {}, bits_of_value(scalar));
}

/// Integers saturate, and NaN becomes the integer 0. From float to float it rounds to a whole number.
template <typename To, typename From>
DAVSIM_INLINE void convert(const Lanes& lanes, const Strided& d, const Strided& a,
                           Rounding rounding = Rounding::NearestEven) {
    elementwise({VectorOp::Cast, type_of<To>, type_of<From>, rounding}, lanes, d, a, {}, float_to_half_bits(1));
}

/// The scalar unit converts the bits of one value by the same rules.
DAVSIM_EXPORT uint64_t convert_scalar(DataType to, DataType from, uint64_t bits, Rounding rounding);

} // namespace davsim
