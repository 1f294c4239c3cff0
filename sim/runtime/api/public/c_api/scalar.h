// The C API of the scalar unit: synchronisation, bit counts and registers.
#pragma once

#include "davsim/builtins.h"

#define ASC_IS_AIV ASCEND_IS_AIV
#define ASC_IS_AIC ASCEND_IS_AIC

/// `name` takes whatever `raw` does. It may have other overloads too.
#define DAVSIM_ALIAS(name, raw)                                                                                        \
    template <typename... Arguments>                                                                                   \
    DAVSIM_INLINE auto name(Arguments... arguments) -> decltype(raw(arguments...)) {                                   \
        return raw(arguments...);                                                                                      \
    }
/// Defines `name_sync`, which calls `name` and then waits until every pipe is empty. It must come after all the
/// overloads of `name`.
#define DAVSIM_SYNC_FORM(name)                                                                                         \
    template <typename... Arguments>                                                                                   \
    DAVSIM_INLINE auto name##_sync(Arguments... arguments)->decltype(name(arguments...)) {                             \
        name(arguments...);                                                                                            \
        davsim::barrier_all();                                                                                         \
    }

constexpr uint64_t ASC_STORE_ATOMIC_DEFAULT_VALUE = 0;
union asc_store_atomic_config {
    uint64_t config = ASC_STORE_ATOMIC_DEFAULT_VALUE;
    __extension__ struct {
        uint64_t atomic_type : 3;
        uint64_t atomic_op : 2;
    };
};

DAVSIM_INLINE void asc_init() { AscendC::InitSocState(); }

DAVSIM_INLINE void asc_sync_notify(pipe_t from, pipe_t to, int id) { set_flag(from, to, id); }
DAVSIM_INLINE void asc_sync_wait(pipe_t from, pipe_t to, int id) { wait_flag(from, to, id); }
DAVSIM_INLINE void asc_sync_pipe(pipe_t pipe) { pipe_barrier(pipe); }
DAVSIM_INLINE void asc_sync() { pipe_barrier(PIPE_ALL); }
DAVSIM_INLINE void asc_sync_vec() { pipe_barrier(PIPE_ALL); }
DAVSIM_INLINE void asc_sync_mte2(int id) {
    set_flag(PIPE_MTE2, PIPE_S, id);
    wait_flag(PIPE_MTE2, PIPE_S, id);
}
DAVSIM_INLINE void asc_sync_mte3(int id) {
    set_flag(PIPE_MTE3, PIPE_S, id);
    wait_flag(PIPE_MTE3, PIPE_S, id);
}
/// Between the Cube core and the Vector cores of a block.
DAVSIM_INLINE void asc_sync_block_arrive(pipe_t pipe, int64_t id) { davsim::ascendc::cross_core_set(2, pipe, id); }
DAVSIM_INLINE void asc_sync_block_wait(pipe_t pipe, int64_t id) { davsim::ascendc::cross_core_wait(id, pipe); }

#define DAVSIM_ATOMIC(operation, raw_type, c_type)                                                                     \
    DAVSIM_INLINE void asc_set_atomic_##operation##_##c_type() {                                                       \
        set_atomic_##operation();                                                                                      \
        set_atomic_##raw_type();                                                                                       \
    }
#define DAVSIM_ATOMICS(Type, raw_type, c_type)                                                                         \
    DAVSIM_ATOMIC(add, raw_type, c_type) DAVSIM_ATOMIC(max, raw_type, c_type) DAVSIM_ATOMIC(min, raw_type, c_type)

// clang-format off
DAVSIM_ATOMIC_TYPE_ROWS(DAVSIM_ATOMICS) DAVSIM_ALIAS(asc_set_atomic_none, set_atomic_none)

DAVSIM_ALIAS(asc_clz, clz) DAVSIM_ALIAS(asc_ffs, sff1) DAVSIM_ALIAS(asc_ffz, sff0) DAVSIM_ALIAS(asc_popc, bcnt1)
DAVSIM_ALIAS(asc_zero_bits_cnt, bcnt0) DAVSIM_ALIAS(asc_sflbits, sflbits)
DAVSIM_ALIAS(asc_set_nthbit, sbitset1) DAVSIM_ALIAS(asc_clear_nthbit, sbitset0)

DAVSIM_ALIAS(asc_get_block_idx, get_block_idx) DAVSIM_ALIAS(asc_get_block_num, get_block_num)
DAVSIM_ALIAS(asc_get_sub_block_id, get_subblockid) DAVSIM_ALIAS(asc_get_sub_block_num, get_subblockdim)
DAVSIM_ALIAS(asc_get_core_id, get_coreid) DAVSIM_ALIAS(asc_get_system_cycle, get_sys_cnt)
DAVSIM_ALIAS(asc_get_ctrl, get_ctrl) DAVSIM_ALIAS(asc_set_ctrl, set_ctrl)
DAVSIM_ALIAS(asc_get_phy_buf_addr, get_imm) DAVSIM_ALIAS(asc_set_ffts_base_addr, set_ffts_base_addr)
DAVSIM_ALIAS(asc_get_ffts_base_addr, get_ffts_base_addr)

DAVSIM_ALIAS(asc_sync_data_barrier, dsb) DAVSIM_ALIAS(asc_datacache_preload, dc_preload)
DAVSIM_ALIAS(asc_icache_preload, preload) DAVSIM_ALIAS(asc_get_icache_preload_status, get_icache_prl_st)

DAVSIM_INLINE void asc_get_arch_ver(uint32_t& version) { AscendC::GetArchVersion(version); }
// clang-format on

DAVSIM_INLINE void asc_set_store_atomic_config_v1(uint16_t type, uint16_t operation) {
    set_st_atomic_cfg(static_cast<atomic_type_t>(type), static_cast<atomic_op_t>(operation));
}
DAVSIM_INLINE void asc_get_store_atomic_config(asc_store_atomic_config& config) { config.config = get_st_atomic_cfg(); }

#undef DAVSIM_ATOMIC
#undef DAVSIM_ATOMICS
