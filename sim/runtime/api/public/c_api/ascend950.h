// The part of the Ascend 950's C API that scalar code needs around `asc_vf_call`: copies and locks.
#pragma once

#include "c_api/scalar.h"
#include "davsim/intrinsics/mutex.h"
#include "simt_api/common_functions.h"

/// From 4 on, the data do not stay in L2. The model tells no more of them apart.
enum class asc_load_l2_cache_mode : uint8_t {
    NORMAL_FIRST_VICTIM = 0,
    NORMAL_LAST_VICTIM = 1,
    NORMAL_PERSISTENT = 2,
    NOTALLOC_KEEP = 4,
    NOTALLOC_CLEAN = 5,
    NOTALLOC_DROP = 6
};
enum class asc_store_l2_cache_mode : uint8_t {
    NORMAL_FIRST_VICTIM = 0,
    NORMAL_LAST_VICTIM = 1,
    NORMAL_PERSISTENT = 2,
    NOTALLOC_CLEAN = 4
};

DAVSIM_INLINE void asc_lock(pipe_t pipe, uint8_t id) { davsim::lock_mutex(davsim::ascendc::pipe_of(pipe), id); }
DAVSIM_INLINE void asc_unlock(pipe_t pipe, uint8_t id) { davsim::unlock_mutex(davsim::ascendc::pipe_of(pipe), id); }
DAVSIM_INLINE void asc_sync_intra_arrive(pipe_t pipe, uint64_t id) { davsim::ascendc::cross_core_set(4, pipe, id); }
DAVSIM_INLINE void asc_sync_intra_wait(pipe_t pipe, uint64_t id) { davsim::ascendc::cross_core_wait(id, pipe); }

namespace davsim::simt {

/// Strides go from the start of one burst to the start of the next.
DAVSIM_EXPORT_AS(Copy)
void copy_rows(Address destination, Address source, const Bursts& bursts, const Padding& padding = {},
               bool pads_with_constant = false);

} // namespace davsim::simt

#define DAVSIM_COPY(name, To, From)                                                                                    \
    DAVSIM_INLINE void name(DAVSIM_IN_##To void* dst, DAVSIM_IN_##From const void* src, uint32_t bytes) {              \
        davsim::ascendc::data_copy(DAVSIM_ENDS(To, From), bytes);                                                      \
    }                                                                                                                  \
    DAVSIM_INLINE void name(DAVSIM_IN_##To void* dst, DAVSIM_IN_##From const void* src, int64_t bursts,                \
                            int64_t blocks, int64_t src_gap, int64_t dst_gap) {                                        \
        davsim::ascendc::data_copy(DAVSIM_ENDS(To, From), AscendC::DataCopyParams(bursts, blocks, src_gap, dst_gap));  \
    }                                                                                                                  \
    DAVSIM_SYNC_FORM(name)
// clang-format off
DAVSIM_COPY(asc_copy_gm2ub, Ub, Global) DAVSIM_COPY(asc_copy_ub2gm, Global, Ub)
DAVSIM_COPY(asc_copy_ub2ub, Ub, Ub) DAVSIM_COPY(asc_copy_ub2l1, L1, Ub)
#undef DAVSIM_COPY
    // clang-format on

    template <typename T, typename Mode>
    DAVSIM_INLINE void asc_copy_gm2ub_align(__ubuf__ T* dst, __gm__ const T* src, uint16_t bursts, uint32_t burst_bytes,
                                            uint8_t left_padding, uint8_t right_padding, bool pads_with_constant,
                                            Mode l2_mode, uint64_t src_stride, uint32_t dst_stride) {
    davsim::simt::copy_rows(
        DAVSIM_ADDRESS(Ub, dst), davsim::gm(src, static_cast<uint8_t>(l2_mode) >= 4),
        {bursts, burst_bytes, dst_stride, src_stride},
        {sizeof(T), static_cast<uint8_t>(left_padding * sizeof(T)), static_cast<uint8_t>(right_padding * sizeof(T))},
        pads_with_constant);
}
template <typename T, typename Mode>
DAVSIM_INLINE void asc_copy_ub2gm_align(__gm__ T* dst, __ubuf__ const T* src, uint16_t bursts, uint32_t burst_bytes,
                                        Mode l2_mode, uint64_t dst_stride, uint32_t src_stride) {
    davsim::simt::copy_rows(davsim::gm(dst, static_cast<uint8_t>(l2_mode) >= 4), DAVSIM_ADDRESS(Ub, src),
                            {bursts, burst_bytes, dst_stride, src_stride});
}
template <typename T>
DAVSIM_INLINE void asc_copy_gm2ub_align(__ubuf__ T* dst, __gm__ const T* src, uint32_t bytes) {
    asc_copy_gm2ub_align(dst, src, 1, bytes, 0, 0, false, 0, 0, 0);
}
template <typename T>
DAVSIM_INLINE void asc_copy_ub2gm_align(__gm__ T* dst, __ubuf__ const T* src, uint32_t bytes) {
    asc_copy_ub2gm_align(dst, src, 1, bytes, 0, 0, 0);
}
