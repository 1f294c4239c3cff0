// The functions of numbers that SIMT has and the C library lacks. A conversion takes its value exactly, as a long
// double, and rounds it once. The special functions are computed in double, and rounded to float.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "ascendc/control_register.h"
#include "simt_api/device_functions.h"
#include "simt_api/math_functions.h"

namespace davsim::simt {
namespace {

/// It holds any 64-bit integer exactly.
using Exact = long double;

Exact exact_value(uint64_t bits, DataType type) {
    switch (type) {
    case DataType::I32: return static_cast<int32_t>(bits);
    case DataType::I64: return static_cast<Exact>(static_cast<int64_t>(bits));
    case DataType::F16: return half_bits_to_float(bits);
    case DataType::Bf16: return bfloat16_bits_to_float(bits);
    case DataType::F32: return bits_to_float(bits);
    default: return static_cast<Exact>(bits);
    }
}

Exact whole(Exact value, Rounding rounding) {
    switch (rounding) {
    case Rounding::NearestEven: return std::nearbyint(value);
    case Rounding::TowardZero: return std::trunc(value);
    case Rounding::Down: return std::floor(value);
    case Rounding::Up: return std::ceil(value);
    case Rounding::NearestAway: return std::round(value);
    default: return std::fmod(std::floor(value), 2) != 0 ? std::floor(value) : std::ceil(value);
    }
}

/// Rounds to the float format that has `digits` binary digits and exponents up to `most_exponent`. A value that is too
/// large becomes infinite, unless it is rounded towards zero.
Exact to_format(Exact value, int digits, int most_exponent, Rounding rounding) {
    if (!std::isfinite(value) || value == 0) {
        return value;
    }
    const int last_place = std::max(std::ilogb(value), 1 - most_exponent) - digits + 1;
    const Exact result = std::ldexp(whole(std::ldexp(value, -last_place), rounding), last_place);
    const Exact most = std::ldexp(2 - std::ldexp(Exact{1}, 1 - digits), most_exponent);
    const bool shrinks = rounding == Rounding::TowardZero || rounding == (value > 0 ? Rounding::Down : Rounding::Up);
    return std::abs(result) <= most ? result : std::copysign(shrinks ? most : Exact{INFINITY}, value);
}

/// The x where erfc, which falls from 2 to 0, is `y`.
double inverse_erfc(double y) {
    if (!(y > 0 && y < 2)) {
        return y == 0 ? INFINITY : y == 2 ? -INFINITY : NAN;
    }
    if (y > 1) {
        return -inverse_erfc(2 - y);
    }
    // Newton's method on the logarithm, which is nearly a parabola.
    double x = std::sqrt(-std::log(y));
    for (int step = 0; step < 8; ++step) {
        x += std::log(std::erfc(x) / y) * std::erfc(x) * std::exp(x * x) / (2 * std::numbers::inv_sqrtpi);
    }
    return x;
}

/// sin(pi x), which is exact at whole and half numbers.
double sine_of_turns(double x) {
    const double turn = std::remainder(x, 2);
    return std::sin(std::numbers::pi * (std::abs(turn) > 0.5 ? std::copysign(1.0, turn) - turn : turn));
}

double modified_bessel(int order, double x) {
    constexpr double overflows_float = 100;
    return std::isnan(x) ? x : std::cyl_bessel_i(order, std::min(std::abs(x), overflows_float));
}

bool has_control_bit(int bit) { return (ascendc::control_register() >> bit & 1) != 0; }

/// Whether a conversion to half or bfloat16 saturates though its name does not ask for it. One that loses no range
/// always follows the core's flag, and the others only while saturation is global.
bool saturates_unasked(DataType from, DataType to) {
    const bool keeps_range = from == to || from == DataType::F16;
    return !has_control_bit(ascendc::no_saturation_bit) &&
           (keeps_range || has_control_bit(ascendc::global_saturation_bit));
}

uint16_t infinity_of(DataType type) { return type == DataType::F16 ? 0x7c00 : 0x7f80; }
bool is_finite(uint16_t bits, DataType type) { return (bits & 0x7fff) < infinity_of(type); }

/// The largest value for an infinity, and 0 for a NaN.
uint16_t made_finite(uint16_t bits, DataType type) { return (bits & 0x7fff) == infinity_of(type) ? bits - 1 : 0; }

} // namespace

uint64_t davsim_round(uint64_t bits, DataType from, DataType to, Rounding rounding) noexcept {
    const bool is_float = to >= DataType::F16;
    const Exact exact = exact_value(bits, from);
    const Exact value = from == to || !is_float ? whole(exact, rounding) : exact;
    if (to == DataType::F32) {
        return float_to_bits(static_cast<float>(to_format(value, 24, 127, rounding)));
    }
    if (is_float) {
        const uint16_t result = to == DataType::F16
                                    ? float_to_half_bits(static_cast<float>(to_format(value, 11, 15, rounding)))
                                    : float_to_bfloat16_bits(static_cast<float>(to_format(value, 8, 127, rounding)));
        return !is_finite(result, to) && saturates_unasked(from, to) ? made_finite(result, to) : result;
    }
    const bool is_signed = to == DataType::I32 || to == DataType::I64;
    const Exact end = std::ldexp(Exact{1}, static_cast<int>(bits_of(to)) - (is_signed ? 1 : 0));
    const Exact clamped = std::isnan(value) ? 0 : std::clamp(value, is_signed ? -end : 0, end - 1);
    return is_signed ? static_cast<uint64_t>(static_cast<int64_t>(clamped)) : static_cast<uint64_t>(clamped);
}

uint16_t davsim_saturate(uint16_t bits, DataType type) noexcept {
    // While saturation is global, the suffix counts for nothing, and `davsim_round` has done what there is to do.
    return is_finite(bits, type) || has_control_bit(ascendc::global_saturation_bit) ? bits : made_finite(bits, type);
}

uint64_t reversed_bits(uint64_t bits) noexcept {
    uint64_t reversed = 0;
    for (unsigned bit = 0; bit < 64; ++bit) {
        reversed = reversed << 1 | (bits >> bit & 1);
    }
    return reversed;
}

int leading_zeros(uint64_t bits) noexcept { return std::countl_zero(bits); }

} // namespace davsim::simt

