// The C API of Atlas A2's Cube, of the loads that feed it and of the FixPipe.
#pragma once

#include "c_api/copy.h"

constexpr uint64_t ASC_FILL_VALUE_DEFAULT_VALUE = 0;
union asc_fill_value_config {
    uint64_t config = ASC_FILL_VALUE_DEFAULT_VALUE;
    __extension__ struct {
        uint64_t repeat : 15, : 1, blk_num : 15, : 1, dst_gap : 15;
    };
};

constexpr uint64_t ASC_DEFAULT_L13D_FMATRIX_CONFIG_VALUE = 0;
union asc_l13d_fmatrix_config {
    uint64_t config = ASC_DEFAULT_L13D_FMATRIX_CONFIG_VALUE;
    __extension__ struct {
        uint16_t l1_height, l1_width;
        uint8_t padding_left_size, padding_right_size, padding_top_size, padding_bottom_size;
    };
};

constexpr uint64_t ASC_DEFAULT_LOAD3D_V2_CONFIG_VALUE = 0x10000;
union asc_load3d_v2_config {
    uint64_t config = ASC_DEFAULT_LOAD3D_V2_CONFIG_VALUE;
    __extension__ struct {
        uint64_t rpt_stride : 16, rpt_time : 8, rpt_mode : 1;
    };
};

#define DAVSIM_LOAD_FROM_GLOBAL(name, raw, To)                                                                         \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void name(DAVSIM_IN_##To T* dst, __gm__ const T* src, int64_t first, int64_t repeat,                 \
                            int64_t src_stride, int64_t dst_gap) {                                                     \
        raw(dst, src, first, repeat, src_stride, dst_gap, 0);                                                          \
    }                                                                                                                  \
    DAVSIM_SYNC_FORM(name)
