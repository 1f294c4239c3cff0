// Conversions. A float holds every value of the types of up to 16 bits, so most go by way of float and round once.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "davsim/intrinsics/vector.h"
#include "davsim/small_floats.h"
#include "runtime/execute/vector/simd.h"

namespace davsim::execute {
namespace {

Direction direction_of(Rounding rounding) {
    static_assert(static_cast<int>(Direction::Odd) == static_cast<int>(Rounding::Odd));
    return static_cast<Direction>(rounding);
}

float float_of_integer(int64_t value, Rounding rounding) {
    const uint64_t magnitude = value < 0 ? -static_cast<uint64_t>(value) : value;
    const int lost_bits = static_cast<int>(std::bit_width(magnitude)) - std::numeric_limits<float>::digits;
    if (lost_bits <= 0 || rounding == Rounding::NearestEven) {
        return static_cast<float>(value);
    }
    const uint64_t last_place = uint64_t{1} << lost_bits;
    const uint64_t rest = magnitude & (last_place - 1);
    const bool away = rounding == Rounding::NearestAway ? rest >= last_place / 2
                      : rounding == Rounding::Odd       ? (magnitude & last_place) == 0
                                                        : rounding == (value < 0 ? Rounding::Floor : Rounding::Ceil);
    const auto rounded = static_cast<float>(magnitude - rest + (away && rest != 0 ? last_place : 0));
    return value < 0 ? -rounded : rounded;
}

template <typename From>
void integers_to_floats(const void* from, float* to, size_t lanes, Rounding rounding) {
    if (sizeof(From) <= 2 || rounding == Rounding::NearestEven) {
        map_lanes<float, From>(lanes, [](From value) { return value; }, to, from);
    } else {
        map_lanes<float, From>(lanes, [=](From value) { return float_of_integer(value, rounding); }, to, from);
    }
}

void to_floats(DataType type, const void* from, float* to, size_t lanes, Rounding rounding) {
    switch (type) {
    case DataType::F16: return simd_loops().from_half(from, to, lanes);
    case DataType::Bf16: return simd_loops().from_bfloat16(from, to, lanes);
    case DataType::I8: return integers_to_floats<int8_t>(from, to, lanes, rounding);
    case DataType::U8: return integers_to_floats<uint8_t>(from, to, lanes, rounding);
    case DataType::I16: return integers_to_floats<int16_t>(from, to, lanes, rounding);
    case DataType::I32: return integers_to_floats<int32_t>(from, to, lanes, rounding);
    case DataType::I64: return integers_to_floats<int64_t>(from, to, lanes, rounding);
    default:
        for (size_t lane = 0; lane < lanes; ++lane) {
            const size_t first_bit = lane * bits_of(type);
            const uint8_t bits = static_cast<const uint8_t*>(from)[first_bit / 8] >> first_bit % 8;
            to[lane] = type == DataType::I4 ? static_cast<float>(int4b_t(bits)) : small_float_value(type, bits);
        }
    }
}

/// From a whole float to a signed or unsigned integer of `Bits` bits, held in a To.
template <typename To, int Bits = 8 * sizeof(To)>
void floats_to_integers(const float* from, void* to, size_t lanes, bool wraps) {
    constexpr To highest = std::numeric_limits<To>::max() >> (8 * sizeof(To) - Bits);
    constexpr To lowest = std::is_signed_v<To> ? -highest - 1 : 0;
    if (wraps) {
        const auto wrap = [](float value) {
            const uint64_t low = std::isfinite(value) ? static_cast<uint64_t>(std::fmod(std::abs(value), 0x1p64F)) : 0;
            return value < 0 ? -low : low;
        };
        return map_lanes<To, float>(lanes, wrap, to, from);
    }
    const auto saturate = [](float value) {
        return value >= static_cast<float>(highest) ? highest
               : value > static_cast<float>(lowest) ? static_cast<To>(value)
               : std::isnan(value)                  ? To{0}
                                                    : lowest;
    };
    map_lanes<To, float>(lanes, saturate, to, from);
}

void to_small_floats(const Arithmetic& cast, const float* from, uint8_t* to, size_t lanes) {
    const auto narrowed = [&](float value) -> uint8_t {
        return cast.saturate_floats && std::isnan(value)
                   ? 0
                   : small_float_bits(cast.type, value, cast.rounding, cast.saturate_floats);
    };
    for (size_t byte = 0; byte < lanes * bits_of(cast.type) / 8; ++byte) {
        to[byte] = bits_of(cast.type) == 8 ? narrowed(from[byte])
                                           : narrowed(from[2 * byte]) | narrowed(from[2 * byte + 1]) << 4;
    }
}

void from_floats(const Arithmetic& cast, const float* from, void* to, size_t lanes) {
    if (is_small_float(cast.type)) {
        return to_small_floats(cast, from, static_cast<uint8_t*>(to), lanes);
    }
    const Direction direction = direction_of(cast.rounding);
    switch (cast.type) {
    case DataType::F16: return simd_loops().to_half(from, to, lanes, direction);
    case DataType::Bf16: return simd_loops().to_bfloat16(from, to, lanes, direction);
    case DataType::F32: return simd_loops().to_whole_float(from, to, lanes, direction);
    default: break;
    }
    BatchBuffer<float> whole;
    simd_loops().to_whole_float(from, whole.data(), lanes, direction);
    switch (cast.type) {
    case DataType::I8: return floats_to_integers<int8_t>(whole.data(), to, lanes, cast.wrap_casts);
    case DataType::U8: return floats_to_integers<uint8_t>(whole.data(), to, lanes, cast.wrap_casts);
    case DataType::I16: return floats_to_integers<int16_t>(whole.data(), to, lanes, cast.wrap_casts);
    case DataType::I32: return floats_to_integers<int32_t>(whole.data(), to, lanes, cast.wrap_casts);
    case DataType::I64: return floats_to_integers<int64_t>(whole.data(), to, lanes, cast.wrap_casts);
    default: break;
    }
    BatchBuffer<uint8_t> nibbles;
    floats_to_integers<int8_t, 4>(whole.data(), nibbles.data(), lanes, cast.wrap_casts);
    for (size_t lane = 0; lane < lanes; lane += 2) {
        static_cast<uint8_t*>(to)[lane / 2] = (nibbles[lane] & 0xf) | nibbles[lane + 1] << 4;
    }
}

template <typename To, typename From>
void narrow_integers(const Batch& batch, bool wraps) {
    const From lowest = wraps ? std::numeric_limits<From>::min() : std::numeric_limits<To>::min();
    const From highest = wraps ? std::numeric_limits<From>::max() : std::numeric_limits<To>::max();
    map_lanes<To, From>(batch.lanes, [=](From value) { return std::clamp(value, lowest, highest); }, batch.d, batch.a);
}

/// The product is exact in a double.
void scale_to_half(const Batch& batch) {
    const double scale = half_bits_to_float(static_cast<uint16_t>(batch.scalar));
    const auto scaled = [=](int32_t value) { return float_to_half_bits(float_rounded_to_odd(value * scale)); };
    map_lanes<uint16_t, int32_t>(batch.lanes, scaled, batch.d, batch.a);
}

} // namespace

void compute_cast(const Arithmetic& arithmetic, const Batch& batch) {
    const DataType from = arithmetic.source_type;
    const DataType to = arithmetic.type;
    if (from == DataType::F32) {
        from_floats(arithmetic, static_cast<const float*>(batch.a), batch.d, batch.lanes);
    } else if (to == DataType::F32) {
        to_floats(from, batch.a, static_cast<float*>(batch.d), batch.lanes, arithmetic.rounding);
    } else if (from == DataType::I64) {
        narrow_integers<int32_t, int64_t>(batch, arithmetic.wrap_casts);
    } else if (from == DataType::I32 && to == DataType::I16) {
        narrow_integers<int16_t, int32_t>(batch, arithmetic.wrap_casts);
    } else if (from == DataType::I32 && to == DataType::I64) {
        map_lanes<int64_t, int32_t>(batch.lanes, [](int32_t value) { return value; }, batch.d, batch.a);
    } else if (from == DataType::I32) {
        scale_to_half(batch);
    } else {
        BatchBuffer<float> floats;
        to_floats(from, batch.a, floats.data(), batch.lanes, arithmetic.rounding);
        from_floats(arithmetic, floats.data(), batch.d, batch.lanes);
    }
}

void compute_dequantize(const Arithmetic& arithmetic, const Batch& batch) {
    std::array<uint64_t, granule_lanes> dequantizers{};
    dequantizers.fill(batch.scalar);
    if (arithmetic.op == VectorOp::CastDeqVector) {
        std::memcpy(dequantizers.data(), batch.b, sizeof(dequantizers));
    }
    for (size_t lane = 0; lane < batch.lanes; ++lane) {
        const uint64_t fields = dequantizers[lane % granule_lanes];
        const double scale = bits_to_float(fields & 0xffffe000);
        const int offset = static_cast<int>((fields >> 37 & 0x1ff) ^ 0x100) - 0x100;
        const double lowest = (fields >> 46 & 1) != 0 ? -128 : 0;
        const double value = std::nearbyint(static_cast<const int16_t*>(batch.a)[lane] * scale + offset);
        static_cast<uint8_t*>(batch.d)[lane] =
            std::isnan(value) ? 0 : static_cast<int>(std::clamp(value, lowest, lowest + 255));
    }
}

} // namespace davsim::execute
