// The floating-point loops, built for several instruction sets. Every set gives the same bits.
#pragma once

#include <array>

#include "runtime/execute/vector/batch.h"

namespace davsim::execute {

/// As the VectorOp of the same name. Where there is a scalar form, `b` may be null and the scalar stands in.
enum class FloatOp : uint8_t {
    Add,
    Sub,
    Mul,
    Div,
    Max,
    Min,
    Exp,
    Ln,
    Abs,
    Sqrt,
    Rsqrt,
    Reciprocal,
    Relu,
    LeakyRelu,
    MulAddDst,
    FusedMulAdd,
    MulAddRelu,
    AddRelu,
    SubRelu,
};
constexpr size_t float_op_count = 19;

/// As davsim::Rounding.
enum class Direction : uint8_t { NearestEven, Floor, Ceil, NearestAway, Trunc, Odd };

/// Each takes whole granules.
struct SimdLoops {
    using Elementwise = void (*)(const Batch& batch, float scalar);
    using Widen = void (*)(const void* from, float* to, size_t lanes);
    using Round = void (*)(const float* from, void* to, size_t lanes, Direction direction);

    int64_t target; ///< Highway's number for the instruction set
    std::array<Elementwise, float_op_count> on_half;
    std::array<Elementwise, float_op_count> on_float;
    Widen from_half;
    Widen from_bfloat16;
    Round to_half;
    Round to_bfloat16;
    Round to_whole_float;
};

/// The loops for the best instruction set of this CPU.
const SimdLoops& simd_loops();

} // namespace davsim::execute
