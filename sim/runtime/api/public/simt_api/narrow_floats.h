// The functions of `half` and `bfloat16_t`, and of their pairs. Each computes in a wider type and rounds once.
#pragma once

#include "simt_api/conversions.h"
#include "simt_api/math_functions.h"

// In each macro, T is the number and P its pair.
#define DAVSIM_OF_ONE(T, P, name, pair_name, value)                                                                    \
    DAVSIM_INLINE T name(T number) {                                                                                   \
        const float x = number;                                                                                        \
        return T(value);                                                                                               \
    }                                                                                                                  \
    DAVSIM_INLINE P pair_name(P a) { return {name(a.x), name(a.y)}; }
#define DAVSIM_MATH(T, P, name) DAVSIM_OF_ONE(T, P, h##name, h2##name, name##f(x))

#define DAVSIM_OF_TWO(T, P, name, pair_name, value)                                                                    \
    DAVSIM_INLINE T name(T first, T second) {                                                                          \
        const float x = first, y = second;                                                                             \
        return T(value);                                                                                               \
    }                                                                                                                  \
    DAVSIM_INLINE P pair_name(P a, P b) { return {name(a.x, b.x), name(a.y, b.y)}; }

#define DAVSIM_COMPARISON(T, P, name, holds)                                                                           \
    DAVSIM_INLINE bool __h##name(T first, T second) {                                                                  \
        const float x = first, y = second;                                                                             \
        return holds;                                                                                                  \
    }                                                                                                                  \
    DAVSIM_INLINE P __h##name##x2(P a, P b) { return {T(float(__h##name(a.x, b.x))), T(float(__h##name(a.y, b.y)))}; } \
    DAVSIM_INLINE bool __hb##name##x2(P a, P b) { return int(__h##name(a.x, b.x)) & int(__h##name(a.y, b.y)); }        \
    DAVSIM_INLINE unsigned int __h##name##x2_mask(P a, P b) {                                                          \
        return __h##name(a.x, b.x) * 0xffffU | __h##name(a.y, b.y) * 0xffff0000U;                                      \
    }
