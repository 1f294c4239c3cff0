// TQue and TQueBind: buffers that pass from a producer pipe to a consumer pipe and back, by flags. EnQue sets a flag
// that DeQue waits for, and FreeTensor sets one that a later AllocTensor of that buffer waits for. The running core
// keeps each queue's state (sim/runtime/api/queue.cpp), and the object here holds only its number.
#pragma once

#include "ascendc/sync.h"
#include "ascendc/tensor.h"

namespace davsim::ascendc {

/// Where a queue's data comes from and where it goes, which decides its two pipes.
struct Route {
    AscendC::TPosition source;
    AscendC::TPosition destination;
};

DAVSIM_INLINE constexpr Route route_of(AscendC::TPosition position) {
    using P = AscendC::TPosition;
    switch (position) {
    case P::VECOUT:
    case P::CO2: return {position, P::GM};
    case P::VECCALC: return {position, position};
    case P::A2: return {P::A1, position};
    case P::B2: return {P::B1, position};
    case P::C2:
    case P::C2PIPE2GM: return {P::C1, position};
    case P::CO1: return {position, P::CO2};
    default: return {P::GM, position};
    }
}

/// A core's queues count from 1. 0 is a queue that has no buffers yet.
using QueueNumber = uint16_t;

struct QueueStatus {
    int32_t enqueued;
    bool has_room;
    bool has_free_buffer;
};

DAVSIM_EXPORT LocalView alloc_tensor(QueueNumber queue);
DAVSIM_EXPORT void free_tensor(QueueNumber queue, LocalView tensor);
DAVSIM_EXPORT bool enqueue(QueueNumber queue, LocalView tensor);
DAVSIM_EXPORT bool enqueue(QueueNumber queue, LocalView tensor, Route route);
/// The oldest tensor, or the one in `buffer` if that is enqueued.
DAVSIM_EXPORT LocalView dequeue(QueueNumber queue, uint16_t buffer = 0);
DAVSIM_EXPORT void free_all_events(QueueNumber queue);
DAVSIM_EXPORT QueueStatus queue_status(QueueNumber queue);

} // namespace davsim::ascendc

namespace AscendC {

using TBufHandle = uint8_t*;

/// Hints for the vendor's compiler. Only `scmBlockGroup` changes what a queue does.
struct TQueConfig {
    bool nd2nz = false;
    bool nz2nd = false;
    bool scmBlockGroup = false;
    uint32_t bufferLen = 0;
    uint32_t bufferNumber = 0;
    uint32_t consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false;
    bool enableLoopQueue = false;
};

/// `depth` bounds the tensors that are enqueued and not yet dequeued; it is not the number of buffers.
template <TPosition source, TPosition destination, int32_t depth, auto mask = 0>
class TQueBind {
public:
    template <typename T>
    DAVSIM_INLINE LocalTensor<T> AllocTensor() {
        return LocalTensor<T>(davsim::ascendc::alloc_tensor(davsim_number));
    }
    template <typename T>
    DAVSIM_INLINE void AllocTensor(LocalTensor<T>& tensor) {
        tensor = AllocTensor<T>();
    }
    template <typename T>
    DAVSIM_INLINE void FreeTensor(const LocalTensor<T>& tensor) {
        davsim::ascendc::free_tensor(davsim_number, tensor.davsim_view());
    }

    template <typename T>
    DAVSIM_INLINE bool EnQue(const LocalTensor<T>& tensor) {
        return davsim::ascendc::enqueue(davsim_number, tensor.davsim_view());
    }
    template <TPosition from, TPosition to, typename T>
    DAVSIM_INLINE bool EnQue(const LocalTensor<T>& tensor) {
        return davsim::ascendc::enqueue(davsim_number, tensor.davsim_view(), {from, to});
    }

    template <typename T>
    DAVSIM_INLINE LocalTensor<T> DeQue() {
        return LocalTensor<T>(davsim::ascendc::dequeue(davsim_number));
    }
    /// For a kernel that still holds the tensor that it enqueued.
    DAVSIM_INLINE void DeQue() { davsim::ascendc::dequeue(davsim_number); }
    template <TPosition from, TPosition to, typename T>
    DAVSIM_INLINE LocalTensor<T> DeQue() {
        return DeQue<T>();
    }
    template <typename T>
    DAVSIM_INLINE void DeQue(LocalTensor<T>& tensor) {
        tensor = LocalTensor<T>(davsim::ascendc::dequeue(davsim_number, tensor.davsim_view().buffer));
    }

    DAVSIM_INLINE void FreeAllEvent() { davsim::ascendc::free_all_events(davsim_number); }
    DAVSIM_INLINE int32_t GetTensorCountInQue() const { return davsim::ascendc::queue_status(davsim_number).enqueued; }
    DAVSIM_INLINE bool HasTensorInQue() const { return GetTensorCountInQue() != 0; }
    DAVSIM_INLINE bool VacantInQue() const { return davsim::ascendc::queue_status(davsim_number).has_room; }
    DAVSIM_INLINE bool HasIdleBuffer() const { return davsim::ascendc::queue_status(davsim_number).has_free_buffer; }

    /// For a pool made with EXTERN_IMPL_BUFPOOL, which then places each buffer itself.
    DAVSIM_INLINE void InitStartBufHandle(TBufHandle /*first*/, uint8_t /*buffers*/, uint32_t /*bytes*/) {}
    template <typename Pool>
    DAVSIM_INLINE void InitBufHandle(Pool* pool, uint32_t index, TBufHandle /*handle*/, uint32_t address,
                                     uint32_t bytes) {
        davsim_number =
            pool->davsim_pool.place_in_queue(this, davsim_number, {source, destination}, depth, index, address, bytes);
    }

    davsim::ascendc::QueueNumber davsim_number = 0;
};

template <TPosition position, int32_t depth, auto mask = 0>
class TQue : public TQueBind<davsim::ascendc::route_of(position).source,
                             davsim::ascendc::route_of(position).destination, depth, mask> {};

/// A Vector core's queue in L1, for the operands of a Matmul.
template <TPosition source, int32_t depth, auto mask = 0>
using TSCM = TQueBind<source, TPosition::TSCM, depth, mask>;

} // namespace AscendC

namespace davsim::ascendc {

/// A queue's last template argument is a set of bits, or points to a TQueConfig.
constexpr bool is_block_group(int mask) { return (mask & 4) != 0; }
constexpr bool is_block_group(const AscendC::TQueConfig* config) { return config->scmBlockGroup; }

} // namespace davsim::ascendc
