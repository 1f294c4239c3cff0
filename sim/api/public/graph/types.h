// The graph engine's element types and formats, as far as host tiling code names them.
#pragma once

#include <cstdint>

namespace ge {

// NOLINTBEGIN(performance-enum-size): hosts store these in 32 bits
enum DataType {
    DT_FLOAT = 0,
    DT_FLOAT16 = 1,
    DT_INT8 = 2,
    DT_INT32 = 3,
    DT_UINT8 = 4,
    DT_INT16 = 6,
    DT_UINT16 = 7,
    DT_UINT32 = 8,
    DT_INT64 = 9,
    DT_UINT64 = 10,
    DT_DOUBLE = 11,
    DT_BOOL = 12,
    DT_BF16 = 27,
    DT_UNDEFINED = 28,
    DT_INT4 = 29,
};

enum Format { FORMAT_NCHW = 0, FORMAT_NHWC = 1, FORMAT_ND = 2, FORMAT_NC1HWC0 = 3, FORMAT_FRACTAL_NZ = 29 };
// NOLINTEND(performance-enum-size)

/// In bytes. A type of less than a byte gives 1000 plus its bits, and an unknown one -1.
constexpr int GetSizeByDataType(DataType type) {
    switch (type) {
    case DT_INT4: return 1004;
    case DT_INT8:
    case DT_UINT8:
    case DT_BOOL: return 1;
    case DT_FLOAT16:
    case DT_BF16:
    case DT_INT16:
    case DT_UINT16: return 2;
    case DT_FLOAT:
    case DT_INT32:
    case DT_UINT32: return 4;
    case DT_INT64:
    case DT_UINT64:
    case DT_DOUBLE: return 8;
    default: return -1;
    }
}

} // namespace ge

namespace AscendC {
using TensorDataType = ge::DataType;
} // namespace AscendC