// With a `u`, it also holds if either is NaN.
#define DAVSIM_COMPARISONS(T, P, name, holds)                                                                          \
    DAVSIM_COMPARISON(T, P, name, holds) DAVSIM_COMPARISON(T, P, name##u, int(holds) | __builtin_isunordered(x, y))

#define DAVSIM_PAIR_CONVERSION(name, How, T, P)                                                                        \
    DAVSIM_INLINE P name(float2 a) {                                                                                   \
        using davsim::simt::Rounding;                                                                                  \
        return {davsim::simt::rounded<T>(a.x, Rounding::How), davsim::simt::rounded<T>(a.y, Rounding::How)};           \
    }

// clang-format off
#define DAVSIM_NARROW_FLOAT(name, T, P)                                                                                \
    DAVSIM_MATH(T, P, exp) DAVSIM_MATH(T, P, exp2) DAVSIM_MATH(T, P, exp10) DAVSIM_MATH(T, P, log)                     \
    DAVSIM_MATH(T, P, log2) DAVSIM_MATH(T, P, log10) DAVSIM_MATH(T, P, sin) DAVSIM_MATH(T, P, cos)                     \
    DAVSIM_MATH(T, P, tanh) DAVSIM_MATH(T, P, sqrt) DAVSIM_MATH(T, P, rsqrt) DAVSIM_MATH(T, P, floor)                  \
    DAVSIM_MATH(T, P, ceil) DAVSIM_MATH(T, P, rint) DAVSIM_MATH(T, P, trunc) DAVSIM_OF_ONE(T, P, hrcp, h2rcp, 1 / x)   \
    DAVSIM_OF_ONE(T, P, __habs, __habsx2, fabsf(x)) DAVSIM_OF_ONE(T, P, __hneg, __hnegx2, -x)                          \
    DAVSIM_OF_TWO(T, P, __hadd, __haddx2, x + y) DAVSIM_OF_TWO(T, P, __hsub, __hsubx2, x - y)                          \
    DAVSIM_OF_TWO(T, P, __hmul, __hmulx2, x * y) DAVSIM_OF_TWO(T, P, __hdiv, __hdivx2, x / y)                          \
    DAVSIM_OF_TWO(T, P, __hmax, __hmaxx2, fmaxf(x, y)) DAVSIM_OF_TWO(T, P, __hmin, __hminx2, fminf(x, y))              \
    DAVSIM_OF_TWO(T, P, __hmax_nan, __hmaxx2_nan, __builtin_isunordered(x, y) ? x + y : fmaxf(x, y))                   \
    DAVSIM_OF_TWO(T, P, __hmin_nan, __hminx2_nan, __builtin_isunordered(x, y) ? x + y : fminf(x, y))                   \
    DAVSIM_COMPARISONS(T, P, eq, x == y) DAVSIM_COMPARISONS(T, P, ne, __builtin_islessgreater(x, y))                   \
    DAVSIM_COMPARISONS(T, P, lt, x < y) DAVSIM_COMPARISONS(T, P, le, x <= y)                                           \
    DAVSIM_COMPARISONS(T, P, gt, x > y) DAVSIM_COMPARISONS(T, P, ge, x >= y)                                           \
    DAVSIM_INLINE bool __hisnan(T x) { return __builtin_isnan(float(x)); }                                             \
    DAVSIM_INLINE bool __hisinf(T x) { return __builtin_isinf(float(x)); }                                             \
    DAVSIM_INLINE P __isnanx2(P a) { return __hneux2(a, a); }                                                          \
    DAVSIM_INLINE T __hfma(T x, T y, T z) { return T(double(float(x)) * float(y) + float(z)); }                        \
    DAVSIM_INLINE T __hfma_relu(T x, T y, T z) { return __hmax_nan(__hfma(x, y, z), T(0)); }                           \
    DAVSIM_INLINE P __hfmax2(P a, P b, P c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }                 \
    DAVSIM_INLINE P __hfmax2_relu(P a, P b, P c) { return __hmaxx2_nan(__hfmax2(a, b, c), P{}); }                      \
    DAVSIM_INLINE P __hcmadd(P a, P b, P c) {                                                                          \
        return {__hfma(-a.y, b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};                    \
    }                                                                                                                  \
    DAVSIM_INTEGER_CONVERSIONS(name, T)                                                                                \
    DAVSIM_FOR_ROUNDINGS(DAVSIM_CONVERSION, __float2##name, float, T)                                                  \
    DAVSIM_FOR_ROUNDINGS(DAVSIM_PAIR_CONVERSION, __float22##name##2, T, P)                                             \
    DAVSIM_FOR_ROUNDINGS(DAVSIM_SATURATING, __float2##name, float)                                                     \
    DAVSIM_FOR_ROUNDINGS(DAVSIM_SATURATING, __float22##name##2, float2)                                                \
    DAVSIM_INLINE T __float2##name(float x) { return __float2##name##_rn(x); }                                         \
    DAVSIM_INLINE float __##name##2float(T x) { return x; }                                                            \
    DAVSIM_INLINE float2 __##name##22float2(P a) { return {a.x, a.y}; }                                                \
    DAVSIM_INLINE P __floats2##name##2_rn(float x, float y) { return {__float2##name(x), __float2##name(y)}; }         \
    DAVSIM_INLINE P __halves2##name##2(T x, T y) { return {x, y}; }                                                    \
    DAVSIM_INLINE T __low2##name(P a) { return a.x; }                                                                  \
    DAVSIM_INLINE T __high2##name(P a) { return a.y; }                                                                 \
    DAVSIM_INLINE float __low2float(P a) { return a.x; }                                                               \
    DAVSIM_INLINE float __high2float(P a) { return a.y; }                                                              \
    DAVSIM_INLINE P __low2##name##2(P a) { return {a.x, a.x}; }                                                        \
    DAVSIM_INLINE P __high2##name##2(P a) { return {a.y, a.y}; }                                                       \
    DAVSIM_INLINE P __lows2##name##2(P a, P b) { return {a.x, b.x}; }                                                  \
    DAVSIM_INLINE P __highs2##name##2(P a, P b) { return {a.y, b.y}; }                                                 \
    DAVSIM_INLINE P __lowhigh2highlow(P a) { return {a.y, a.x}; }                                                      \
    DAVSIM_INLINE T __ushort_as_##name(unsigned short bits) { return davsim::value_of_bits<T>(bits); }
// clang-format on
