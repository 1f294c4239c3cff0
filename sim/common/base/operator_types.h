// The element types and formats of an operator's tensors, by each of their names.
#pragma once

#include <algorithm>
#include <string_view>

namespace davsim::operators {

struct ElementType {
    std::string_view name;     ///< As NumPy has it
    std::string_view constant; ///< In namespace ge, and as ORIG_DTYPE_*
    int number = 0;            ///< That constant's value
    std::string_view in_kernel;
};

constexpr ElementType element_types[] = {{"float16", "DT_FLOAT16", 1, "half"},
                                         {"float32", "DT_FLOAT", 0, "float"},
                                         {"bfloat16", "DT_BF16", 27, "bfloat16_t"},
                                         {"float64", "DT_DOUBLE", 11, "double"},
                                         {"int4", "DT_INT4", 29, "AscendC::int4b_t"},
                                         {"int8", "DT_INT8", 2, "int8_t"},
                                         {"int16", "DT_INT16", 6, "int16_t"},
                                         {"int32", "DT_INT32", 3, "int32_t"},
                                         {"int64", "DT_INT64", 9, "int64_t"},
                                         {"uint8", "DT_UINT8", 4, "uint8_t"},
                                         {"uint16", "DT_UINT16", 7, "uint16_t"},
                                         {"uint32", "DT_UINT32", 8, "uint32_t"},
                                         {"uint64", "DT_UINT64", 10, "uint64_t"},
                                         {"bool", "DT_BOOL", 12, "bool"},
                                         {"hifloat8", "DT_HIFLOAT8", 34, "hifloat8_t"},
                                         {"float8_e5m2", "DT_FLOAT8_E5M2", 35, "fp8_e5m2_t"},
                                         {"float8_e4m3fn", "DT_FLOAT8_E4M3FN", 36, "fp8_e4m3fn_t"},
                                         {"float8_e8m0fnu", "DT_FLOAT8_E8M0", 37, "fp8_e8m0_t"},
                                         {"float4_e2m1fn", "DT_FLOAT4_E2M1", 40, "fp4x2_e2m1_t"},
                                         {"float4_e1m2", "DT_FLOAT4_E1M2", 41, "fp4x2_e1m2_t"},
                                         {"uint1", "DT_UINT1", 30, "uint8_t"},
                                         {"complex32", "DT_COMPLEX32", 33, "davsim::Complex32"},
                                         {"complex64", "DT_COMPLEX64", 16, "davsim::Complex64"}};

struct TensorFormat {
    std::string_view name; ///< After FORMAT_
    int number = 0;
};

constexpr TensorFormat tensor_formats[] = {{"NCHW", 0},
                                           {"NHWC", 1},
                                           {"ND", 2},
                                           {"NC1HWC0", 3},
                                           {"FRACTAL_Z", 4},
                                           {"NC1HWC0_C04", 12},
                                           {"FRACTAL_Z_C04", 13},
                                           {"CHWN", 14},
                                           {"HWCN", 16},
                                           {"NDHWC", 27},
                                           {"FRACTAL_ZZ", 28},
                                           {"FRACTAL_NZ", 29},
                                           {"NCDHW", 30},
                                           {"DHWCN", 31},
                                           {"NDC1HWC0", 32},
                                           {"FRACTAL_Z_3D", 33},
                                           {"CN", 34},
                                           {"NC", 35},
                                           {"DHWNC", 36},
                                           {"FRACTAL_ZN_LSTM", 38},
                                           {"ND_RNN_BIAS", 43},
                                           {"FRACTAL_ZN_RNN", 44},
                                           {"NCL", 47}};

/// The first row of one of these tables whose `column` has `value`, or null.
template <typename Row, size_t Size, typename Column, typename Value>
const Row* row_with(const Row (&table)[Size], Column Row::* column, const Value& value) {
    const Row* found = std::ranges::find(table, Column(value), column);
    return found == std::end(table) ? nullptr : found;
}

} // namespace davsim::operators
