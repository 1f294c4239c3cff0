// The Ascend 950's C API for copies, locks and flags.
#pragma once

#include "ascendc/ascend950/copy.h"
#include "c_api/scalar.h"
#include "davsim/intrinsics/mutex.h"
#include "simt_api/common_functions.h"

/// With a value of 4 or more, the data do not stay in L2. The model makes no other difference among these.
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

constexpr uint64_t ASC_DEFAULT_NDIM_PAD_COUNT_CONFIG_VALUE = 0;
union asc_ndim_pad_count_config {
    uint64_t config = ASC_DEFAULT_NDIM_PAD_COUNT_CONFIG_VALUE;
    __extension__ struct {
        uint8_t loop1_lp_count, loop1_rp_count, loop2_lp_count, loop2_rp_count;
        uint8_t loop3_lp_count, loop3_rp_count, loop4_lp_count, loop4_rp_count;
    };
};

namespace davsim::ascendc {

/// Strides go from the start of one burst to the start of the next.
DAVSIM_EXPORT_AS(Copy)
void copy_rows(Address destination, Address source, const Bursts& bursts, const Padding& padding = {},
               bool pads_with_constant = false);

/// The registers of loop mode, which sizes of 1 turn off. `loop` is 1 or 2.
DAVSIM_EXPORT void set_loop_sizes(AscendC::DataCopyMVType direction, uint32_t inner, uint32_t outer);
DAVSIM_EXPORT void set_loop_strides(AscendC::DataCopyMVType direction, unsigned loop, uint64_t source_bytes,
                                    uint64_t destination_bytes);

/// The registers of ND-DMA. Strides are in elements.
DAVSIM_EXPORT void set_axis_strides(unsigned axis, uint64_t destination, uint64_t source);
DAVSIM_EXPORT void set_axis_padding(uint64_t counts);
DAVSIM_EXPORT void set_axis_pad_value(uint64_t bits);
/// `copy` has all but what those registers hold.
DAVSIM_EXPORT_AS(Copy) void copy_under_axis_registers(Address destination, Address source, StridedCopy copy);

} // namespace davsim::ascendc

#define DAVSIM_WHOLE_COPY(name, To, From)                                                                              \
    DAVSIM_INLINE void name(DAVSIM_IN_##To void* dst, DAVSIM_IN_##From const void* src, uint32_t bytes) {              \
        davsim::ascendc::data_copy(DAVSIM_ENDS(To, From), bytes);                                                      \
    }
// Between local memories, bursts are given as on Atlas A2: in blocks, and by the gaps between them.
#define DAVSIM_LOCAL_COPY(name, To)                                                                                    \
    DAVSIM_WHOLE_COPY(name, To, Ub)                                                                                    \
    DAVSIM_INLINE void name(DAVSIM_IN_##To void* dst, __ubuf__ const void* src, int64_t bursts, int64_t blocks,        \
                            int64_t src_gap, int64_t dst_gap) {                                                        \
        davsim::ascendc::data_copy(DAVSIM_ENDS(To, Ub), AscendC::DataCopyParams(bursts, blocks, src_gap, dst_gap));    \
    }                                                                                                                  \
    DAVSIM_SYNC_FORM(name)
// To and from global memory they are given in bytes, with strides from start to start. That in global memory is first.
#define DAVSIM_GLOBAL_COPY(name, To, From, global_stride, ub_stride)                                                   \
    DAVSIM_WHOLE_COPY(name, To, From)                                                                                  \
    DAVSIM_INLINE void name(DAVSIM_IN_##To void* dst, DAVSIM_IN_##From const void* src, int64_t bursts,                \
                            int64_t burst_bytes, int64_t global_stride, int64_t ub_stride) {                           \
        davsim::ascendc::copy_rows(DAVSIM_ENDS(To, From),                                                              \
                                   {davsim::narrow<uint16_t>(bursts, "n_burst"),                                       \
                                    davsim::narrow<uint16_t>(burst_bytes, "len_burst"),                                \
                                    davsim::ascendc::narrow_gap<uint16_t>(dst_stride, bursts, "dst_stride"),           \
                                    davsim::ascendc::narrow_gap<uint16_t>(src_stride, bursts, "src_stride")});         \
    }                                                                                                                  \
    DAVSIM_SYNC_FORM(name)
DAVSIM_GLOBAL_COPY(asc_copy_gm2ub, Ub, Global, src_stride, dst_stride)
DAVSIM_GLOBAL_COPY(asc_copy_ub2gm, Global, Ub, dst_stride, src_stride)
DAVSIM_LOCAL_COPY(asc_copy_ub2ub, Ub)
DAVSIM_LOCAL_COPY(asc_copy_ub2l1, L1)
#undef DAVSIM_WHOLE_COPY
#undef DAVSIM_LOCAL_COPY
#undef DAVSIM_GLOBAL_COPY

