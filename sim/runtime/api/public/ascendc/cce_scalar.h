// The compiler's own intrinsics of the scalar unit: its bit counts, its registers and its way past the data cache.
#pragma once

#include "ascendc/cross_core.h"
#include "ascendc/debug.h"
#include "ascendc/scalar_bits.h"
#include "ascendc/sync.h"
#include "ascendc/system.h"
#include "ascendc/vector_mask.h"
#include "davsim/intrinsics/atomic.h"

enum mem_dsb_t : uint8_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };
enum atomic_type_t : uint8_t { ATOMIC_NONE, ATOMIC_F32, ATOMIC_F16, ATOMIC_S16, ATOMIC_S32, ATOMIC_S8, ATOMIC_BF16 };
enum atomic_op_t : uint8_t { ATOMIC_SUM };

namespace davsim::ascendc {

/// The register that says what `st_atomic` does: an atomic_type_t, and from bit 3 an atomic_op_t.
DAVSIM_EXPORT void set_store_atomic_register(uint64_t config);
DAVSIM_EXPORT_AS(Query) uint64_t store_atomic_register();
DAVSIM_EXPORT_AS(Store) void store_atomically(Address address, DataType type, uint64_t bits);

/// Past the data cache, to global memory or to the address of the cross-core flags.
DAVSIM_EXPORT_AS(Store) void store_to_device(Address address, unsigned bytes, uint64_t bits);

/// The offset of a variable that a kernel declares in a local memory. The address of `name` tells it from others.
DAVSIM_EXPORT_AS(Query) uint64_t place_variable(Memory memory, const char* name, uint64_t bytes, uint64_t alignment);

// The rewriter puts these in place of the chip's assembly language.
template <typename T>
DAVSIM_INLINE void move_from_system_counter(T& destination) {
    destination = system_cycle();
}
/// A kernel's code has no address in the model.
template <typename T>
DAVSIM_INLINE void move_from_program_counter(T& destination) {
    destination = 0;
}

} // namespace davsim::ascendc

DAVSIM_INLINE int64_t bcnt0(uint64_t value) { return AscendC::GetBitCount<0>(value); }
DAVSIM_INLINE int64_t bcnt1(uint64_t value) { return AscendC::GetBitCount<1>(value); }
DAVSIM_INLINE int64_t sff0(uint64_t value) { return AscendC::GetSFFValue<0>(value); }
DAVSIM_INLINE int64_t sff1(uint64_t value) { return AscendC::GetSFFValue<1>(value); }
DAVSIM_INLINE int64_t clz(uint64_t value) { return AscendC::CountLeadingZero(value); }
DAVSIM_INLINE int64_t sflbits(int64_t value) { return AscendC::CountBitsCntSameAsSignBit(value); }

/// An offset into a local memory, as a number that may be cast to a pointer.
DAVSIM_INLINE uint64_t get_imm(uint64_t offset) { return offset; }
DAVSIM_INLINE int64_t get_coreid() { return davsim::physical_core(); }
DAVSIM_INLINE int64_t get_sys_cnt() { return AscendC::GetSystemCycle(); }
[[noreturn]] DAVSIM_INLINE void trap() { AscendC::Trap(); }
DAVSIM_INLINE void dsb(mem_dsb_t memory) { memory == DSB_UB ? davsim::barrier_for_ub() : davsim::barrier_all(); }

DAVSIM_INLINE void icache_preload(int64_t length) { AscendC::ICachePreLoad(length); }
DAVSIM_INLINE void preload(const void* /*code*/, int64_t length = 1) { AscendC::ICachePreLoad(length); }
DAVSIM_INLINE int64_t get_icache_prl_st() { return AscendC::GetICachePreloadStatus(); }
DAVSIM_INLINE void dc_preload(__gm__ const uint64_t* address, int64_t byteOffset) {
    davsim::load(davsim::gm(address) + byteOffset, 1);
}

#if DAVSIM_ARCH == 3510
/// A cross-core flag of mode 4, which joins a Cube core to one of its Vector cores.
DAVSIM_INLINE void set_intra_block(pipe_t pipe, uint64_t id) { davsim::ascendc::cross_core_set(4, pipe, id); }
DAVSIM_INLINE void wait_intra_block(pipe_t pipe, uint64_t id) { davsim::ascendc::cross_core_wait(id, pipe); }
#else
// Only the Ascend 950 has these. Libraries that serve several chips name them in functions that they do not call.
DAVSIM_INLINE void set_intra_block(pipe_t /*pipe*/, uint64_t /*id*/) {
    davsim::unsupported("set_intra_block", "use ffts_cross_core_sync");
}
DAVSIM_INLINE void wait_intra_block(pipe_t /*pipe*/, uint64_t /*id*/) {
    davsim::unsupported("wait_intra_block", "use wait_flag_dev");
}
#endif

template <typename T>
DAVSIM_INLINE T ld_dev(__gm__ const T* address, int16_t byteOffset) {
    return davsim::value_of_bits<T>(davsim::load(davsim::gm(address) + byteOffset, sizeof(T), true));
}
template <typename T>
DAVSIM_INLINE void st_dev(davsim::ascendc::ScalarOf<T> value, __gm__ T* address, int16_t byteOffset) {
    davsim::ascendc::store_to_device(davsim::gm(address) + byteOffset, sizeof(T), davsim::bits_of_value(value));
}

DAVSIM_INLINE void set_st_atomic_cfg(atomic_type_t type, atomic_op_t operation) {
    davsim::ascendc::set_store_atomic_register(type | operation << 3U);
}
DAVSIM_INLINE int64_t get_st_atomic_cfg() { return static_cast<int64_t>(davsim::ascendc::store_atomic_register()); }
template <typename T>
DAVSIM_INLINE void st_atomic(davsim::ascendc::ScalarOf<T> value, __gm__ T* address) {
    davsim::ascendc::store_atomically(davsim::gm(address), davsim::type_of<T>, davsim::bits_of_value(value));
}
