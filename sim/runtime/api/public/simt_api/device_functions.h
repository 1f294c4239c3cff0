// Loads and stores with a cache policy, address spaces, conversions, and functions of integers.
#pragma once

#include "simt_api/conversions.h"

namespace davsim::simt {

/// Local for any other pointer.
enum class Space : uint8_t { Global, Ub, Local };
__attribute__((const)) DAVSIM_EXPORT_AS(ThreadOperation) Space space_of(const volatile void* pointer) noexcept;

} // namespace davsim::simt

template <typename T>
DAVSIM_INLINE T asc_ldca(const T* address) {
    return *address;
}
template <typename T>
DAVSIM_INLINE void asc_stwt(T* address, std::common_type_t<T> value) {
    *address = value;
}
template <typename T>
DAVSIM_INLINE T asc_ldcg(const T* address) {
    T value;
    davsim::simt::warp::load_uncached(&value, address, sizeof value);
    return value;
}
template <typename T>
DAVSIM_INLINE void asc_stcg(T* address, std::common_type_t<T> value) {
    davsim::simt::warp::store_uncached(address, &value, sizeof value);
}

/// Values are never stale here, though a load that could be is a finding. Each of these empties the whole data cache.
DAVSIM_INLINE void asc_dcci_single(const volatile void* /*address*/) { davsim::simt::warp::drop_cache(); }
DAVSIM_INLINE void asc_dcci_entire(const volatile void* /*address*/) { davsim::simt::warp::drop_cache(); }

DAVSIM_INLINE unsigned int __isGlobal(const void* pointer) {
    return davsim::simt::space_of(pointer) == davsim::simt::Space::Global;
}
DAVSIM_INLINE unsigned int __isUbuf(const void* pointer) {
    return davsim::simt::space_of(pointer) == davsim::simt::Space::Ub;
}
DAVSIM_INLINE unsigned int __isLocal(const void* pointer) {
    return davsim::simt::space_of(pointer) == davsim::simt::Space::Local;
}

DAVSIM_INTEGER_CONVERSIONS(float, float)

#define DAVSIM_REINTERPRET(from, From, to, To)                                                                         \
    DAVSIM_INLINE To __##from##_as_##to(From x) { return __builtin_bit_cast(To, x); }                                  \
    DAVSIM_INLINE From __##to##_as_##from(To x) { return __builtin_bit_cast(From, x); }
DAVSIM_REINTERPRET(float, float, int, int)
DAVSIM_REINTERPRET(float, float, uint, unsigned int)
#undef DAVSIM_REINTERPRET

namespace davsim::simt {
__attribute__((const)) DAVSIM_EXPORT_AS(ThreadOperation) uint64_t reversed_bits(uint64_t bits) noexcept;
__attribute__((const)) DAVSIM_EXPORT_AS(ThreadOperation) int leading_zeros(uint64_t bits) noexcept;
} // namespace davsim::simt

#define DAVSIM_BIT_FUNCTIONS(T)                                                                                        \
    DAVSIM_INLINE int __popc(unsigned T x) { return __builtin_popcountll(x); }                                         \
    DAVSIM_INLINE int __ffs(T x) { return __builtin_ffsll(x); }                                                        \
    DAVSIM_INLINE int __clz(T x) { return davsim::simt::leading_zeros((unsigned T)x) - (64 - 8 * sizeof x); }          \
    DAVSIM_INLINE unsigned T __brev(unsigned T x) { return davsim::simt::reversed_bits(x) >> (64 - 8 * sizeof x); }
DAVSIM_BIT_FUNCTIONS(int)
DAVSIM_BIT_FUNCTIONS(long)
DAVSIM_BIT_FUNCTIONS(long long)
#undef DAVSIM_BIT_FUNCTIONS
// A ballot is unsigned, and would match each signed overload equally well.
DAVSIM_INLINE int __ffs(unsigned int x) { return __builtin_ffsll(x); }
DAVSIM_INLINE int __clz(unsigned int x) { return __clz(static_cast<int>(x)); }
DAVSIM_INLINE int __popc(int x) { return __builtin_popcount(x); }

#define DAVSIM_INTEGER_FUNCTIONS(u, sign, Wide, Wider)                                                                 \
    DAVSIM_INLINE sign int __##u##mulhi(sign int x, sign int y) { return Wide{x} * y >> 32; }                          \
    DAVSIM_INLINE sign long long __##u##mul64hi(sign long long x, sign long long y) { return Wider{x} * y >> 64; }     \
    DAVSIM_INLINE sign int __##u##mul24(sign int x, sign int y) {                                                      \
        return Wide{(sign int)((unsigned int)x << 8) >> 8} * ((sign int)((unsigned int)y << 8) >> 8);                  \
    }                                                                                                                  \
    DAVSIM_INLINE sign long long __mul_i32toi64(sign int x, sign int y) { return Wide{x} * y; }                        \
    DAVSIM_INLINE sign int __##u##hadd(sign int x, sign int y) { return (Wide{x} + y) >> 1; }                          \
    DAVSIM_INLINE sign int __##u##rhadd(sign int x, sign int y) { return (Wide{x} + y + 1) >> 1; }                     \
    DAVSIM_INLINE unsigned int __##u##sad(sign int x, sign int y, unsigned int z) {                                    \
        return __builtin_llabs(int64_t{x} - y) + z;                                                                    \
    }
DAVSIM_INTEGER_FUNCTIONS(, signed, int64_t, __int128_t)
DAVSIM_INTEGER_FUNCTIONS(u, unsigned, uint64_t, __uint128_t)
#undef DAVSIM_INTEGER_FUNCTIONS

DAVSIM_INLINE unsigned int __byte_perm(unsigned int x, unsigned int y, unsigned int selectors) {
    const uint64_t bytes = uint64_t{y} << 32 | x;
    return (bytes >> 8 * (selectors & 7) & 0xff) | (bytes >> 8 * (selectors >> 4 & 7) & 0xff) << 8 |
           (bytes >> 8 * (selectors >> 8 & 7) & 0xff) << 16 | (bytes >> 8 * (selectors >> 12 & 7) & 0xff) << 24;
}
