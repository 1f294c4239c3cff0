#include "tools/launch_file/element_type.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include <fmt/core.h>

#include "davsim/small_floats.h"

namespace davsim::launch_file {
namespace {

template <typename T, typename Wide>
Wide load_as(const char* part) {
    T value;
    std::memcpy(&value, part, sizeof value);
    return static_cast<Wide>(value);
}

template <typename T, typename Wide>
void store_as(Wide value, char* part) {
    const auto narrow = static_cast<T>(value);
    std::memcpy(part, &narrow, sizeof narrow);
}

template <typename T>
void load_all_as(const char* parts, std::span<double> values) {
    for (size_t i = 0; i < values.size(); ++i) {
        values[i] = load_as<T, double>(parts + i * sizeof(T));
    }
}

template <typename T>
void store_all_as(std::span<const double> values, char* parts) {
    for (size_t i = 0; i < values.size(); ++i) {
        store_as<T>(values[i], parts + i * sizeof(T));
    }
}

template <typename T>
constexpr ElementType held_as(ElementType type) {
    type.load = load_as<T, Number>;
    type.store = store_as<T, Number>;
    type.load_all = load_all_as<T>;
    type.store_all = store_all_as<T>;
    return type;
}

/// Rounds as the format usually does.
template <DataType Format>
struct UsuallyRounded : numbers::SmallFloat<Format> {
    UsuallyRounded() = default;
    explicit UsuallyRounded(Number value) {
        this->bits = small_float_bits(Format, static_cast<double>(value), usual_rounding(Format));
    }
};

template <typename T>
constexpr ElementType integer(std::string_view name, std::string_view cpp_name, std::string_view npy_code,
                              Number lowest = std::numeric_limits<T>::min(),
                              Number highest = std::numeric_limits<T>::max()) {
    return held_as<T>({name, cpp_name, name, npy_code, sizeof(T), 1, false, lowest, highest});
}

template <typename T>
constexpr ElementType floating(std::array<std::string_view, 3> names, std::string_view npy_code, Number highest,
                               double tolerance, unsigned parts = 1) {
    return held_as<T>({names[0], names[1], names[2], npy_code, unsigned{sizeof(T)} * parts, parts, true, -highest,
                       highest, tolerance});
}

/// Only an equal value passes for one of these.
template <DataType Format>
constexpr ElementType small_float(std::array<std::string_view, 3> names, Number highest) {
    ElementType type = floating<UsuallyRounded<Format>>(names, "V1", highest, 0);
    type.lowest = Format == DataType::F8E8M0 ? 1 / highest : -highest;
    return type;
}

constexpr Number highest_float = std::numeric_limits<float>::max();

// The tolerances are those of torch.testing.assert_close. NumPy knows bfloat16 and complex32 only as raw bytes.
constexpr std::array element_types = {
    floating<numbers::Float16<DataType::F16>>({"float16", "half", "fp16"}, "f2", 65504, 1e-3),
    floating<bfloat16_t>({"bfloat16", "bfloat16_t", "bf16"}, "V2", bfloat16_bits_to_float(0x7f7f), 1.6e-2),
    floating<float>({"float32", "float", "fp32"}, "f4", highest_float, 1.3e-6),
    floating<double>({"float64", "double", "fp64"}, "f8", std::numeric_limits<double>::max(), 1e-7),
    integer<int8_t>("int8", "int8_t", "i1"),
    integer<int16_t>("int16", "int16_t", "i2"),
    integer<int32_t>("int32", "int32_t", "i4"),
    integer<int64_t>("int64", "int64_t", "i8"),
    integer<uint8_t>("uint8", "uint8_t", "u1"),
    integer<uint16_t>("uint16", "uint16_t", "u2"),
    integer<uint32_t>("uint32", "uint32_t", "u4"),
    integer<uint64_t>("uint64", "uint64_t", "u8"),
    integer<uint8_t>("bool", "bool", "b1", 0, 1),
    integer<int8_t>("int4", "AscendC::int4b_t", "i1", -8, 7),
    small_float<DataType::F8E4M3>({"float8_e4m3fn", "fp8_e4m3fn_t", "fp8_e4m3fn"}, 448),
    small_float<DataType::F8E5M2>({"float8_e5m2", "fp8_e5m2_t", "fp8_e5m2"}, 57344),
    small_float<DataType::F8E8M0>({"float8_e8m0fnu", "fp8_e8m0_t", "fp8_e8m0"}, 0x1p127),
    small_float<DataType::HiF8>({"hifloat8", "hifloat8_t", "hif8"}, 32768),
    small_float<DataType::F4E2M1>({"float4_e2m1fn", "fp4x2_e2m1_t", "fp4_e2m1"}, 6),
    small_float<DataType::F4E1M2>({"float4_e1m2", "fp4x2_e1m2_t", "fp4_e1m2"}, 1.75),
    // Kernels only move the bytes of these.
    floating<numbers::Float16<DataType::F16>>({"complex32", "uint32_t", "complex32"}, "V4", 65504, 1e-3, 2),
    floating<float>({"complex64", "uint64_t", "complex64"}, "c8", highest_float, 1.3e-6, 2),
};

} // namespace

bool is_whole(Number value) { return std::isfinite(value) && value == std::trunc(value); }

std::string number_text(Number value) {
    return is_whole(value) && std::abs(value) < 1e20L ? fmt::format("{:.0f}", value)
                                                      : fmt::format("{}", static_cast<double>(value));
}

std::string ElementType::misfit(Number value) const {
    if (!is_floating && !is_whole(value)) {
        return fmt::format("{} is not a whole number, as {} needs", number_text(value), name);
    }
    bool fits = value >= lowest && value <= highest;
    // Four bits have no infinity and no NaN, and a scale has no sign and no zero.
    if (is_floating && !fits && !is_nibble() && !(lowest > 0 && value < lowest)) {
        std::array<char, sizeof(double)> rounded{};
        store(value, rounded.data());
        fits = !std::isfinite(value) || std::isfinite(load(rounded.data()));
    }
    return fits ? ""
                : fmt::format("{} does not fit {}, which holds {} to {}", number_text(value), name, number_text(lowest),
                              number_text(highest));
}

const ElementType* find_type(std::string_view name) {
    const auto* found = std::ranges::find_if(element_types, [&](const ElementType& type) {
        return name == type.name || name == type.cpp_name || name == type.short_name;
    });
    return found == element_types.end() ? nullptr : found;
}

const ElementType* find_npy_type(std::string_view code) {
    const auto* found = std::ranges::find(element_types, code, &ElementType::npy_code);
    return found == element_types.end() || found->is_small_float() ? nullptr : found;
}

std::vector<std::string> type_names() {
    std::vector<std::string> names;
    names.reserve(element_types.size());
    for (const ElementType& type : element_types) {
        names.emplace_back(type.name);
    }
    return names;
}

} // namespace davsim::launch_file
