// What the Ascend 950 adds to the scalar unit: mutexes, flags for one core, and atomics.
#pragma once

#include "ascendc/ascend950/constants.h"
#include "ascendc/cross_core.h"
#include "ascendc/utilities.h"
#include "davsim/intrinsics/atomic.h"
#include "davsim/intrinsics/mutex.h"

namespace davsim::ascendc {

DAVSIM_EXPORT uint8_t take_mutex_id();
DAVSIM_EXPORT void give_back_mutex_id(uint8_t id);

template <AtomicUpdate update, typename T>
DAVSIM_INLINE T atomic_call(__gm__ T* address, T value, T expected = {}) {
    static_assert(sizeof(T) >= 4 && type_of<T> != DataType::None &&
                      (std::is_unsigned_v<T> || (update != AtomicUpdate::Swap && update != AtomicUpdate::SwapIfEqual)),
                  "Atomics take float and integers of 32 or 64 bits, and exchanges only unsigned ones");
    return value_of_bits<T>(
        update_atomically(gm(address), type_of<T>, update, bits_of_value(value), bits_of_value(expected)));
}

} // namespace davsim::ascendc

DAVSIM_INLINE void wait_flag_dev(pipe_t pipe, int64_t id) { davsim::ascendc::cross_core_wait(id, pipe); }

namespace AscendC {

using MutexID = uint8_t;

class Mutex {
public:
    template <pipe_t pipe>
    DAVSIM_INLINE static void Lock(MutexID id) {
        davsim::lock_mutex(davsim::ascendc::pipe_of(pipe), id);
    }
    template <pipe_t pipe>
    DAVSIM_INLINE static void Unlock(MutexID id) {
        davsim::unlock_mutex(davsim::ascendc::pipe_of(pipe), id);
    }
};

DAVSIM_INLINE MutexID AllocMutexID() { return davsim::ascendc::take_mutex_id(); }
DAVSIM_INLINE void ReleaseMutexID(MutexID id) { davsim::ascendc::give_back_mutex_id(id); }

// Each gives the value that was there.
#define DAVSIM_ATOMIC(Name, update)                                                                                    \
    template <typename T>                                                                                              \
    DAVSIM_INLINE T Name(__gm__ T* address, T value) {                                                                 \
        return davsim::ascendc::atomic_call<davsim::AtomicUpdate::update>(address, value);                             \
    }
// clang-format off
DAVSIM_ATOMIC(AtomicAdd, Add) DAVSIM_ATOMIC(AtomicMax, Max) DAVSIM_ATOMIC(AtomicMin, Min) DAVSIM_ATOMIC(AtomicExch, Swap)
#undef DAVSIM_ATOMIC

template <typename T>
DAVSIM_INLINE T AtomicCas(__gm__ T* address, T expected, T value) {
    return davsim::ascendc::atomic_call<davsim::AtomicUpdate::SwapIfEqual>(address, value, expected);
}
// clang-format on

DAVSIM_INLINE constexpr uint32_t GetUBSizeInBytes() { return TOTAL_UB_SIZE; }
DAVSIM_INLINE uint32_t GetRuntimeUBSize() { return davsim::memory_bytes(davsim::Memory::Ub); }

} // namespace AscendC
