// Arrays of any element type, for the code that prints, makes and compares them.
#pragma once

#include <cstddef>
#include <cstring>

#include "davsim/small_floats.h"

namespace davsim {

constexpr bool is_floating(DataType type) {
    return type == DataType::F16 || type == DataType::Bf16 || type == DataType::F32 || type == DataType::None ||
           is_small_float(type);
}

/// Calls `visit` with a value of the type. DataType::None stands for double, which only the host has.
template <typename Visit>
void visit_type(DataType type, Visit&& visit) {
    switch (type) {
    case DataType::None: return visit(double{});
    case DataType::I4: return visit(int4b_t{});
    case DataType::I8: return visit(int8_t{});
    case DataType::U8: return visit(uint8_t{});
    case DataType::I16: return visit(int16_t{});
    case DataType::U16: return visit(uint16_t{});
    case DataType::I32: return visit(int32_t{});
    case DataType::U32: return visit(uint32_t{});
    case DataType::I64: return visit(int64_t{});
    case DataType::U64: return visit(uint64_t{});
    case DataType::F16: return visit(numbers::Float16<DataType::F16>{});
    case DataType::Bf16: return visit(bfloat16_t{});
    case DataType::F32: return visit(float{});
    case DataType::F8E4M3: return visit(numbers::SmallFloat<DataType::F8E4M3>{});
    case DataType::F8E5M2: return visit(numbers::SmallFloat<DataType::F8E5M2>{});
    case DataType::HiF8: return visit(numbers::SmallFloat<DataType::HiF8>{});
    case DataType::F4E2M1: return visit(numbers::SmallFloat<DataType::F4E2M1>{});
    case DataType::F4E1M2: return visit(numbers::SmallFloat<DataType::F4E1M2>{});
    case DataType::F8E8M0: return visit(numbers::SmallFloat<DataType::F8E8M0>{});
    }
}

inline void widen_values(DataType type, const void* values, size_t count, double* wide) {
    visit_type(type, [&](auto value) {
        for (size_t i = 0; i < count; ++i) {
            std::memcpy(&value, static_cast<const std::byte*>(values) + i * sizeof(value), sizeof(value));
            wide[i] = static_cast<double>(value);
        }
    });
}

} // namespace davsim
