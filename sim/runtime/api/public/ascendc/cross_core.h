// Flags and barriers between cores.
#pragma once

#include "ascendc/sync.h"
#include "ascendc/tensor.h"

namespace davsim::ascendc {

DAVSIM_EXPORT void cross_core_set(unsigned mode, pipe_t pipe, int id);
DAVSIM_EXPORT void cross_core_wait(int id, pipe_t pipe = PIPE_S);
DAVSIM_EXPORT void sync_all(bool vector_cores_only);
DAVSIM_EXPORT_AS(Query) void set_sync_address(uint64_t address);
DAVSIM_EXPORT_AS(Query) uint64_t sync_address();

// On the chip these keep their flags in the caller's workspace, and poll it through `scratch`, a block of UB. Here they
// are explicit dependencies, and never write the workspace. On a Cube core they do nothing.
DAVSIM_EXPORT void sync_all_by_polling(Address workspace, Address scratch, int32_t cores);
DAVSIM_EXPORT void set_block_flag(Address workspace, int32_t block, int32_t event);
DAVSIM_EXPORT void wait_block_flag(Address workspace, Address scratch, int32_t block, int32_t event);
DAVSIM_EXPORT void start_block_order(Address workspace);
DAVSIM_EXPORT void wait_for_previous_block(Address workspace, Address scratch);
DAVSIM_EXPORT void notify_next_block(Address workspace);
DAVSIM_EXPORT void arrive_in_group(Address workspace, uint32_t arrivers);
DAVSIM_EXPORT void wait_for_group(Address workspace, uint32_t arrivers);

} // namespace davsim::ascendc

/// Bits 4 and 5 of `config` are the mode, and bits 8 to 11 the flag.
DAVSIM_INLINE void ffts_cross_core_sync(pipe_t pipe, uint64_t config) {
    davsim::ascendc::cross_core_set(config >> 4 & 0x3, pipe, config >> 8 & 0xf);
}
DAVSIM_INLINE void wait_flag_dev(int64_t id) { davsim::ascendc::cross_core_wait(id); }
/// Flags work without this address. `st_dev` of a flag's `config` to it sets that flag.
DAVSIM_INLINE void set_ffts_base_addr(uint64_t address) { davsim::ascendc::set_sync_address(address); }
DAVSIM_INLINE int64_t get_ffts_base_addr() { return static_cast<int64_t>(davsim::ascendc::sync_address()); }

namespace AscendC {

DAVSIM_INLINE void SetSyncBaseAddr(uint64_t address) { set_ffts_base_addr(address); }

template <uint8_t modeId, pipe_t pipe>
DAVSIM_INLINE void CrossCoreSetFlag(uint16_t flagId) {
    davsim::ascendc::cross_core_set(modeId, pipe, flagId);
}

/// On A2 it stalls the scalar unit, whatever pipe is named. On the Ascend 950 it stalls that pipe.
template <uint8_t modeId = 0, pipe_t pipe = PIPE_S>
DAVSIM_INLINE void CrossCoreWaitFlag(uint16_t flagId) {
    davsim::ascendc::cross_core_wait(flagId, pipe);
}

template <pipe_t pipe>
DAVSIM_INLINE void NotifyEvent(uint16_t flagId) {
    CrossCoreSetFlag<2, pipe>(flagId);
}
DAVSIM_INLINE void WaitEvent(uint16_t flagId) { CrossCoreWaitFlag(flagId); }

DAVSIM_INLINE constexpr uint16_t GetffstMsg(uint16_t mode, uint16_t flagId) {
    return 1 | (mode & 0x3) << 4 | (flagId & 0xf) << 8;
}

template <bool isAIVOnly = true>
DAVSIM_INLINE void SyncAll() {
    davsim::ascendc::sync_all(isAIVOnly);
}

template <bool isAIVOnly = true>
DAVSIM_INLINE void SyncAll(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace,
                           int32_t usedCores = 0) {
    davsim::ascendc::sync_all_by_polling(gmWorkspace.davsim_address(), ubWorkspace.davsim_address(), usedCores);
}

template <bool isAIVOnly = true>
DAVSIM_INLINE void IBSet(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& /*ubWorkspace*/,
                         int32_t blockIdx, int32_t eventID) {
    davsim::ascendc::set_block_flag(gmWorkspace.davsim_address(), blockIdx, eventID);
}

template <bool isAIVOnly = true>
DAVSIM_INLINE void IBWait(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace,
                          int32_t blockIdx, int32_t eventID) {
    davsim::ascendc::wait_block_flag(gmWorkspace.davsim_address(), ubWorkspace.davsim_address(), blockIdx, eventID);
}

DAVSIM_INLINE void InitDetermineComputeWorkspace(const GlobalTensor<int32_t>& gmWorkspace,
                                                 const LocalTensor<int32_t>& /*ubWorkspace*/) {
    davsim::ascendc::start_block_order(gmWorkspace.davsim_address());
}
DAVSIM_INLINE void WaitPreBlock(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace) {
    davsim::ascendc::wait_for_previous_block(gmWorkspace.davsim_address(), ubWorkspace.davsim_address());
}
DAVSIM_INLINE void NotifyNextBlock(const GlobalTensor<int32_t>& gmWorkspace,
                                   const LocalTensor<int32_t>& /*ubWorkspace*/) {
    davsim::ascendc::notify_next_block(gmWorkspace.davsim_address());
}

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE };

template <PipeMode pipeMode>
class GroupBarrier {
public:
    DAVSIM_INLINE GroupBarrier(GM_ADDR groupWorkspace, uint32_t arriveSize, uint32_t waitSize)
        : workspace_(groupWorkspace), arrivers_(arriveSize), waiters_(waitSize) {}

    DAVSIM_INLINE void Arrive(uint32_t /*arriveIndex*/) {
        davsim::ascendc::arrive_in_group(davsim::gm(workspace_), arrivers_);
    }
    DAVSIM_INLINE void Wait(uint32_t /*waitIndex*/) {
        davsim::ascendc::wait_for_group(davsim::gm(workspace_), arrivers_);
    }
    DAVSIM_INLINE uint64_t GetWorkspaceLen() const {
        constexpr uint64_t line_bytes = 512;
        return (arrivers_ > waiters_ ? arrivers_ : waiters_) * line_bytes;
    }

private:
    GM_ADDR workspace_;
    uint32_t arrivers_;
    uint32_t waiters_;
};

// The manual says that on A2 these two compile and have no effect.
template <pipe_t AIV_PIPE = PIPE_MTE3, pipe_t AIC_PIPE = PIPE_FIX, bool FORCE = false>
DAVSIM_INLINE void SetNextTaskStart() {}
template <bool FORCE = false>
DAVSIM_INLINE void WaitPreTaskEnd() {}

} // namespace AscendC
