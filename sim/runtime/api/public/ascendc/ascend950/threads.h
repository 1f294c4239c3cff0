// SIMT's C++ API: the C API under the names that the vendor's operators use. The manual has only the C API.
#pragma once

#include "davsim/intrinsics/core.h"
#include "simt_api/device_atomic_functions.h"
#include "simt_api/device_functions.h"
#include "simt_api/device_sync_functions.h"
#include "simt_api/device_warp_functions.h"

#ifndef LAUNCH_BOUND
#define LAUNCH_BOUND(threads) __launch_bounds__(threads)
#endif

namespace cce {
using ::dim3;
} // namespace cce

namespace davsim::simt {

template <typename T>
using DoubleWidth = std::conditional_t<std::is_signed_v<T>, std::conditional_t<sizeof(T) == 8, __int128_t, int64_t>,
                                       std::conditional_t<sizeof(T) == 8, __uint128_t, uint64_t>>;

template <int axis>
DAVSIM_INLINE uint32_t along(const dim3& extent) {
    static_assert(axis >= 0 && axis <= 2, "a block of threads has the dimensions 0, 1 and 2");
    return axis == 0 ? extent.x : axis == 1 ? extent.y : extent.z;
}

} // namespace davsim::simt

namespace AscendC {

/// Granlund and Montgomery's division by an invariant integer: gives the two numbers that Simt::UintDiv takes in place
/// of the divisor. For a type of N bits, shift = ceil(log2(divisor)), and magic = floor(2^N * (2^shift - divisor) /
/// divisor) + 1. With 64 bits that quotient is found by long division, a bit at a time.
template <typename T>
DAVSIM_INLINE void GetUintDivMagicAndShift(T& magic, T& shift, std::common_type_t<T> divisor) {
    static_assert(std::is_unsigned_v<T> && sizeof(T) >= 4, "GetUintDivMagicAndShift takes uint32_t or uint64_t");
    constexpr unsigned width = 8 * sizeof(T);
    if (divisor == 0 || divisor > T{1} << (width - 1)) {
        // Kernels prepare the divisors of axes that they never use.
        magic = shift = 0;
        return;
    }
    shift = divisor == 1 ? 0 : 64 - __builtin_clzll(divisor - 1);
    T rest = (T{1} << shift) - divisor;
    if constexpr (width == 32) {
        magic = (uint64_t{rest} << width) / divisor + 1;
    } else {
        magic = 0;
        for (unsigned bit = 0; bit < width; ++bit) {
            const bool fits = 2 * rest >= divisor;
            rest = 2 * rest - (fits ? divisor : 0);
            magic = 2 * magic + (fits ? 1 : 0);
        }
        ++magic;
    }
}

namespace Simt {

using Dim3 = ::dim3;

template <auto Function, typename... Arguments>
DAVSIM_INLINE void VF_CALL(Dim3 threads, Arguments... arguments) {
    davsim::simt::call_threads(threads, Function, arguments...);
}

template <int32_t dim = 0>
DAVSIM_INLINE uint32_t GetThreadIdx() {
    return davsim::simt::along<dim>(threadIdx);
}
template <int32_t dim = 0>
DAVSIM_INLINE uint32_t GetThreadNum() {
    return davsim::simt::along<dim>(blockDim);
}
DAVSIM_INLINE uint32_t GetBlockIdx() { return blockIdx.x; }
DAVSIM_INLINE uint32_t GetBlockNum() { return gridDim.x; }
DAVSIM_INLINE constexpr int32_t GetWarpSize() { return warpSize; }

template <typename T>
DAVSIM_INLINE T MulHi(T x, T y) {
    return davsim::simt::DoubleWidth<T>{x} * y >> 8 * sizeof(T);
}

/// The quotient, from the numbers that GetUintDivMagicAndShift gives. The sum may wrap, so it is right only for
/// dividends whose top bit is clear.
template <typename T>
DAVSIM_INLINE T UintDiv(T dividend, T magic, T shift) {
    static_assert(std::is_unsigned_v<T> && sizeof(T) >= 4, "UintDiv takes uint32_t or uint64_t");
    return (MulHi(dividend, magic) + dividend) >> shift;
}

#define DAVSIM_THREAD_CALL(Name, call)                                                                                 \
    template <typename... Named, typename... Arguments>                                                                \
    DAVSIM_INLINE auto Name(Arguments... arguments) {                                                                  \
        return call(arguments...);                                                                                     \
    }
// Narrow floats are computed in float.
#define DAVSIM_THREAD_MATH(Name, call)                                                                                 \
    template <typename T, typename... Others>                                                                          \
    DAVSIM_INLINE T Name(T x, Others... others) {                                                                      \
        static_assert(davsim::type_of<T> >= davsim::DataType::F16, "Simt::" #Name " takes floats");                    \
        return T(__builtin_##call##f(float(x), float(others)...));                                                     \
    }
#define DAVSIM_THREAD_TEST(Name, call)                                                                                 \
    template <typename T>                                                                                              \
    DAVSIM_INLINE bool Name(T x) {                                                                                     \
        return __builtin_##call(float(x));                                                                             \
    }
#define DAVSIM_THREAD_EXTREME(Name, of_floats, keeps_first)                                                            \
    template <typename T>                                                                                              \
    DAVSIM_INLINE T Name(T x, T y) {                                                                                   \
        if constexpr (std::is_integral_v<T>) {                                                                         \
            return x keeps_first y ? x : y;                                                                            \
        } else {                                                                                                       \
            return T(__builtin_##of_floats(float(x), float(y)));                                                       \
        }                                                                                                              \
    }

// clang-format off
DAVSIM_THREAD_CALL(ThreadBarrier, asc_syncthreads) DAVSIM_THREAD_CALL(ThreadFence, asc_threadfence)
DAVSIM_THREAD_CALL(AtomicAdd, asc_atomic_add) DAVSIM_THREAD_CALL(AtomicSub, asc_atomic_sub)
DAVSIM_THREAD_CALL(AtomicMax, asc_atomic_max) DAVSIM_THREAD_CALL(AtomicMin, asc_atomic_min)
DAVSIM_THREAD_CALL(AtomicInc, asc_atomic_inc) DAVSIM_THREAD_CALL(AtomicDec, asc_atomic_dec)
DAVSIM_THREAD_CALL(AtomicExch, asc_atomic_exch) DAVSIM_THREAD_CALL(AtomicCas, asc_atomic_cas)
DAVSIM_THREAD_CALL(AtomicAnd, asc_atomic_and) DAVSIM_THREAD_CALL(AtomicOr, asc_atomic_or)
DAVSIM_THREAD_CALL(AtomicXor, asc_atomic_xor)
DAVSIM_THREAD_CALL(AllSync, asc_all) DAVSIM_THREAD_CALL(AnySync, asc_any) DAVSIM_THREAD_CALL(BallotSync, asc_ballot)
DAVSIM_THREAD_CALL(ActiveMask, asc_activemask)
DAVSIM_THREAD_CALL(WarpShflSync, asc_shfl) DAVSIM_THREAD_CALL(WarpShflXorSync, asc_shfl_xor)
DAVSIM_THREAD_CALL(WarpShflUpSync, asc_shfl_up) DAVSIM_THREAD_CALL(WarpShflDownSync, asc_shfl_down)
DAVSIM_THREAD_CALL(WarpReduceAddSync, asc_reduce_add) DAVSIM_THREAD_CALL(WarpReduceMaxSync, asc_reduce_max)
DAVSIM_THREAD_CALL(WarpReduceMinSync, asc_reduce_min)
DAVSIM_THREAD_CALL(Popc, __popc) DAVSIM_THREAD_CALL(Clz, __clz) DAVSIM_THREAD_CALL(Ffs, __ffs) DAVSIM_THREAD_CALL(Brev, __brev)

DAVSIM_THREAD_MATH(Sin, sin) DAVSIM_THREAD_MATH(Cos, cos) DAVSIM_THREAD_MATH(Tan, tan) DAVSIM_THREAD_MATH(Asin, asin)
DAVSIM_THREAD_MATH(Acos, acos) DAVSIM_THREAD_MATH(Atan, atan) DAVSIM_THREAD_MATH(Atan2, atan2)
DAVSIM_THREAD_MATH(Sinh, sinh) DAVSIM_THREAD_MATH(Cosh, cosh) DAVSIM_THREAD_MATH(Tanh, tanh)
DAVSIM_THREAD_MATH(Exp, exp) DAVSIM_THREAD_MATH(Exp2, exp2) DAVSIM_THREAD_MATH(Expm1, expm1) DAVSIM_THREAD_MATH(Pow, pow)
DAVSIM_THREAD_MATH(Log, log) DAVSIM_THREAD_MATH(Log2, log2) DAVSIM_THREAD_MATH(Log10, log10) DAVSIM_THREAD_MATH(Log1p, log1p)
DAVSIM_THREAD_MATH(Sqrt, sqrt) DAVSIM_THREAD_MATH(Erf, erf) DAVSIM_THREAD_MATH(Erfc, erfc) DAVSIM_THREAD_MATH(Fma, fma)
DAVSIM_THREAD_MATH(Floor, floor) DAVSIM_THREAD_MATH(Ceil, ceil) DAVSIM_THREAD_MATH(Rint, rint)
DAVSIM_THREAD_MATH(Round, round) DAVSIM_THREAD_MATH(Trunc, trunc) DAVSIM_THREAD_MATH(Mod, fmod)
DAVSIM_THREAD_TEST(IsNan, isnan) DAVSIM_THREAD_TEST(IsInf, isinf) DAVSIM_THREAD_TEST(IsFinite, isfinite)
DAVSIM_THREAD_EXTREME(Max, fmaxf, >) DAVSIM_THREAD_EXTREME(Min, fminf, <)
#undef DAVSIM_THREAD_CALL
#undef DAVSIM_THREAD_MATH
#undef DAVSIM_THREAD_TEST
#undef DAVSIM_THREAD_EXTREME

template <typename T>
DAVSIM_INLINE T Abs(T x) {
    // clang-format on
    if constexpr (std::is_integral_v<T>) {
        return x < 0 ? -x : x;
    } else {
        return T(__builtin_fabsf(float(x)));
    }
}

} // namespace Simt
} // namespace AscendC
