// Lanes of integers are computed in 128 bits and then wrapped. Others are computed in double, which holds a sum or a
// product of floats well enough that rounding it once more gives what the chip's one rounding does.
#include "runtime/execute/vector/lane_values.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>

#include "runtime/execute/element_bits.h"
#include "runtime/execute/vector/batch.h"

namespace davsim::execute {
namespace lane_values {
namespace {

Wide saturated(Wide value, DataType type) {
    const Wide span = Wide{1} << bits_of(type);
    return has_sign(type) ? std::clamp(value, -span / 2, span / 2 - 1) : std::clamp<Wide>(value, 0, span - 1);
}

/// A NaN wins.
template <typename T>
T larger(T a, T b) {
    return a < b || b != b ? b : a; // NOLINT(misc-redundant-expression)
}
template <typename T>
T smaller(T a, T b) {
    return b < a || b != b ? b : a; // NOLINT(misc-redundant-expression)
}

/// What is the same for both kinds of number.
template <typename T>
T common(LaneOp op, T a, T b, T c) {
    using enum LaneOp;
    switch (op) {
    case Add: return a + b;
    case Sub: return a - b;
    case Max: return larger(a, b);
    case Min: return smaller(a, b);
    case Neg: return -a;
    case Relu: return larger<T>(a, 0);
    case Clamp: return smaller(larger(a, b), c);
    case Less: return a < b;
    case Greater: return a > b;
    case Equal: return a == b;
    case LessEqual: return a <= b;
    case GreaterEqual: return a >= b;
    case NotEqual: return a != b;
    case LogicalAnd: return a != 0 && b != 0;
    case LogicalOr: return a != 0 || b != 0;
    case LogicalXor: return (a != 0) != (b != 0);
    case LogicalNot: return a == 0;
    default: return a;
    }
}

/// By squaring. A negative power is the reciprocal, rounded towards zero.
Wide integer_power(Wide base, Wide exponent) {
    if (exponent < 0 && base != 1 && base != -1) {
        return 0;
    }
    uint64_t result = 1;
    auto square = static_cast<uint64_t>(base);
    for (auto rest = static_cast<uint64_t>(exponent); rest != 0; rest >>= 1, square *= square) {
        result *= (rest & 1) != 0 ? square : 1;
    }
    return result;
}

Wide integer_result(const LaneMap& map, DataType type, Wide a, Wide b, Wide c, uint64_t lane) {
    using enum LaneOp;
    const unsigned width = bits_of(type);
    const auto wrapped = [&](Wide value) { return integer_of(type, value & ((Wide{1} << width) - 1)); };
    const auto product = [](Wide x, Wide y) -> Wide { return static_cast<uint64_t>(x) * static_cast<uint64_t>(y); };
    const auto places = static_cast<unsigned>(b < 0 || b > width ? width : b);
    switch (map.op) {
    case And: return a & b;
    case Or: return a | b;
    case Xor: return a ^ b;
    case Not: return ~a;
    case ShiftLeft: return places == width ? 0 : static_cast<uint64_t>(a) << places;
    case ShiftRight: return a >> places;
    case Mul: return product(a, b);
    case MulHigh: return a * b >> width;
    case Div: return b == 0 ? -1 : a / b;
    case Reciprocal: return a == 0 ? -1 : 1 / a;
    case Abs: return a < 0 ? -a : a;
    case AddRelu: return std::max<Wide>(wrapped(a + b), 0);
    case SubRelu: return std::max<Wide>(wrapped(a - b), 0);
    case MulAdd: return product(a, b) + c;
    case MulAddRelu: return std::max<Wide>(wrapped(product(a, b) + c), 0);
    case Power: return integer_power(a, b);
    case Sign: return std::clamp<Wide>(a, -1, 1);
    case Ramp: return a + product(b, lane);
    case Cast: return map.wrap_casts ? a : saturated(a, type);
    default: return common(map.op, a, b, c);
    }
}

template <typename Real>
Real whole(Real value, Rounding rounding) {
    switch (rounding) {
    case Rounding::Floor: return std::floor(value);
    case Rounding::Ceil: return std::ceil(value);
    case Rounding::NearestAway: return std::round(value);
    case Rounding::Trunc: return std::trunc(value);
    default: return std::nearbyint(value);
    }
}

double real_result(const LaneMap& map, double a, double b, double c) {
    using enum LaneOp;
    const auto single = [](double value) -> double { return static_cast<float>(value); };
    switch (map.op) {
    case Mul: return a * b;
    case Div: return a / b;
    case Abs: return std::abs(a);
    case AbsSub: return std::abs(a - b);
    case Prelu: return a >= 0 ? a : a * b;
    case MulAdd: return a * b + c;
    case Reciprocal: return 1 / a;
    case Whole: return whole(a, map.rounding);
    case Quantize: return single(single(single(a) * b) + c);
    case AntiQuantize: return single(single(a + c) * b);
    case ExpSub: return std::exp(single(a - b));
    case Hypot: return std::hypot(a, b);
    case Sin: return std::sin(a);
    case Cos: return std::cos(a);
    case Atan: return std::atan(a);
    case Erf: return std::erf(a);
    case Tanh: return std::tanh(a);
    case Power: return std::pow(a, b);
    case Fmod: return std::fmod(a, b);
    case IsNan: return std::isnan(a) ? 1 : 0;
    case IsInf: return std::isinf(a) ? 1 : 0;
    case IsFinite: return std::isfinite(a) ? 1 : 0;
    default: return common(map.op, a, b, c);
    }
}

void compute_reals(const LaneMap& map, LaneWork& work) {
    const DataType type = work.types[0];
    std::array<float, max_lanes_per_repeat> results{};
    for (unsigned lane = 0; lane < work.lanes; ++lane) {
        const auto source = [&](size_t i) { return real_of(work.types[i], work.bits[i][lane]); };
        const double result = map.op == LaneOp::HybridCast
                                  ? rounded_hybrid(static_cast<float>(source(1)), work.types[1])
                                  : real_result(map, source(1), source(2), source(3));
        results[lane] = type == DataType::F32 ? static_cast<float>(result) : float_rounded_to_odd(result);
    }
    std::array<std::byte, sizeof(LaneBits)> packed;
    if (type == DataType::F32) {
        std::memcpy(packed.data(), results.data(), sizeof(results));
    } else {
        // Arithmetic on bfloat16_t never saturates.
        const bool saturates = map.saturate_floats && (type != DataType::Bf16 || map.op == LaneOp::Cast);
        compute({VectorOp::Cast, type, DataType::F32, map.rounding, saturates, map.wrap_casts},
                {packed.data(), results.data(), nullptr, max_lanes_per_repeat});
    }
    unpack_lanes(packed.data(), bits_of(type), work.lanes, work.bits[0]);
}

std::complex<double> complex_of(DataType holder, uint64_t bits) {
    const DataType part = holder == DataType::U64 ? DataType::F32 : DataType::F16;
    return {real_of(part, bits), real_of(part, bits >> bits_of(part))};
}

uint64_t part_bits(DataType holder, double value) {
    return holder == DataType::U64 ? float_to_bits(static_cast<float>(value))
                                   : float_to_half_bits(float_rounded_to_odd(value));
}

/// To `digits` binary digits, of which the last is worth no less than 2^`least_place`.
long double to_digits(long double value, int digits, int least_place, Rounding rounding) {
    const int place = std::isnormal(value) ? std::max(std::ilogb(value) - digits + 1, least_place) : 0;
    return std::ldexp(whole(std::ldexp(value, -place), rounding), place);
}

uint64_t from_double(DataType to, double value, Rounding rounding) {
    if (is_integer(to)) {
        const double limited = std::isnan(value) ? 0 : std::clamp(whole(value, rounding), -0x1p64, 0x1p64);
        return static_cast<uint64_t>(saturated(static_cast<Wide>(limited), to));
    }
    const int digits = to == DataType::F32 ? 24 : 8;
    const bool shrinks = rounding == Rounding::Trunc || rounding == (value > 0 ? Rounding::Floor : Rounding::Ceil);
    const double most = 0x1p128 - std::ldexp(1.0, 128 - digits);
    const double limited = shrinks && std::isfinite(value) ? std::clamp(value, -most, most) : value;
    const auto result = static_cast<float>(to_digits(limited, digits, -125 - digits, rounding));
    return to == DataType::F32 ? float_to_bits(result) : float_to_bfloat16_bits(result);
}

uint64_t emulated_result(const LaneMap& map, DataType to, DataType from, uint64_t a, uint64_t b) {
    using enum LaneOp;
    switch (map.op) {
    case FromDouble: return from_double(to, value_of_bits<double>(a), map.rounding);
    case ToDouble: return bits_of_value(static_cast<double>(to_digits(static_cast<int64_t>(a), 53, 0, map.rounding)));
    case EqualDoubles: return value_of_bits<double>(a) == value_of_bits<double>(b) ? 1 : 0;
    default: return complex_result(map.op, from, a, b);
    }
}

} // namespace
} // namespace lane_values

uint64_t complex_result(LaneOp op, DataType holder, uint64_t a_bits, uint64_t b_bits) {
    using namespace lane_values;
    const std::complex<double> a = complex_of(holder, a_bits);
    const std::complex<double> b = complex_of(holder, b_bits);
    const std::complex<double> result = op == LaneOp::ComplexAdd   ? a + b
                                        : op == LaneOp::ComplexSub ? a - b
                                        : op == LaneOp::ComplexMul ? a * b
                                        : op == LaneOp::ComplexDiv ? a / b
                                                                   : std::abs(a);
    return part_bits(holder, result.real()) | part_bits(holder, result.imag()) << bits_of(holder) / 2;
}

float rounded_hybrid(float value, DataType from) {
    const int exponent = std::isnormal(value) ? std::ilogb(value) : 0;
    if (std::abs(exponent) < 4 || exponent < small_floats::hif8_least_exponent - 1 || exponent > 15) {
        return value;
    }
    const uint32_t digits = (float_to_bits(value) & 0x7fffff) | 0x800000;
    const int dropped =
        23 - small_floats::hif8_mantissa_bits(exponent) + (exponent < small_floats::hif8_least_exponent ? 1 : 0);
    const bool is_float = from == DataType::F32;
    const uint32_t fraction = (digits & ((1U << dropped) - 1)) >> (dropped - (is_float ? 14 : 2));
    const uint32_t threshold = is_float ? digits & 0x3fff : (digits >> 12 & 2) | 1;
    const uint32_t units = (digits >> dropped) + (fraction >= threshold ? 1 : 0);
    return std::copysign(std::ldexp(static_cast<float>(units), exponent - 23 + dropped), value);
}

uint64_t sort_key(DataType type, uint64_t bits) {
    using namespace lane_values;
    constexpr uint64_t top_bit = uint64_t{1} << 63;
    if (is_integer(type)) {
        return static_cast<uint64_t>(integer_of(type, bits)) + (has_sign(type) ? top_bit : 0);
    }
    const double value = real_of(type, bits);
    const uint64_t magnitude = bits_of_value(std::abs(value));
    return std::isnan(value) ? nan_key : value < 0 ? top_bit - magnitude : top_bit + magnitude;
}

void compute_lanes(const LaneMap& map, LaneWork& work) {
    using namespace lane_values;
    auto& [d, a, b, c] = work.bits;
    if (map.op == LaneOp::Copy || map.op == LaneOp::Choose) {
        for (unsigned lane = 0; lane < work.lanes; ++lane) {
            d[lane] = map.op == LaneOp::Copy || c[lane] != 0 ? a[lane] : b[lane];
        }
    } else if (map.op >= LaneOp::ComplexAdd) {
        for (unsigned lane = 0; lane < work.lanes; ++lane) {
            d[lane] = emulated_result(map, work.types[0], work.types[1], a[lane], b[lane]);
        }
    } else if (std::ranges::all_of(work.types, is_integer)) {
        for (unsigned lane = 0; lane < work.lanes; ++lane) {
            const auto source = [&](size_t i) { return integer_of(work.types[i], work.bits[i][lane]); };
            d[lane] = static_cast<uint64_t>(
                integer_result(map, work.types[0], source(1), source(2), source(3), work.first_lane + lane));
        }
    } else {
        compute_reals(map, work);
    }
}

void unpack_lanes(const std::byte* packed, unsigned element_bits, unsigned lanes, LaneBits& bits) {
    for (unsigned lane = 0; lane < lanes; ++lane) {
        const unsigned first_bit = lane * element_bits;
        uint64_t word = 0;
        std::memcpy(&word, packed + first_bit / 8, (element_bits + 7) / 8);
        bits[lane] = word >> first_bit % 8 & ~uint64_t{0} >> (64 - element_bits);
    }
}

void pack_lanes(const LaneBits& bits, unsigned element_bits, unsigned lanes, std::byte* packed) {
    for (unsigned lane = 0; lane < lanes; ++lane) {
        const unsigned first_bit = lane * element_bits;
        std::byte* to = packed + first_bit / 8;
        uint64_t word = (bits[lane] & ~uint64_t{0} >> (64 - element_bits)) << first_bit % 8;
        word |= first_bit % 8 != 0 ? static_cast<uint8_t>(*to) : 0;
        std::memcpy(to, &word, (element_bits + 7) / 8);
    }
}

} // namespace davsim::execute
