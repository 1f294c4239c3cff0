// Functions of floats. Those that C has are the host's library's, so they are at least as exact as the chip's.
#pragma once

#include <math.h>   // NOLINT(modernize-deprecated-headers): kernels use the unqualified names
#include <stdlib.h> // NOLINT(modernize-deprecated-headers)

#include "simt_api/common_functions.h"
#include "simt_api/math_constants.h"

extern "C" {
// Newer C libraries have the first four too, declared in the same way.
DAVSIM_EXPORT_AS(ThreadDivision) float rsqrtf(float x) noexcept;
DAVSIM_EXPORT_AS(ThreadRoutine) float sinpif(float x) noexcept;
DAVSIM_EXPORT_AS(ThreadRoutine) float cospif(float x) noexcept;
DAVSIM_EXPORT_AS(ThreadRoutine) float tanpif(float x) noexcept;
DAVSIM_EXPORT_AS(ThreadRoutine) float erfinvf(float x) noexcept;
DAVSIM_EXPORT_AS(ThreadRoutine) float erfcinvf(float x) noexcept;
DAVSIM_EXPORT_AS(ThreadRoutine) float erfcxf(float x) noexcept;
DAVSIM_EXPORT_AS(ThreadRoutine) float normcdff(float x) noexcept;
DAVSIM_EXPORT_AS(ThreadRoutine) float normcdfinvf(float x) noexcept;
DAVSIM_EXPORT_AS(ThreadRoutine) float cyl_bessel_i0f(float x) noexcept;
DAVSIM_EXPORT_AS(ThreadRoutine) float cyl_bessel_i1f(float x) noexcept;
}

DAVSIM_INLINE void sincospif(float x, float* sine, float* cosine) {
    *sine = sinpif(x);
    *cosine = cospif(x);
}
DAVSIM_INLINE float fdividef(float x, float y) { return x / y; }
DAVSIM_INLINE float __fdividef(float x, float y) { return x / y; }
DAVSIM_INLINE float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
DAVSIM_INLINE float rcbrtf(float x) { return 1 / cbrtf(x); }
DAVSIM_INLINE float rhypotf(float x, float y) { return 1 / hypotf(x, y); }
DAVSIM_INLINE float norm3df(float a, float b, float c) { return hypotf(hypotf(a, b), c); }
DAVSIM_INLINE float norm4df(float a, float b, float c, float d) { return hypotf(hypotf(a, b), hypotf(c, d)); }
DAVSIM_INLINE float normf(int count, const float* values) {
    float norm = 0;
    for (int i = 0; i < count; ++i) {
        norm = hypotf(norm, values[i]);
    }
    return norm;
}
DAVSIM_INLINE float rnorm3df(float a, float b, float c) { return 1 / norm3df(a, b, c); }
DAVSIM_INLINE float rnorm4df(float a, float b, float c, float d) { return 1 / norm4df(a, b, c, d); }
DAVSIM_INLINE float rnormf(int count, const float* values) { return 1 / normf(count, values); }

#define DAVSIM_EXTREMES(prefix, T)                                                                                     \
    DAVSIM_INLINE T prefix##max(T x, T y) { return x < y ? y : x; }                                                    \
    DAVSIM_INLINE T prefix##min(T x, T y) { return y < x ? y : x; }
#define DAVSIM_SIGNED_EXTREMES(T) DAVSIM_EXTREMES(, T) DAVSIM_EXTREMES(, unsigned T)
// clang-format off
DAVSIM_SIGNED_EXTREMES(char) DAVSIM_SIGNED_EXTREMES(short) DAVSIM_SIGNED_EXTREMES(int) DAVSIM_SIGNED_EXTREMES(long)
DAVSIM_SIGNED_EXTREMES(long long) DAVSIM_EXTREMES(, float)
DAVSIM_EXTREMES(u, unsigned int) DAVSIM_EXTREMES(ll, long long) DAVSIM_EXTREMES(ull, unsigned long long)
#undef DAVSIM_SIGNED_EXTREMES
#undef DAVSIM_EXTREMES
    // clang-format on
