// Reciprocal and Rsqrt as table look-ups. The argument's leading 8 bits choose an interval, and the result is the
// function at the middle of that interval, rounded to 9 bits. This gives every sample result in the vendor's manual.
#include <cmath>

#include "davsim/intrinsics/vector.h"
#include "runtime/execute/vector/batch.h"

namespace davsim::execute {
namespace {

double middle_of_interval(double fraction, double intervals) {
    return (std::floor(fraction * intervals) + 0.5) / intervals;
}

/// For a value from 1 to 2.
double rounded_to_9_bits(double value) { return std::round(value * 256) / 256; }

double estimate(VectorOp op, double x) {
    const bool is_root = op == VectorOp::Rsqrt;
    if (x == 0 || !std::isfinite(x) || (is_root && x < 0)) {
        return 1 / (is_root ? std::sqrt(x) : x);
    }
    int exponent = 0;
    const double fraction = std::frexp(std::abs(x), &exponent);
    if (!is_root) {
        return std::copysign(std::ldexp(rounded_to_9_bits(1 / middle_of_interval(fraction, 512)), -exponent), x);
    }
    // The root needs an even exponent, so one bit of the eight is the exponent's lowest.
    const int odd = exponent & 1;
    const double middle = std::ldexp(middle_of_interval(fraction, 256), -odd);
    return std::ldexp(rounded_to_9_bits(1 / std::sqrt(middle)), -(exponent + odd) / 2);
}

} // namespace

void compute_estimate(const Arithmetic& arithmetic, const Batch& batch) {
    const auto of_float = [&](float x) {
        const double result = estimate(arithmetic.op, x);
        return std::isnan(result) ? bits_to_float(0x7fffffff) : static_cast<float>(result);
    };
    const auto of_half = [&](uint16_t bits) { return float_to_half_bits(of_float(half_bits_to_float(bits))); };
    if (arithmetic.type == DataType::F16) {
        map_lanes<uint16_t, uint16_t>(batch.lanes, of_half, batch.d, batch.a);
    } else {
        map_lanes<float, float>(batch.lanes, of_float, batch.d, batch.a);
    }
}

} // namespace davsim::execute