template <typename T, typename Mode>
DAVSIM_INLINE void asc_copy_gm2ub_align(__ubuf__ T* dst, __gm__ const T* src, uint16_t bursts, uint32_t burst_bytes,
                                        uint8_t left_padding, uint8_t right_padding, bool pads_with_constant,
                                        Mode l2_mode, uint64_t src_stride, uint32_t dst_stride) {
    davsim::ascendc::copy_rows(
        DAVSIM_ADDRESS(Ub, dst), davsim::gm(src, static_cast<uint8_t>(l2_mode) >= 4),
        {bursts, burst_bytes, dst_stride, src_stride},
        {sizeof(T), static_cast<uint8_t>(left_padding * sizeof(T)), static_cast<uint8_t>(right_padding * sizeof(T))},
        pads_with_constant);
}
template <typename T, typename Mode>
DAVSIM_INLINE void asc_copy_ub2gm_align(__gm__ T* dst, __ubuf__ const T* src, uint16_t bursts, uint32_t burst_bytes,
                                        Mode l2_mode, uint64_t dst_stride, uint32_t src_stride) {
    davsim::ascendc::copy_rows(davsim::gm(dst, static_cast<uint8_t>(l2_mode) >= 4), DAVSIM_ADDRESS(Ub, src),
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
DAVSIM_SYNC_FORM(asc_copy_gm2ub_align)
DAVSIM_SYNC_FORM(asc_copy_ub2gm_align)

template <typename T>
DAVSIM_INLINE void asc_set_copy_pad_val(T value) {
    set_mov_pad_val(davsim::bits_of_value(value));
}

#define DAVSIM_LOOP_STRIDE(path, direction, loop)                                                                      \
    DAVSIM_INLINE void asc_set_##path##_loop##loop##_stride(uint64_t src_stride, uint64_t dst_stride) {                \
        davsim::ascendc::set_loop_strides(AscendC::DataCopyMVType::direction, loop, src_stride, dst_stride);           \
    }
#define DAVSIM_LOOPS(path, direction)                                                                                  \
    DAVSIM_INLINE void asc_set_##path##_loop_size(uint64_t loop1_size, uint64_t loop2_size) {                          \
        davsim::ascendc::set_loop_sizes(AscendC::DataCopyMVType::direction, loop1_size, loop2_size);                   \
    }                                                                                                                  \
    DAVSIM_LOOP_STRIDE(path, direction, 1) DAVSIM_LOOP_STRIDE(path, direction, 2)
#define DAVSIM_AXIS(axis)                                                                                              \
    DAVSIM_INLINE void asc_set_ndim_loop##axis##_stride(uint64_t dst_stride, uint64_t src_stride) {                    \
        davsim::ascendc::set_axis_strides(axis, dst_stride, src_stride);                                               \
    }
// clang-format off
DAVSIM_LOOPS(gm2ub, OUT_TO_UB) DAVSIM_LOOPS(ub2gm, UB_TO_OUT)
DAVSIM_AXIS(0) DAVSIM_AXIS(1) DAVSIM_AXIS(2) DAVSIM_AXIS(3) DAVSIM_AXIS(4)
#undef DAVSIM_LOOP_STRIDE
#undef DAVSIM_LOOPS
#undef DAVSIM_AXIS

DAVSIM_INLINE void asc_set_ndim_pad_count(const asc_ndim_pad_count_config& config) {
    // clang-format on
    davsim::ascendc::set_axis_padding(config.config);
}
template <typename T>
DAVSIM_INLINE void asc_set_ndim_pad_value(T value) {
    davsim::ascendc::set_axis_pad_value(davsim::bits_of_value(value));
}
template <typename T, typename Mode>
DAVSIM_INLINE void asc_ndim_copy_gm2ub(__ubuf__ T* dst, __gm__ const T* src, uint32_t size0, uint32_t size1,
                                       uint32_t size2, uint32_t size3, uint32_t size4, uint8_t left_padding,
                                       uint8_t right_padding, bool pads_with_constant, Mode l2_mode) {
    using Pad = davsim::StridedCopy::Pad;
    davsim::ascendc::copy_under_axis_registers(
        DAVSIM_ADDRESS(Ub, dst), davsim::gm(src, static_cast<uint8_t>(l2_mode) >= 4),
        {{{0, 0, size0, left_padding, right_padding}, {0, 0, size1}, {0, 0, size2}, {0, 0, size3}, {0, 0, size4}},
         0,
         sizeof(T),
         0,
         pads_with_constant ? Pad::Constant : Pad::Nearest});
}
