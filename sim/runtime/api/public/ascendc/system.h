// Where a kernel is running, its workspace, and the scalar unit's data cache.
#pragma once

#include "ascendc/tensor.h"
#include "davsim/architecture.h"
#include "davsim/language.h"

namespace davsim::ascendc {

/// The Vector cores of this block if this is one of them, and otherwise 1.
DAVSIM_EXPORT_AS(Query) int64_t task_ratio();
DAVSIM_EXPORT_AS(Query) int64_t core_index();
/// For the kernel's own code, which takes its share of the work by these: the core's index, and its block's.
DAVSIM_EXPORT_AS(Query) int64_t read_core_index();
DAVSIM_EXPORT_AS(Query) int64_t read_block_index();
DAVSIM_EXPORT int64_t system_cycle();
/// Normal mask mode, a full mask, and atomics off.
DAVSIM_EXPORT void init_soc_state();

struct BlockIndex {
    DAVSIM_INLINE operator int64_t() const { return read_block_index(); }
};
struct BlockCount {
    DAVSIM_INLINE operator int64_t() const { return this_core().blocks; }
};

} // namespace davsim::ascendc

/// Objects and not macros, so that a kernel can use the names for variables of its own.
inline constexpr davsim::ascendc::BlockIndex block_idx;
inline constexpr davsim::ascendc::BlockCount block_num;

// A library may declare this for the host, with another result. Device code still calls this one.
#ifdef __clang__
__attribute__((enable_if(true, "")))
#else
template <typename = void>
#endif
DAVSIM_INLINE int64_t
get_block_idx() {
    return davsim::ascendc::read_block_index();
}
DAVSIM_INLINE int64_t get_block_num() { return davsim::this_core().blocks; }
DAVSIM_INLINE int64_t get_subblockid() { return davsim::this_core().sub_block; }
DAVSIM_INLINE int64_t get_subblockdim() { return davsim::ascendc::task_ratio(); }
DAVSIM_INLINE GM_ADDR GetSysWorkSpacePtr() { return davsim::ascendc::system_workspace(); }

namespace AscendC {

/// The Vector cores of a 1:2 launch count to twice GetBlockNum().
DAVSIM_INLINE int64_t GetBlockIdx() { return davsim::ascendc::read_core_index(); }
DAVSIM_INLINE int64_t GetBlockNum() { return ::get_block_num(); }
DAVSIM_INLINE int64_t GetSubBlockIdx() { return ::get_subblockid(); }
DAVSIM_INLINE int64_t GetSubBlockNum() { return ::get_subblockdim(); }
DAVSIM_INLINE int64_t GetTaskRatio() { return ::get_subblockdim(); }
DAVSIM_INLINE int64_t GetTaskRation() { return ::get_subblockdim(); }
DAVSIM_INLINE int64_t GetSystemCycle() { return davsim::ascendc::system_cycle(); }
DAVSIM_INLINE void GetArchVersion(uint32_t& coreVersion) { coreVersion = davsim::chip_architecture_number(); }
DAVSIM_INLINE void InitSocState() { davsim::ascendc::init_soc_state(); }

using ::GetSysWorkSpacePtr;
DAVSIM_INLINE void SetSysWorkspace(GM_ADDR workspace) { davsim::ascendc::set_system_workspace((uint8_t*)workspace); }
DAVSIM_INLINE void SetSysWorkSpace(GM_ADDR workspace) { SetSysWorkspace(workspace); }
DAVSIM_INLINE void SetSysWorkspaceForce(GM_ADDR workspace) { SetSysWorkspace(workspace); }
DAVSIM_INLINE GM_ADDR GetUserWorkspace(GM_ADDR workspace) {
    GM_ADDR const system = GetSysWorkSpacePtr();
    return (system != nullptr ? system : workspace) + davsim::ascendc::system_workspace_bytes;
}

enum class CacheLine : uint8_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint8_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

template <typename T, CacheLine extent, DcciDst destination = DcciDst::CACHELINE_OUT>
DAVSIM_INLINE void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor) {
    davsim::flush_data_cache(tensor.davsim_address(), extent == CacheLine::ENTIRE_DATA_CACHE);
}

template <typename T>
DAVSIM_INLINE void DataCachePreload(const GlobalTensor<uint64_t>& tensor, T byteOffset) {
    davsim::load(tensor.davsim_address() + byteOffset, 1);
}

/// The model has no instruction cache: a kernel's code is always there, so there is nothing to load or wait for.
DAVSIM_INLINE void ICachePreLoad(int64_t /*preFetchLen*/) {}
DAVSIM_INLINE int64_t GetICachePreloadStatus() { return 0; }

template <typename T>
DAVSIM_INLINE T ReadGmByPassDCache(__gm__ const T* address) {
    return davsim::value_of_bits<T>(davsim::load(davsim::gm(address), sizeof(T), true));
}

template <typename T>
DAVSIM_INLINE void WriteGmByPassDCache(__gm__ T* address, typename GlobalTensor<T>::PrimType value) {
    davsim::store(davsim::gm(address), sizeof(T), davsim::bits_of_value(value), true);
}

} // namespace AscendC

enum cache_line_t : uint8_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t : uint8_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

DAVSIM_INLINE void dcci(__gm__ const volatile void* address, uint64_t extent,
                        uint64_t /*destination*/ = CACHELINE_OUT) {
    davsim::flush_data_cache(davsim::gm(address), extent == ENTIRE_DATA_CACHE);
}
