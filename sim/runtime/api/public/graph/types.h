// The graph engine's element types and formats, as far as host tiling code names them.
#pragma once

#include <cstdint>

#include "graph/c_types.h"

namespace ge {

// NOLINTBEGIN(performance-enum-size): hosts store these in 32 bits
#define DAVSIM_TYPE(name, number, bits) DT_##name = number,
#define DAVSIM_FORMAT(name, number) FORMAT_##name = number,
enum DataType { DAVSIM_GRAPH_TYPES(DAVSIM_TYPE) DT_MAX };
enum Format { DAVSIM_GRAPH_FORMATS(DAVSIM_FORMAT) FORMAT_END, FORMAT_MAX = 0xff };
#undef DAVSIM_TYPE
#undef DAVSIM_FORMAT
// NOLINTEND(performance-enum-size)

using char_t = char;
using float32_t = float;
using float64_t = double;

using graphStatus = uint32_t;
using Status = uint32_t;
constexpr graphStatus GRAPH_SUCCESS = 0;
constexpr graphStatus GRAPH_FAILED = 0xFFFFFFFF;
constexpr graphStatus GRAPH_PARAM_INVALID = 50331649;
constexpr graphStatus GRAPH_NOT_CHANGED = 1343242304;
constexpr graphStatus GRAPH_NULL_PTR = 1343225857;
constexpr graphStatus SUCCESS = GRAPH_SUCCESS;
constexpr graphStatus FAILED = GRAPH_FAILED;

/// In a graph, an extent or a rank that only a run will tell.
constexpr int64_t UNKNOWN_DIM = -1;
constexpr int64_t UNKNOWN_DIM_NUM = -2;

/// The higher bytes of a format hold its variant.
constexpr int32_t GetPrimaryFormat(int32_t format) { return format & 0xff; }
constexpr int32_t GetSubFormat(int32_t format) { return format >> 8 & 0xffff; }

constexpr const char* GetFormatName(Format format) {
    switch (GetPrimaryFormat(format)) {
#define DAVSIM_FORMAT(name, number)                                                                                    \
    case number: return #name;
        DAVSIM_GRAPH_FORMATS(DAVSIM_FORMAT)
#undef DAVSIM_FORMAT
    default: return "RESERVED";
    }
}

constexpr int32_t kDataTypeSizeBitOffset = 1000;

/// In bytes. A type of less than a byte gives 1000 plus its bits, and an unknown one -1.
constexpr int GetSizeByDataType(DataType type) {
    int type_bits = 0;
#define DAVSIM_TYPE(name, number, bits) type_bits = type == number ? bits : type_bits;
    DAVSIM_GRAPH_TYPES(DAVSIM_TYPE)
#undef DAVSIM_TYPE
    return type_bits == 0 ? -1 : type_bits < 8 ? kDataTypeSizeBitOffset + type_bits : type_bits / 8;
}

constexpr int64_t GetSizeInBytes(int64_t elements, DataType type) {
    const int size = GetSizeByDataType(type);
    return elements < 0 || size < 0        ? -1
           : size > kDataTypeSizeBitOffset ? (elements * (size - kDataTypeSizeBitOffset) + 7) / 8
                                           : elements * size;
}

} // namespace ge

namespace AscendC {
using TensorDataType = ge::DataType;
} // namespace AscendC
