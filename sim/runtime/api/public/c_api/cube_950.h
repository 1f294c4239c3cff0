// The C API of the Ascend 950's Cube, of the loads that feed it and of the FixPipe.
#pragma once

#include "ascendc/ascend950/cube.h"
#include "c_api/scalar.h"

enum QuantMode_post : uint8_t { NoConv };

constexpr uint64_t ASC_FILL_VALUE_DEFAULT_VALUE = 0;
union asc_fill_value_config {
    uint64_t config = ASC_FILL_VALUE_DEFAULT_VALUE;
    __extension__ struct {
        uint64_t repeat : 15, : 1, blk_num : 15, : 1, dst_gap : 15;
    };
};

namespace davsim::ascendc {

/// With a mode of 4 or more, the data do not stay in L2.
template <typename Mode>
DAVSIM_INLINE Address gm_by_mode(__gm__ const void* pointer, Mode l2_mode) {
    return gm(pointer, static_cast<uint8_t>(l2_mode) >= 4);
}

} // namespace davsim::ascendc

DAVSIM_INLINE void asc_set_gm2l1_nz_para(uint64_t config) { davsim::ascendc::set_nz_placement(config); }

#define DAVSIM_TO_NZ(name, by_columns)                                                                                 \
    template <typename T, typename Mode>                                                                               \
    DAVSIM_INLINE void name(__cbuf__ T* dst, __gm__ const T* src, uint64_t line_stride_bytes, Mode l2_mode,            \
                            uint16_t rows, uint32_t columns, uint64_t matrix_stride_bytes, bool small_c0) {            \
        davsim::ascendc::copy_placed_nz(                                                                               \
            DAVSIM_ADDRESS(L1, dst), davsim::ascendc::gm_by_mode(src, l2_mode),                                        \
            {rows, static_cast<uint32_t>(columns * sizeof(T)), line_stride_bytes, 0, 0, 0, matrix_stride_bytes},       \
            sizeof(T), by_columns, small_c0);                                                                          \
    }                                                                                                                  \
    DAVSIM_SYNC_FORM(name)
#define DAVSIM_BLOCK_LOAD(name, To, raw, transposes)                                                                   \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void name(DAVSIM_IN_##To T* dst, __cbuf__ const T* src, uint16_t m_start, uint16_t k_start,          \
                            uint8_t m_step, uint8_t k_step, int16_t src_stride, uint16_t dst_stride) {                 \
        raw(dst, src, m_start, k_start, m_step, k_step, src_stride, dst_stride, transposes);                           \
    }                                                                                                                  \
    DAVSIM_SYNC_FORM(name)
// The high half of the result's pointer is where the bias is in its table.
#define DAVSIM_PRODUCT(name, scaled)                                                                                   \
    template <typename C, typename A, typename B>                                                                      \
    DAVSIM_INLINE void name(__cc__ C* c, __ca__ const A* a, __cb__ const B* b, int64_t m, int64_t k, int64_t n,        \
                            uint8_t unit_flag, bool disable_gemv, bool from_bias, bool from_zero) {                    \
        davsim::ascendc::raw_mmad((uint64_t)c, DAVSIM_ADDRESS(L0A, a), DAVSIM_ADDRESS(L0B, b),                         \
                                  {davsim::type_of<C>, davsim::type_of<A>, davsim::type_of<B>},                        \
                                  {m, n, k, unit_flag, from_bias, from_zero}, false, {false, scaled, disable_gemv});   \
    }                                                                                                                  \
    DAVSIM_SYNC_FORM(name)

