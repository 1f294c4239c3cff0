// What a Vector unit with registers adds to `elementwise`: any operation on any type, with up to three sources that may
// each be a tensor or a scalar.
//
//     run_lane_map({"Clamp", LaneOp::Clamp}, count, in_lanes(z, F32), {in_lanes(x, F32), in_lanes(low, F32), high});
#pragma once

#include "davsim/intrinsics/vector.h"

namespace davsim {

/// Of the sources a, b and c. Integers wrap. A test gives 1 or 0.
// clang-format off
enum class LaneOp : uint8_t {
    Copy, Choose /* c ? a : b */, And, Or, Xor, Not, ShiftLeft, ShiftRight,
    Add, Sub, Mul, MulHigh, Div, Max, Min, Neg, Abs, AbsSub, Relu, AddRelu, SubRelu, Prelu, Clamp,
    MulAdd /* a * b + c */, MulAddRelu, Reciprocal, Ramp /* a + b * the lane's index */,
    Cast, Whole, Quantize /* a * b + c, in float */, AntiQuantize /* (a + c) * b, in float */,
    ExpSub, Hypot, Sin, Cos, Atan, Erf, Tanh, Power, Fmod, Sign, HybridCast /* to HiF8 */,
    Less, Greater, Equal, LessEqual, GreaterEqual, NotEqual,
    LogicalAnd, LogicalOr, LogicalXor, LogicalNot, IsNan, IsInf, IsFinite,
    // A U32 or a U64 holds the bits of each complex number or double.
    ComplexAdd, ComplexSub, ComplexMul, ComplexDiv, ComplexAbs, FromDouble, ToDouble, EqualDoubles,
};
// clang-format on

struct LaneMap {
    const char* name = "";
    LaneOp op = LaneOp::Copy;
    Rounding rounding = Rounding::NearestEven;
    bool saturate_floats = false; ///< As in Arithmetic
    bool wrap_casts = false;
    uint32_t row_lanes = UINT32_MAX; ///< The lanes form rows of this length, for a Table
    uint64_t instructions = 0;       ///< For each register of lanes; 0 for the operation's own number
};

struct LaneOperand {
    enum class Form : uint8_t {
        Absent,
        Scalar,
        Lanes, ///< An element for each lane
        Bits,  ///< A bit for each lane
        Table, ///< An element for each group of `group_rows` by `group_columns` lanes, row after row
    };

    Form form = Form::Absent;
    DataType type = DataType::None;
    Strided place{};
    uint64_t bits = 0;
    uint32_t group_rows = UINT32_MAX;
    uint32_t group_columns = UINT32_MAX;
};

struct LaneSources {
    LaneOperand a{};
    LaneOperand b{};
    LaneOperand c{};
};

DAVSIM_INLINE constexpr LaneOperand in_lanes(const Strided& place, DataType type) {
    return {LaneOperand::Form::Lanes, type, place};
}
DAVSIM_INLINE constexpr LaneOperand in_bits(Address start) { return {LaneOperand::Form::Bits, DataType::U8, start}; }
DAVSIM_INLINE constexpr LaneOperand in_all_lanes(uint64_t bits, DataType type) {
    return {LaneOperand::Form::Scalar, type, {}, bits};
}
/// One element of UB for all the lanes.
DAVSIM_INLINE constexpr LaneOperand in_one_element(Address element, DataType type) {
    return {LaneOperand::Form::Table, type, element};
}

/// If no operand has more than 8 bits a lane, the lanes must be a count.
DAVSIM_EXPORT_AS(Vector)
void run_lane_map(const LaneMap& map, const Lanes& lanes, const LaneOperand& d, const LaneSources& sources);

/// Whether `elementwise` has the operation for these types.
DAVSIM_EXPORT bool has_elementwise(const Arithmetic& arithmetic);
/// As `elementwise`, but subnormal sources and results are zero.
DAVSIM_EXPORT_AS(Vector)
void elementwise_flushing(const Arithmetic& arithmetic, const Lanes& lanes, const Strided& d, const Strided& a,
                          const Strided& b);

/// `d` gets `count` elements: a[first], b[first], a[first + 1] and so on.
DAVSIM_EXPORT_AS(Vector)
void interleave(DataType type, uint32_t count, Address d, Address a, Address b, uint32_t first);
/// `d` gets every other element from `first` on, of `a_count` elements of `a` followed by `b_count` of `b`.
DAVSIM_EXPORT_AS(Vector)
void deinterleave(DataType type, Address d, Address a, uint32_t a_count, Address b, uint32_t b_count, uint32_t first);
/// Each lane of `a` goes to its offset in bytes from `d`.
DAVSIM_EXPORT_AS(Vector)
void scatter(DataType type, const Lanes& lanes, Address d, const Strided& a, Address byte_offsets);

/// A matrix of integers or of bfloat16_t, with one axis to be reduced.
struct AxisFold {
    uint32_t rows;
    uint32_t columns;
    uint32_t pitch; ///< In elements
    LaneOp op;      ///< Add, Max or Min
    DataType type;
    bool along_rows;
    bool with_index; ///< Each result is followed by the place of the first element that equals it
};
DAVSIM_EXPORT_AS(Vector) void fold_axis(const AxisFold& fold, Address d, Address a);

/// A stable sort, in which NaN is the largest value.
struct SortOrder {
    uint32_t count;
    DataType type;
    bool descends;
};
DAVSIM_EXPORT_AS(Vector) void sort_values(const SortOrder& order, Address d, Address keys);
/// `d` gets `items` in the order of `keys`. Without them, it gets the keys' places.
DAVSIM_EXPORT_AS(Vector)
void sort_items(const SortOrder& order, DataType item_type, Address d, Address keys, const Address* items);

/// Philox 4x32. Each counter gives four words, and each row starts `row_stride` words after the last.
struct RandomRows {
    uint32_t key[2];
    uint32_t counter[4];
    uint32_t rounds;
    uint32_t rows;
    uint32_t columns;
    uint32_t row_stride;
};
/// Floats lie from 0 to 1.
DAVSIM_EXPORT_AS(Vector) void fill_random(DataType type, Address d, const RandomRows& rows);

} // namespace davsim
