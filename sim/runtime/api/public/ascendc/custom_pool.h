// EXTERN_IMPL_BUFPOOL: a TBufPool whose InitBuffer the kernel writes itself, to choose each buffer's address.
#pragma once

#include "ascendc/pipe.h"
#include "davsim/language.h"

namespace davsim::ascendc {

template <AscendC::TPosition position, uint32_t buffer_ids>
class CustomPool : public AscendC::TBufPool<position, buffer_ids> {
public:
    DAVSIM_INLINE void rewind() {
        next_address = this->arena_.pool.offset_bytes;
        buffers = 0;
    }

    DAVSIM_INLINE LocalView place(uint32_t address, uint32_t bytes) {
        seek(address);
        return init_buffer(this->arena_, position, bytes);
    }

    /// Buffer 0 makes the queue.
    DAVSIM_INLINE QueueNumber place_in_queue(const void* owner, QueueNumber queue, Route route, int32_t depth,
                                             uint32_t index, uint32_t address, uint32_t bytes) {
        seek(address);
        if (index == 0) {
            return init_queue(this->arena_, owner, route, depth, 1, bytes);
        }
        add_queue_buffer(queue, route, depth, bytes);
        return queue;
    }

    uint32_t next_address = 0;
    uint8_t buffers = 0;
    uint8_t handles[buffer_ids] = {};

private:
    DAVSIM_INLINE void seek(uint32_t address) {
        this->arena_.used_bytes[static_cast<unsigned>(memory_of(position))] = address - this->arena_.pool.offset_bytes;
    }
};

} // namespace davsim::ascendc

#define EXTERN_IMPL_BUFPOOL(Pool, position, buffer_ids)                                                                \
public:                                                                                                                \
    __aicore__ DAVSIM_INLINE void Init() { davsim_pool.rewind(); }                                                     \
    __aicore__ DAVSIM_INLINE void Reset() {                                                                            \
        davsim_pool.Reset();                                                                                           \
        davsim_pool.rewind();                                                                                          \
    }                                                                                                                  \
    __aicore__ DAVSIM_INLINE ::AscendC::TBufHandle GetBufHandle(uint8_t index) { return davsim_pool.handles + index; } \
    __aicore__ DAVSIM_INLINE uint32_t GetCurAddr() const { return davsim_pool.next_address; }                          \
    __aicore__ DAVSIM_INLINE void SetCurAddr(uint32_t address) { davsim_pool.next_address = address; }                 \
    __aicore__ DAVSIM_INLINE uint8_t GetCurBufSize() const { return davsim_pool.buffers; }                             \
    __aicore__ DAVSIM_INLINE void SetCurBufSize(uint8_t buffers) { davsim_pool.buffers = buffers; }                    \
    static constexpr ::AscendC::TPosition poolPos = position;                                                          \
    ::davsim::ascendc::CustomPool<position, buffer_ids> davsim_pool