// clang-format off
DAVSIM_TO_NZ(asc_copy_gm2l1_nd2nz, false) DAVSIM_TO_NZ(asc_copy_gm2l1_dn2nz, true)
DAVSIM_BLOCK_LOAD(asc_copy_l12l0a, L0A, load_cbuf_to_ca, 0) DAVSIM_BLOCK_LOAD(asc_copy_l12l0a_transpose, L0A, load_cbuf_to_ca, 1)
DAVSIM_BLOCK_LOAD(asc_copy_l12l0b, L0B, load_cbuf_to_cb, 0) DAVSIM_BLOCK_LOAD(asc_copy_l12l0b_transpose, L0B, load_cbuf_to_cb, 1)
DAVSIM_ALIAS(asc_copy_l12l0a_mx, load_cbuf_to_ca_mx) DAVSIM_SYNC_FORM(asc_copy_l12l0a_mx)
DAVSIM_ALIAS(asc_copy_l12l0b_mx, load_cbuf_to_cb_mx) DAVSIM_SYNC_FORM(asc_copy_l12l0b_mx)
DAVSIM_PRODUCT(asc_mmad, false) DAVSIM_PRODUCT(asc_mmad_mx, true)
#undef DAVSIM_TO_NZ
#undef DAVSIM_BLOCK_LOAD
#undef DAVSIM_PRODUCT

template <typename T>
DAVSIM_INLINE void asc_copy_l12l0b_trans(__cb__ T* dst, __cbuf__ const T* src, uint16_t first, uint8_t repeat,
                                         uint16_t src_stride, uint16_t dst_gap, uint16_t dst_fractal_gap,
                                         uint16_t src_fractal_gap) {
    // clang-format on
    davsim::cube::load_data(
        DAVSIM_ENDS(L0B, L1),
        AscendC::LoadData2dTransposeParamsV2{first, repeat, src_stride, dst_gap, dst_fractal_gap, src_fractal_gap},
        davsim::ascendc::element_bits<T>);
}

/// The strides count blocks, from start to start.
DAVSIM_INLINE void asc_copy_gm2l1(__cbuf__ void* dst, __gm__ const void* src, uint32_t bursts, uint32_t blocks,
                                  uint8_t pad_mode, uint64_t src_stride, uint64_t dst_stride) {
    if (pad_mode != 0) {
        davsim::unsupported("asc_copy_gm2l1 with a pad_func_mode");
    }
    constexpr uint32_t unit = davsim::block_bytes;
    davsim::copy(DAVSIM_ENDS(L1, Global), {bursts, blocks * unit, dst_stride * unit, src_stride * unit});
}

DAVSIM_INLINE void asc_copy_l12ub(__ubuf__ void* dst, __cbuf__ const void* src, bool sub_block, int64_t bursts,
                                  int64_t blocks, int64_t src_gap, int64_t dst_gap) {
    davsim::ascendc::data_copy_to_vector_core(DAVSIM_ENDS(Ub, L1), {bursts, blocks, src_gap, dst_gap}, sub_block);
}

template <typename T>
DAVSIM_INLINE void asc_copy_l12bt(uint64_t dst, __cbuf__ const T* src, uint16_t widens, int64_t bursts, int64_t blocks,
                                  int64_t src_gap, int64_t dst_gap) {
    davsim::ascendc::data_copy_to_table(DAVSIM_ENDS(Bias, L1), {bursts, blocks, src_gap, dst_gap},
                                        widens != 0 ? davsim::type_of<T> : davsim::DataType::None);
}
DAVSIM_INLINE void asc_copy_l12bt(uint64_t dst, __cbuf__ const void* src, uint32_t bytes) {
    davsim::ascendc::data_copy_to_table(DAVSIM_ENDS(Bias, L1), {1, int64_t{bytes + 63} / 64 * 2, 0, 0});
}
DAVSIM_INLINE void asc_copy_l12fb(__fbuf__ void* dst, __cbuf__ const void* src, int64_t bursts, int64_t units,
                                  int64_t src_gap, int64_t dst_gap) {
    davsim::ascendc::data_copy_to_table(DAVSIM_ENDS(FixBuffer, L1), {bursts, units, src_gap, dst_gap});
}
DAVSIM_INLINE void asc_copy_l12fb(__fbuf__ void* dst, __cbuf__ const void* src, uint32_t bytes) {
    asc_copy_l12fb(dst, src, 1, (bytes + 63) / 64, 0, 0);
}