#define DAVSIM_LOADS(name, side, To)                                                                                   \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void name(DAVSIM_IN_##To T* dst, __cbuf__ const T* src, int64_t first, int64_t repeat,               \
                            int64_t src_stride, int64_t dst_gap) {                                                     \
        load_cbuf_to_##side(dst, src, first, repeat, src_stride, dst_gap, 0, false);                                   \
    }                                                                                                                  \
    DAVSIM_ALIAS(name, img2colv2_cbuf_to_##side)                                                                       \
    DAVSIM_SYNC_FORM(name)                                                                                             \
    DAVSIM_ALIAS(name##_trans, load_cbuf_to_##side##_transpose)                                                        \
    DAVSIM_SYNC_FORM(name##_trans)
#define DAVSIM_FILL(name, raw, To)                                                                                     \
    template <typename T, typename Value>                                                                              \
    DAVSIM_INLINE void name(DAVSIM_IN_##To T* dst, Value value, const asc_fill_value_config& config) {                 \
        raw(dst, config.config, value);                                                                                \
    }                                                                                                                  \
    DAVSIM_SYNC_FORM(name)
#define DAVSIM_DRAIN(name, raw, To)                                                                                    \
    template <typename T, typename U>                                                                                  \
    DAVSIM_INLINE void name(DAVSIM_IN_##To T* dst, __cc__ const U* src, int64_t n_size, int64_t m_size,                \
                            int64_t dst_stride, int64_t src_stride, uint8_t unit_flag, uint64_t quant_pre,             \
                            uint8_t relu_pre, bool channel_split, bool nz2nd) {                                        \
        raw(dst, src, 0, n_size, m_size, dst_stride, src_stride, unit_flag, quant_pre, relu_pre, channel_split,        \
            nz2nd);                                                                                                    \
    }                                                                                                                  \
    DAVSIM_SYNC_FORM(name)
#define DAVSIM_IMAGE(name, MODE)                                                                                       \
    DAVSIM_INLINE void name(const asc_l13d_fmatrix_config& image) {                                                    \
        const uint8_t pads[] = {image.padding_left_size, image.padding_right_size, image.padding_top_size,             \
                                image.padding_bottom_size};                                                            \
        AscendC::SetFmatrix(image.l1_height, image.l1_width, pads, AscendC::FmatrixMode::MODE);                        \
    }

template <typename T>
DAVSIM_INLINE void asc_copy_gm2l1_nd2nz(__cbuf__ T* dst, __gm__ const T* src, int64_t matrices, int64_t rows,
                                        int64_t columns, int64_t src_matrix_stride, int64_t src_row_stride,
                                        int64_t dst_strip_stride, int64_t dst_row_stride, int64_t dst_matrix_stride) {
    davsim::ascendc::data_copy_to_nz(DAVSIM_ENDS(L1, Global),
                                     {matrices, rows, columns, src_matrix_stride, src_row_stride, dst_strip_stride,
                                      dst_row_stride, dst_matrix_stride},
                                     sizeof(T));
}

DAVSIM_INLINE void asc_copy_l12l0b_sparse(__cb__ int8_t* dst, __cbuf__ const int8_t* src,
                                          __cbuf__ const int8_t* indices, int64_t first, int64_t repeat) {
    const uint64_t both = DAVSIM_ADDRESS(L1, indices).value << 32U | DAVSIM_ADDRESS(L1, src).value;
    load_cbuf_to_cb_sp(dst, (__cbuf__ void*)both, first, repeat);
}

DAVSIM_INLINE void asc_copy_l12bt(uint64_t dst, __cbuf__ const void* src, uint32_t bytes) {
    constexpr uint32_t entry_bytes = davsim::cube::table_entry_bytes(davsim::Memory::Bias);
    copy_cbuf_to_bt(dst, src, 0, 1, (bytes + entry_bytes - 1) / entry_bytes, 0, 0);
}
DAVSIM_INLINE void asc_copy_l12fb(__fbuf__ void* dst, __cbuf__ const void* src, uint32_t bytes) {
    constexpr uint32_t entry_bytes = davsim::cube::table_entry_bytes(davsim::Memory::FixBuffer);
    copy_cbuf_to_fbuf(dst, src, 1, (bytes + entry_bytes - 1) / entry_bytes, 0, 0);
}

// clang-format off
DAVSIM_SYNC_FORM(asc_copy_gm2l1_nd2nz) DAVSIM_SYNC_FORM(asc_copy_l12l0b_sparse)
DAVSIM_ALIAS(asc_copy_l12bt, copy_cbuf_to_bt) DAVSIM_SYNC_FORM(asc_copy_l12bt)
DAVSIM_ALIAS(asc_copy_l12fb, copy_cbuf_to_fbuf) DAVSIM_SYNC_FORM(asc_copy_l12fb)
DAVSIM_LOAD_FROM_GLOBAL(asc_copy_gm2l1, load_gm_to_cbuf, L1)
DAVSIM_LOAD_FROM_GLOBAL(asc_copy_gm2l0a, load_gm_to_ca, L0A) DAVSIM_LOAD_FROM_GLOBAL(asc_copy_gm2l0b, load_gm_to_cb, L0B)
DAVSIM_LOADS(asc_copy_l12l0a, ca, L0A) DAVSIM_LOADS(asc_copy_l12l0b, cb, L0B)
DAVSIM_FILL(asc_fill_l1, create_cbuf_matrix, L1)
DAVSIM_FILL(asc_fill_l0a, create_ca_matrix, L0A) DAVSIM_FILL(asc_fill_l0b, create_cb_matrix, L0B)
DAVSIM_ALIAS(asc_mmad, mad) DAVSIM_SYNC_FORM(asc_mmad) DAVSIM_ALIAS(asc_mmad_s4, mad_s4) DAVSIM_SYNC_FORM(asc_mmad_s4)
DAVSIM_ALIAS(asc_mmad_sparse, mad_sp) DAVSIM_SYNC_FORM(asc_mmad_sparse)
DAVSIM_DRAIN(asc_copy_l0c2gm, copy_matrix_cc_to_gm, Global) DAVSIM_DRAIN(asc_copy_l0c2l1, copy_matrix_cc_to_cbuf, L1)

DAVSIM_IMAGE(asc_set_l13d_fmatrix, FMATRIX_LEFT) DAVSIM_IMAGE(asc_set_l13d_fmatrix_b, FMATRIX_RIGHT)
DAVSIM_ALIAS(asc_set_l13d_padding, set_padding) DAVSIM_ALIAS(asc_set_l13d_size, set_l1_3d_size)
DAVSIM_ALIAS(asc_set_l0c_copy_params, AscendC::SetFixpipeNz2ndFlag) DAVSIM_ALIAS(asc_set_l0c_copy_prequant, set_quant_pre)

DAVSIM_INLINE void asc_set_l13d_rpt(const asc_load3d_v2_config& repeat) { set_l3d_rpt(repeat.config); }
// clang-format on

/// No ReLU of Atlas A2 reads a table.
DAVSIM_INLINE void asc_set_l0c2gm_config(uint64_t /*relu_pre*/, uint64_t quant_pre, bool clears_unit_flags) {
    davsim::ascendc::set_column_scales(DAVSIM_ADDRESS(FixBuffer, quant_pre), clears_unit_flags);
}

DAVSIM_INLINE void asc_enable_hf32() { AscendC::SetHF32Mode(true); }
DAVSIM_INLINE void asc_set_fp32_mode() { AscendC::SetHF32Mode(false); }
DAVSIM_INLINE void asc_enable_hf32_trans(uint32_t to_zero) { AscendC::SetHF32TransMode(to_zero != 0); }
DAVSIM_INLINE void asc_set_mmad_direction_m() { AscendC::SetMMLayoutTransform(false); }
DAVSIM_INLINE void asc_set_mmad_direction_n() { AscendC::SetMMLayoutTransform(true); }

#undef DAVSIM_LOAD_FROM_GLOBAL
#undef DAVSIM_LOADS
#undef DAVSIM_FILL
#undef DAVSIM_DRAIN
#undef DAVSIM_IMAGE
