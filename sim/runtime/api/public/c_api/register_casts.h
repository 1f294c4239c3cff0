// The C API's conversions of registers. A name gives the types, the rounding, whether it saturates, and with _v2 to _v4
// the place of the narrow element in its lane.
#pragma once

#include "c_api/registers.h"

namespace davsim::ascendc {

/// There are hundreds of conversions, so each is a constant of this type. That is far cheaper to compile than a
/// function.
template <typename To, typename From, Rounding rounding, bool is_hybrid = false>
struct Converter {
    uint8_t place;
    bool saturates;

    DAVSIM_INLINE void operator()(To& dst, const From& src, const vector_bool& mask) const {
        reg::convert({To::davsim_form, From::davsim_form, rounding, place, saturates, false, is_hybrid}, dst.reg,
                     src.reg, &mask);
    }
};

} // namespace davsim::ascendc

#define DAVSIM_C_PLACES(name, saturates)                                                                               \
    name{0, saturates}, name##_v2{1, saturates}, name##_v3{2, saturates}, name##_v4 { 3, saturates }
#define DAVSIM_C_CASTS(name, To, From, ...)                                                                            \
    constexpr davsim::ascendc::Converter<vector_##To, vector_##From, davsim::Rounding::__VA_ARGS__> DAVSIM_C_PLACES(   \
        name, false),                                                                                                  \
        DAVSIM_C_PLACES(name##_sat, true);
#define DAVSIM_C_EXACT(name, To, From) DAVSIM_C_CASTS(asc_##name, To, From, NearestEven)
#define DAVSIM_C_ROUNDED(name, To, From)                                                                               \
    DAVSIM_C_CASTS(asc_##name##_rn, To, From, NearestEven)                                                             \
    DAVSIM_C_CASTS(asc_##name##_rna, To, From, NearestAway)                                                            \
    DAVSIM_C_CASTS(asc_##name##_rd, To, From, Floor)                                                                   \
    DAVSIM_C_CASTS(asc_##name##_ru, To, From, Ceil)                                                                    \
    DAVSIM_C_CASTS(asc_##name##_rz, To, From, Trunc)

// clang-format off
DAVSIM_C_ROUNDED(float2half, half, float) DAVSIM_C_CASTS(asc_float2half_ro, half, float, Odd)
DAVSIM_C_ROUNDED(float2bfloat16, bfloat16_t, float) DAVSIM_C_ROUNDED(float2int16, int16_t, float)
DAVSIM_C_ROUNDED(float2int32, int32_t, float) DAVSIM_C_ROUNDED(float2int64, int64_t, float)
DAVSIM_C_ROUNDED(half2bfloat16, bfloat16_t, half) DAVSIM_C_ROUNDED(half2int8, int8_t, half)
DAVSIM_C_ROUNDED(half2uint8, uint8_t, half) DAVSIM_C_ROUNDED(half2int16, int16_t, half)
DAVSIM_C_ROUNDED(half2int32, int32_t, half) DAVSIM_C_CASTS(asc_half2hif8_rna, hifloat8_t, half, NearestAway)
DAVSIM_C_ROUNDED(bfloat162half, half, bfloat16_t) DAVSIM_C_ROUNDED(bfloat162int32, int32_t, bfloat16_t)
DAVSIM_C_ROUNDED(int162half, half, int16_t) DAVSIM_C_ROUNDED(int322float, float, int32_t)
DAVSIM_C_ROUNDED(int642float, float, int64_t)
DAVSIM_C_EXACT(half2float, float, half) DAVSIM_C_EXACT(bfloat162float, float, bfloat16_t) DAVSIM_C_EXACT(hif82half, half, hifloat8_t)
DAVSIM_C_EXACT(int82half, half, int8_t) DAVSIM_C_EXACT(int82int16, int16_t, int8_t) DAVSIM_C_EXACT(uint82half, half, uint8_t)
DAVSIM_C_EXACT(uint82uint16, uint16_t, uint8_t) DAVSIM_C_EXACT(int162float, float, int16_t) DAVSIM_C_EXACT(int162int32, int32_t, int16_t)
DAVSIM_C_EXACT(int162uint32, uint32_t, int16_t) DAVSIM_C_EXACT(int162uint8, uint8_t, int16_t) DAVSIM_C_EXACT(uint162uint8, uint8_t, uint16_t)
DAVSIM_C_EXACT(uint162uint32, uint32_t, uint16_t) DAVSIM_C_EXACT(int322int16, int16_t, int32_t) DAVSIM_C_EXACT(int322uint16, uint16_t, int32_t)
DAVSIM_C_EXACT(int322int64, int64_t, int32_t) DAVSIM_C_EXACT(uint322int16, int16_t, uint32_t) DAVSIM_C_EXACT(uint322uint16, uint16_t, uint32_t)
DAVSIM_C_EXACT(int642int32, int32_t, int64_t)
DAVSIM_C_ROUNDED(bfloat162e2m1x2, fp4x2_e2m1_t, bfloat16_t) DAVSIM_C_ROUNDED(bfloat162e1m2x2, fp4x2_e1m2_t, bfloat16_t)
DAVSIM_C_ROUNDED(half2int4x2, int4x2_t, half) DAVSIM_C_EXACT(float2e4m3_rn, fp8_e4m3fn_t, float)
DAVSIM_C_EXACT(float2e5m2_rn, fp8_e5m2_t, float) DAVSIM_C_CASTS(asc_float2hif8_rna, hifloat8_t, float, NearestAway)
DAVSIM_C_CASTS(asc_float2hif8_rh, hifloat8_t, float, NearestAway, true) DAVSIM_C_CASTS(asc_half2hif8_rh, hifloat8_t, half, NearestAway, true)
DAVSIM_C_EXACT(e2m1x22bfloat16, bfloat16_t, fp4x2_e2m1_t) DAVSIM_C_EXACT(e1m2x22bfloat16, bfloat16_t, fp4x2_e1m2_t)
DAVSIM_C_EXACT(e4m32float, float, fp8_e4m3fn_t) DAVSIM_C_EXACT(e5m22float, float, fp8_e5m2_t) DAVSIM_C_EXACT(hif82float, float, hifloat8_t)
DAVSIM_C_EXACT(int4x22bfloat16, bfloat16_t, int4x2_t) DAVSIM_C_EXACT(int4x22half, half, int4x2_t) DAVSIM_C_EXACT(int4x22int16, int16_t, int4x2_t)
DAVSIM_C_EXACT(int82int32, int32_t, int8_t) DAVSIM_C_EXACT(uint82uint32, uint32_t, uint8_t)
DAVSIM_C_EXACT(int322uint8, uint8_t, int32_t) DAVSIM_C_EXACT(uint322uint8, uint8_t, uint32_t)
    // clang-format on