using davsim::simt::inverse_erfc;
using davsim::simt::modified_bessel;
using davsim::simt::sine_of_turns;

float rsqrtf(float x) noexcept { return static_cast<float>(1 / std::sqrt(double{x})); }
float sinpif(float x) noexcept { return static_cast<float>(sine_of_turns(x)); }
float cospif(float x) noexcept { return static_cast<float>(sine_of_turns(std::remainder(double{x}, 2) + 0.5)); }
float tanpif(float x) noexcept {
    return static_cast<float>(sine_of_turns(x) / sine_of_turns(std::remainder(double{x}, 2) + 0.5));
}

float erfcinvf(float x) noexcept { return static_cast<float>(inverse_erfc(x)); }
float erfinvf(float x) noexcept {
    // Near 0 the function is a straight line, and 1 - x would lose the digits of x.
    const bool is_linear = std::abs(x) < 1e-5F;
    return static_cast<float>(is_linear ? x / (2 * std::numbers::inv_sqrtpi) : inverse_erfc(1 - double{x}));
}
float erfcxf(float x) noexcept {
    // From 25 on erfc nears underflow, so its asymptotic series is used.
    const double square = double{x} * x;
    return static_cast<float>(x < 25 ? std::exp(square) * std::erfc(double{x})
                                     : std::numbers::inv_sqrtpi / x * (1 - 0.5 / square + 0.75 / square / square));
}
float normcdff(float x) noexcept { return static_cast<float>(std::erfc(-x / std::numbers::sqrt2) / 2); }
float normcdfinvf(float x) noexcept { return static_cast<float>(-std::numbers::sqrt2 * inverse_erfc(2.0 * x)); }

float cyl_bessel_i0f(float x) noexcept { return static_cast<float>(modified_bessel(0, x)); }
float cyl_bessel_i1f(float x) noexcept { return static_cast<float>(std::copysign(modified_bessel(1, x), x)); }