template <typename T, typename Value>
DAVSIM_INLINE void asc_fill_l1(__cbuf__ T* dst, Value value, const asc_fill_value_config& config) {
    davsim::ascendc::raw_fill<T>(DAVSIM_ADDRESS(L1, dst), config.config, value);
}

#define DAVSIM_DRAIN(name, To, to, dual, sub_block, ...)                                                               \
    template <typename T, typename U>                                                                                  \
    DAVSIM_INLINE void name(DAVSIM_IN_##To T* dst, __cc__ const U* src, uint16_t n_size, uint16_t m_size,              \
                            uint32_t dst_stride, uint16_t src_stride, __VA_ARGS__, uint8_t clip_relu,                  \
                            uint8_t unit_flag, uint64_t quant_pre, uint8_t relu_pre, bool split, bool nz2nd,           \
                            uint64_t quant_post, uint8_t relu_post, bool clip_post, uint8_t eltwise, bool antiquant,   \
                            bool pads, bool broadcasts, bool nz2dn) {                                                  \
        if (clip_relu != 0 || relu_pre > 1 || quant_post != 0 || relu_post != 0 || clip_post || eltwise != 0 ||        \
            antiquant || pads || broadcasts || nz2dn) {                                                                \
            davsim::unsupported(#name " with more than a scale, the plain ReLU and nz2nd_en");                         \
        }                                                                                                              \
        davsim::cube::ascendc_copy_out({to, DAVSIM_ADDRESS(L0C, src), davsim::type_of<T>, davsim::type_of<U>},         \
                                       {n_size, m_size, src_stride, dst_stride, static_cast<QuantMode_t>(quant_pre),   \
                                        0, relu_pre != 0, unit_flag, dual, sub_block, split},                          \
                                       nz2nd);                                                                         \
    }                                                                                                                  \
    DAVSIM_SYNC_FORM(name)
DAVSIM_DRAIN(asc_copy_l0c2gm, Global, davsim::ascendc::gm_by_mode(dst, l2_mode), 0, 0, uint8_t l2_mode)
DAVSIM_DRAIN(asc_copy_l0c2l1, L1, DAVSIM_ADDRESS(L1, dst), 0, 0, uint8_t /*l2_mode*/)
DAVSIM_DRAIN(asc_copy_l0c2ub, Ub, DAVSIM_ADDRESS(Ub, dst), dual, sub_block, uint8_t dual, bool sub_block)
#undef DAVSIM_DRAIN

DAVSIM_INLINE void asc_set_l0c2gm_nz2nd(uint64_t matrices, uint64_t src_stride, uint64_t dst_stride) {
    davsim::ascendc::set_drained_matrices(matrices, src_stride, dst_stride);
}
DAVSIM_INLINE void asc_set_l0c_copy_prequant(uint64_t word) { davsim::ascendc::set_uniform_scale(word); }
/// `quant_pre` counts entries of the FixPipe's buffer.
DAVSIM_INLINE void asc_set_l0c2gm_config(uint64_t /*relu_pre*/, uint64_t quant_pre, bool clears_unit_flags) {
    constexpr uint32_t entry_bytes = davsim::cube::table_entry_bytes(davsim::Memory::FixBuffer);
    davsim::ascendc::set_column_scales(DAVSIM_ADDRESS(FixBuffer, quant_pre * entry_bytes), clears_unit_flags);
}

// clang-format off
DAVSIM_SYNC_FORM(asc_copy_l12l0b_trans) DAVSIM_SYNC_FORM(asc_copy_gm2l1)
DAVSIM_SYNC_FORM(asc_copy_l12ub) DAVSIM_SYNC_FORM(asc_copy_l12bt) DAVSIM_SYNC_FORM(asc_copy_l12fb)
DAVSIM_SYNC_FORM(asc_fill_l1)
    // clang-format on
