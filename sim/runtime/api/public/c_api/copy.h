// The C API's plain and padded copies on Atlas A2, and its calls on the data cache.
#pragma once

#include "c_api/scalar.h"

#define DAVSIM_COPY(name, raw, To, From)                                                                               \
    DAVSIM_INLINE void name(DAVSIM_IN_##To void* dst, DAVSIM_IN_##From const void* src, uint32_t bytes) {              \
        davsim::ascendc::data_copy(DAVSIM_ENDS(To, From), bytes);                                                      \
    }                                                                                                                  \
    DAVSIM_INLINE void name(DAVSIM_IN_##To void* dst, DAVSIM_IN_##From const void* src, int64_t bursts,                \
                            int64_t blocks, int64_t src_gap, int64_t dst_gap) {                                        \
        raw(dst, src, 0, bursts, blocks, src_gap, dst_gap);                                                            \
    }
#define DAVSIM_PADDED_COPY(name, raw, To, From)                                                                        \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void name(DAVSIM_IN_##To T* dst, DAVSIM_IN_##From const T* src, int64_t bursts, int64_t bytes,       \
                            uint8_t left_padding, uint8_t right_padding, int64_t src_gap, int64_t dst_gap) {           \
        constexpr auto copy = sizeof(T) == 1 ? raw##_b8 : sizeof(T) == 2 ? raw##_b16 : raw##_b32;                      \
        copy(dst, src, 0, bursts, bytes, left_padding, right_padding, src_gap, dst_gap);                               \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void name(DAVSIM_IN_##To T* dst, DAVSIM_IN_##From const T* src, uint32_t bytes) {                    \
        name(dst, src, 1, bytes, 0, 0, 0, 0);                                                                          \
    }

// clang-format off
DAVSIM_COPY(asc_copy_gm2ub, copy_gm_to_ubuf, Ub, Global) DAVSIM_SYNC_FORM(asc_copy_gm2ub)
DAVSIM_COPY(asc_copy_ub2gm, copy_ubuf_to_gm, Global, Ub) DAVSIM_SYNC_FORM(asc_copy_ub2gm)
DAVSIM_COPY(asc_copy_ub2ub, copy_ubuf_to_ubuf, Ub, Ub) DAVSIM_SYNC_FORM(asc_copy_ub2ub)
DAVSIM_COPY(asc_copy_l12gm, copy_cbuf_to_gm, Global, L1) DAVSIM_SYNC_FORM(asc_copy_l12gm)
// cube.h adds the 2D load to this name.
DAVSIM_COPY(asc_copy_gm2l1, copy_gm_to_cbuf, L1, Global)
DAVSIM_PADDED_COPY(asc_copy_gm2ub_align, copy_gm_to_ubuf_align, Ub, Global) DAVSIM_SYNC_FORM(asc_copy_gm2ub_align)
DAVSIM_PADDED_COPY(asc_copy_ub2gm_align, copy_ubuf_to_gm_align, Global, Ub) DAVSIM_SYNC_FORM(asc_copy_ub2gm_align)

template <typename T>
DAVSIM_INLINE void asc_set_copy_pad_val(T value) { set_mov_pad_val(davsim::bits_of_value(value)); }
// clang-format on

DAVSIM_INLINE void asc_dcci_single(__gm__ const void* address) { dcci(address, SINGLE_CACHE_LINE); }
DAVSIM_INLINE void asc_dcci_entire_all() { dcci(nullptr, ENTIRE_DATA_CACHE, CACHELINE_ALL); }
DAVSIM_INLINE void asc_dcci_entire_out() { dcci(nullptr, ENTIRE_DATA_CACHE, CACHELINE_OUT); }
DAVSIM_INLINE void asc_dcci_entire_atomic() { dcci(nullptr, ENTIRE_DATA_CACHE, CACHELINE_ATOMIC); }
// The model's data cache holds no line of UB.
DAVSIM_INLINE void asc_ub_dcci_single(__ubuf__ const void* /*address*/) {}
DAVSIM_INLINE void asc_dcci_entire_ub() {}

#undef DAVSIM_COPY
#undef DAVSIM_PADDED_COPY
