// Integer arithmetic. It wraps, as on the chip.
#include <algorithm>
#include <type_traits>

#include "davsim/intrinsics/vector.h"
#include "runtime/execute/vector/batch.h"

namespace davsim::execute {
namespace {

/// Shifts by the width of T or more leave nothing but the sign.
template <typename T>
void shift(VectorOp op, const Batch& batch) {
    const auto places = static_cast<unsigned>(std::min<uint64_t>(batch.scalar, 8 * sizeof(T) + 1));
    const auto each = [&](auto function) { map_lanes<T, T>(batch.lanes, function, batch.d, batch.a); };
    if (op == VectorOp::ShiftLeft) {
        // The manual says that a signed type keeps its sign bit, but published kernels shift bits into it.
        each([=](T a) { return static_cast<uint64_t>(a) << places; });
    } else {
        const bool rounds = op == VectorOp::ShiftRightRound && std::is_signed_v<T> && places > 0;
        const int64_t half_place = rounds ? int64_t{1} << (places - 1) : 0;
        each([=](T a) { return (a + half_place) >> places; });
    }
}

template <typename T>
void signed_arithmetic(VectorOp op, const Batch& batch) {
    const auto s = static_cast<T>(batch.scalar);
    // The scalar stands in for a missing second source.
    const auto each = [&](auto function) {
        if (batch.b) {
            map_lanes<T, T>(batch.lanes, function, batch.d, batch.a, batch.b);
        } else {
            map_lanes<T, T>(batch.lanes, [=](T a) { return function(a, s); }, batch.d, batch.a);
        }
    };
    const auto add = [](T a, T b) { return static_cast<T>(static_cast<uint32_t>(a) + static_cast<uint32_t>(b)); };
    const auto sub = [](T a, T b) { return static_cast<T>(static_cast<uint32_t>(a) - static_cast<uint32_t>(b)); };
    switch (op) {
    case VectorOp::Add:
    case VectorOp::Adds: return each(add);
    case VectorOp::Sub: return each(sub);
    case VectorOp::Mul:
    case VectorOp::Muls: return each([](T a, T b) { return static_cast<uint32_t>(a) * static_cast<uint32_t>(b); });
    case VectorOp::Max:
    case VectorOp::Maxs: return each([](T a, T b) { return a > b ? a : b; });
    case VectorOp::Min:
    case VectorOp::Mins: return each([](T a, T b) { return a < b ? a : b; });
    case VectorOp::Relu: return each([](T a, T) { return a > 0 ? a : 0; });
    case VectorOp::AddRelu: return each([=](T a, T b) { return std::max<T>(add(a, b), 0); });
    case VectorOp::SubRelu: return each([=](T a, T b) { return std::max<T>(sub(a, b), 0); });
    default: return shift<T>(op, batch);
    }
}

} // namespace

void compute_integers(const Arithmetic& arithmetic, const Batch& batch) {
    using Bits = uint16_t;
    switch (arithmetic.op) {
    case VectorOp::And:
        return map_lanes<Bits, Bits>(batch.lanes, [](Bits a, Bits b) { return a & b; }, batch.d, batch.a, batch.b);
    case VectorOp::Or:
        return map_lanes<Bits, Bits>(batch.lanes, [](Bits a, Bits b) { return a | b; }, batch.d, batch.a, batch.b);
    case VectorOp::Not: return map_lanes<Bits, Bits>(batch.lanes, [](Bits a) { return ~a; }, batch.d, batch.a);
    default: break;
    }
    switch (arithmetic.type) {
    case DataType::I16: return signed_arithmetic<int16_t>(arithmetic.op, batch);
    case DataType::I32: return signed_arithmetic<int32_t>(arithmetic.op, batch);
    case DataType::U16: return shift<uint16_t>(arithmetic.op, batch);
    default: return shift<uint32_t>(arithmetic.op, batch);
    }
}

} // namespace davsim::execute
