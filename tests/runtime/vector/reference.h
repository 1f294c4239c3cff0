// The Vector unit's arithmetic, one lane at a time in long double. It shares no code with the simulator.
#pragma once

#include <algorithm>
#include <cmath>
#include <random>

#include "davsim/intrinsics/vector.h"

namespace davsim::test {

using Real = long double;

struct FloatFormat {
    int fraction_bits;
    int bias;
};

inline bool is_float(DataType type) { return type == DataType::F16 || type == DataType::Bf16 || type == DataType::F32; }
inline bool is_unsigned(DataType type) {
    return type == DataType::U8 || type == DataType::U16 || type == DataType::U32;
}
inline uint64_t all_bits(DataType type) { return ~uint64_t{0} >> (64 - bits_of(type)); }
inline uint64_t sign_bit(DataType type) { return uint64_t{1} << (bits_of(type) - 1); }

inline FloatFormat format_of(DataType type) {
    return type == DataType::F16 ? FloatFormat{10, 15} : FloatFormat{type == DataType::F32 ? 23 : 7, 127};
}

inline Real decode(DataType type, uint64_t bits) {
    const bool negative = !is_unsigned(type) && (bits & sign_bit(type)) != 0;
    if (!is_float(type)) {
        return static_cast<int64_t>(negative ? bits | ~all_bits(type) : bits);
    }
    const auto [fraction_bits, bias] = format_of(type);
    const int exponent = static_cast<int>((bits & ~sign_bit(type)) >> fraction_bits);
    const uint64_t one = uint64_t{1} << fraction_bits;
    const Real significand = bits % one + (exponent > 0 ? one : 0);
    const Real magnitude = exponent <= 2 * bias ? std::ldexp(significand, std::max(exponent, 1) - bias - fraction_bits)
                           : bits % one == 0    ? HUGE_VALL
                                                : NAN;
    return negative ? -magnitude : magnitude;
}

inline Real to_whole(Real value, Rounding rounding) {
    switch (rounding) {
    case Rounding::NearestEven: return std::rint(value);
    case Rounding::Floor: return std::floor(value);
    case Rounding::Ceil: return std::ceil(value);
    case Rounding::NearestAway: return std::round(value);
    case Rounding::Trunc: return std::trunc(value);
    default: return std::fmod(std::floor(value), 2) != 0 ? std::floor(value) : std::ceil(value);
    }
}

inline uint64_t encode(DataType type, Real value, Rounding rounding = Rounding::NearestEven) {
    if (!is_float(type)) {
        const Real lowest = is_unsigned(type) ? 0 : -static_cast<Real>(sign_bit(type));
        const Real bounded = std::clamp(to_whole(value, rounding), lowest, lowest + all_bits(type));
        return std::isnan(value) ? 0 : static_cast<int64_t>(bounded) & all_bits(type);
    }
    const auto [fraction_bits, bias] = format_of(type);
    const uint64_t sign = std::signbit(value) ? sign_bit(type) : 0;
    const uint64_t infinity = static_cast<uint64_t>(2 * bias + 1) << fraction_bits;
    if (!std::isfinite(value)) {
        return std::isnan(value) ? sign_bit(type) - 1 : sign | infinity;
    }
    const int exponent = std::max(std::ilogb(value), 1 - bias);
    if (exponent > bias) {
        const bool away = std::abs(to_whole(std::copysign(1.75L, value), rounding)) == 2;
        return sign | (away ? infinity : infinity - 1);
    }
    const Real places = std::abs(to_whole(std::ldexp(value, fraction_bits - exponent), rounding));
    return sign | ((static_cast<uint64_t>(exponent + bias - 1) << fraction_bits) + static_cast<uint64_t>(places));
}

inline bool same_value(DataType type, uint64_t x, uint64_t y) {
    return x == y || (std::isnan(decode(type, x)) && std::isnan(decode(type, y)));
}

/// One lane of an instruction: the bits of its operands, and its index.
struct Lane {
    uint64_t d, a, b, scalar, index;
};

inline uint64_t expected(const Arithmetic& arithmetic, const Lane& lane) {
    using enum VectorOp;
    const DataType type = arithmetic.type;
    const DataType source = arithmetic.source_type;
    const Real d = decode(type, lane.d);
    const Real a = decode(source, lane.a);
    const Real b = decode(source, lane.b);
    const Real s = decode(source, lane.scalar & all_bits(source));
    const auto wrapped = [](DataType to, Real x) {
        return is_float(to) ? encode(to, x) : static_cast<int64_t>(x) & all_bits(to);
    };
    const auto result = [&](Real x) { return wrapped(type, x); };
    const auto rounded = [&](DataType to, Real x) { return decode(to, wrapped(to, x)); };
    const auto larger = [](Real x, Real y) { return std::isnan(x) || x > y || (x == y && std::signbit(y)) ? x : y; };
    const auto relu = [&](Real x) { return larger(x, 0); };
    const auto shifted = [&] { return std::ldexp(a, -static_cast<int>(lane.scalar)); };
    switch (arithmetic.op) {
    case Add: return result(a + b);
    case Sub: return result(a - b);
    case Mul: return result(a * b);
    case Div: return result(a / b);
    case Max: return result(larger(a, b));
    case Min: return result(-larger(-a, -b));
    case Adds: return result(a + s);
    case Muls: return result(a * s);
    case Maxs: return result(larger(a, s));
    case Mins: return result(-larger(-a, -s));
    case Exp: return result(std::exp(a));
    case Ln: return result(std::log(a));
    case Abs: return result(std::abs(a));
    case Sqrt: return result(std::sqrt(a));
    case Rsqrt: return result(1 / std::sqrt(a));
    case Reciprocal: return result(1 / a);
    case Relu: return result(relu(a));
    case LeakyRelu: return result(a > 0 ? a : a * s);
    case And: return lane.a & lane.b;
    case Or: return lane.a | lane.b;
    case Not: return ~lane.a & all_bits(type);
    case ShiftLeft: return lane.a << lane.scalar & all_bits(type);
    case ShiftRight: return result(std::floor(shifted()));
    case ShiftRightRound: return result(std::floor(shifted() + (is_unsigned(type) ? 0 : 0.5L)));
    case Axpy: return result(d + rounded(type, a * s));
    case MulAddDst: return result(d + rounded(type, a * b));
    case FusedMulAdd: return result(rounded(type, a * d) + b);
    case MulAddRelu: return result(relu(rounded(type, a * d) + b));
    case AddRelu: return result(relu(rounded(type, a + b)));
    case SubRelu: return result(relu(rounded(type, a - b)));
    case Duplicate: return lane.scalar;
    case Copy: return lane.a;
    case Arange: return result(s + decode(type, lane.scalar >> 32) * lane.index);
    case AddReluCast: return encode(type, relu(rounded(source, a + b)));
    case SubReluCast: return encode(type, relu(rounded(source, a - b)));
    case MulCast: return encode(type, rounded(source, a * b));
    case AddDeqRelu: return encode(type, relu(rounded(source, a + b) * decode(type, lane.scalar)));
    default: break;
    }
    if (source == DataType::I32 && type == DataType::F16) {
        return encode(type, a * decode(type, lane.scalar));
    }
    return encode(type, type == source ? to_whole(a, arithmetic.rounding) : a, arithmetic.rounding);
}

/// Any bits, everyday values, ties, and the edges of the type.
inline uint64_t random_value(DataType type, std::mt19937_64& random) {
    const uint64_t bits = random();
    const uint64_t sign = random() & sign_bit(type);
    switch (random() % 6) {
    case 0: return bits & all_bits(type);
    case 1: return (bits % 64) << random() % bits_of(type) & all_bits(type);
    case 2: return ((bits | 1) >> 39 << random() % 39 ^ sign) & all_bits(type);
    case 3: return encode(type, static_cast<int16_t>(bits) % 1024 / 4.0L);
    case 4: return encode(type, static_cast<int32_t>(bits) * 0x1p-24L);
    default: {
        constexpr Real edges[] = {0, 1, HUGE_VALL, NAN, 65504, 65520, 0x1p-14L, 0x1p-25L, 0x1p31L, 0x1p63L, 88.7228L};
        return ((encode(type, edges[bits % std::size(edges)]) + random() % 4 / 3 - random() % 4 / 3) ^ sign) &
               all_bits(type);
    }
    }
}

} // namespace davsim::test
