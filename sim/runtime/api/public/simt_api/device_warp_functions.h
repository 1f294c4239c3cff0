// Shuffles, votes and reductions. They take no mask: they act on the lanes that reach them together.
#pragma once

#include "simt_api/common_functions.h"

namespace davsim::simt {

template <typename T>
DAVSIM_INLINE T shuffle(Exchange how, T value, uint32_t lane, uint32_t width) {
    static_assert(sizeof(T) == 2 || sizeof(T) == 4 || sizeof(T) == 8, "a shuffle moves 2, 4 or 8 bytes");
    return value_of_bits<T>(warp::exchange(how, DataType::None, bits_of_value(value), lane, width));
}

} // namespace davsim::simt

#define DAVSIM_SHUFFLE(name, How)                                                                                      \
    template <typename T>                                                                                              \
    DAVSIM_INLINE T name(T value, uint32_t lane, int32_t width = warpSize) {                                           \
        return davsim::simt::shuffle(davsim::simt::Exchange::How, value, lane, width);                                 \
    }
#define DAVSIM_WARP_REDUCTION(name, How, T)                                                                            \
    DAVSIM_INLINE T name(T value) {                                                                                    \
        using davsim::simt::Exchange;                                                                                  \
        return davsim::value_of_bits<T>(                                                                               \
            davsim::simt::warp::exchange(Exchange::How, davsim::type_of<T>, davsim::bits_of_value(value)));            \
    }
#define DAVSIM_WARP_REDUCTIONS(T)                                                                                      \
    DAVSIM_WARP_REDUCTION(asc_reduce_add, Sum, T)                                                                      \
    DAVSIM_WARP_REDUCTION(asc_reduce_max, Max, T) DAVSIM_WARP_REDUCTION(asc_reduce_min, Min, T)

// clang-format off
DAVSIM_SHUFFLE(asc_shfl, Shuffle) DAVSIM_SHUFFLE(asc_shfl_xor, ShuffleXor)
DAVSIM_SHUFFLE(asc_shfl_up, ShuffleUp) DAVSIM_SHUFFLE(asc_shfl_down, ShuffleDown)
DAVSIM_WARP_REDUCTIONS(int32_t) DAVSIM_WARP_REDUCTIONS(uint32_t) DAVSIM_WARP_REDUCTIONS(float) DAVSIM_WARP_REDUCTIONS(half)

#undef DAVSIM_SHUFFLE
#undef DAVSIM_WARP_REDUCTION
#undef DAVSIM_WARP_REDUCTIONS

DAVSIM_INLINE uint32_t asc_ballot(int32_t predicate) {
    return davsim::simt::warp::exchange(davsim::simt::Exchange::Ballot, davsim::DataType::None, predicate);
}
// clang-format on
DAVSIM_INLINE uint32_t asc_activemask() { return asc_ballot(1); }
DAVSIM_INLINE int32_t asc_any(int32_t predicate) { return asc_ballot(predicate) != 0; }
DAVSIM_INLINE int32_t asc_all(int32_t predicate) { return asc_ballot(predicate == 0) == 0; }

DAVSIM_INLINE int32_t laneid() { return davsim::simt::lane_index(); }
DAVSIM_INLINE uint32_t lanemask_eq() { return 1U << laneid(); }
DAVSIM_INLINE uint32_t lanemask_lt() { return lanemask_eq() - 1; }
DAVSIM_INLINE uint32_t lanemask_le() { return lanemask_lt() | lanemask_eq(); }
DAVSIM_INLINE uint32_t lanemask_gt() { return ~lanemask_le(); }
DAVSIM_INLINE uint32_t lanemask_ge() { return ~lanemask_lt(); }
