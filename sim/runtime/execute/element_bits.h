// The number that an element's raw bits stand for.
#pragma once

#include "davsim/small_floats.h"

namespace davsim::execute {

__extension__ using Wide = __int128;

inline bool is_integer(DataType type) { return type < DataType::F16; }

inline bool has_sign(DataType type) {
    using enum DataType;
    return type == I4 || type == I8 || type == I16 || type == I32 || type == I64;
}

/// `bits` has zeros above the element's.
inline Wide integer_of(DataType type, uint64_t bits) {
    const Wide sign = has_sign(type) ? Wide{1} << (bits_of(type) - 1) : 0;
    return (bits ^ sign) - sign;
}

inline double real_of(DataType type, uint64_t bits) {
    switch (type) {
    case DataType::F16: return half_bits_to_float(bits);
    case DataType::Bf16: return bfloat16_bits_to_float(bits);
    case DataType::F32: return bits_to_float(bits);
    default: return is_integer(type) ? static_cast<double>(integer_of(type, bits)) : small_float_value(type, bits);
    }
}

} // namespace davsim::execute
