// What hands out local memory and event ids: TPipe, TBufPool and LocalMemAllocator. Each is a bump allocator: a buffer
// starts where the last one ended, and none is freed alone.
#pragma once

#include <tuple>

#include "ascendc/queue.h"

namespace AscendC {
class TPipe;
struct DataCopyParams;
} // namespace AscendC

namespace davsim::ascendc {

/// Local memory that is handed out from the bottom up: all of it for a TPipe, one piece for a TBufPool.
struct Arena {
    uint32_t used_bytes[memory_count] = {};
    uint32_t buffers = 0;
    bool is_pool = false;
    uint8_t pool_buffers = 0; ///< The most that a pool keeps track of
    LocalView pool;
};

DAVSIM_EXPORT void open_pipe(AscendC::TPipe* pipe, Arena& arena);
DAVSIM_EXPORT void close_pipe(const AscendC::TPipe* pipe, Arena& arena, bool drain);
DAVSIM_EXPORT void reset_arena(Arena& arena);
DAVSIM_EXPORT AscendC::TPipe* current_pipe();

/// Gives a queue its buffers. `owner` is the TQue object. With `is_shared`, a queue in TSCM is at the same place for
/// both Vector cores.
DAVSIM_EXPORT QueueNumber init_queue(Arena& arena, const void* owner, Route route, int32_t depth, int64_t buffers,
                                     uint32_t bytes, bool is_shared = false);
DAVSIM_EXPORT void add_queue_buffer(QueueNumber queue, Route route, int32_t depth, uint32_t bytes);
struct BufferPlace {
    uint32_t offset_bytes;
    uint32_t bytes;
};
/// A queue whose buffers the kernel places itself.
DAVSIM_EXPORT QueueNumber place_queue(Arena& arena, const void* owner, Route route, int32_t depth,
                                      const BufferPlace* buffers, uint32_t count);
DAVSIM_EXPORT LocalView init_buffer(Arena& arena, AscendC::TPosition position, uint32_t bytes);
/// The pool lies over `shared` if there is one, and takes new memory if not.
DAVSIM_EXPORT void init_pool(Arena& parent, Arena& pool, AscendC::TPosition position, uint32_t bytes,
                             const Arena* shared);
/// Part of a TBuf.
DAVSIM_EXPORT LocalView part_of(LocalView buffer, uint32_t offset_bytes, uint32_t bytes);
/// Everything above the core's buffers: scratch for a library function.
DAVSIM_EXPORT LocalView spare_view(AscendC::TPosition position);

// The vendor's SPM buffer: room in global memory to which a kernel spills tensors from UB.
DAVSIM_EXPORT void init_spill(Address workspace, int32_t bytes);
DAVSIM_EXPORT void spill(Address local, const AscendC::DataCopyParams& params, int32_t offset_bytes, bool is_write);
DAVSIM_EXPORT void spill(Address local, uint32_t bytes, int32_t offset_bytes, bool is_write);

/// The lowest id that nothing holds.
DAVSIM_EXPORT int fetch_event_id(AscendC::HardEvent event);
DAVSIM_EXPORT int alloc_event_id(AscendC::HardEvent event);
DAVSIM_EXPORT void release_event_id(AscendC::HardEvent event, int id);

} // namespace davsim::ascendc

namespace AscendC {

/// Scratch memory, with no synchronisation.
template <TPosition position = TPosition::VECCALC>
class TBuf {
public:
    template <typename T>
    DAVSIM_INLINE LocalTensor<T> Get() const {
        return LocalTensor<T>(davsim_view);
    }
    template <typename T>
    DAVSIM_INLINE LocalTensor<T> Get(uint32_t elements) const {
        return GetWithOffset<T>(elements, 0);
    }
    template <typename T>
    DAVSIM_INLINE LocalTensor<T> GetWithOffset(uint32_t elements, uint32_t byteOffset) const {
        return LocalTensor<T>(
            davsim::ascendc::part_of(davsim_view, byteOffset, davsim::ascendc::bytes_in<T>(elements)));
    }
    template <typename T>
    DAVSIM_INLINE LocalTensor<T> AllocTensor() const {
        return Get<T>();
    }
    DAVSIM_INLINE TBuffAddr GetBufferAddr(TBufHandle /*itsOnlyBuffer*/) const { return Get<uint8_t>().address_; }
    /// A TBuf keeps its memory until its TPipe ends.
    template <typename T>
    DAVSIM_INLINE void FreeTensor(const LocalTensor<T>&) const {}

    DAVSIM_INLINE void InitStartBufHandle(TBufHandle /*first*/, uint8_t /*buffers*/, uint32_t /*bytes*/) {}
    template <typename Pool>
    DAVSIM_INLINE void InitBufHandle(Pool* pool, uint32_t /*index*/, TBufHandle /*handle*/, uint32_t address,
                                     uint32_t bytes) {
        davsim_view = pool->davsim_pool.place(address, bytes);
    }

    davsim::ascendc::LocalView davsim_view;
};

template <TPosition position, uint32_t bufIDSize = 4>
class TBufPool;

/// What TPipe and TBufPool share.
class DavsimAllocator {
public:
    template <TPosition source, TPosition destination, int32_t depth, auto mask>
    DAVSIM_INLINE bool InitBuffer(TQueBind<source, destination, depth, mask>& queue, int64_t buffers, uint32_t bytes) {
        bool is_shared = false;
        if constexpr (destination == TPosition::TSCM) {
            is_shared = davsim::ascendc::is_block_group(mask);
        }
        queue.davsim_number =
            davsim::ascendc::init_queue(arena_, &queue, {source, destination}, depth, buffers, bytes, is_shared);
        return true;
    }
    template <TPosition position>
    DAVSIM_INLINE bool InitBuffer(TBuf<position>& buffer, uint32_t bytes) {
        buffer.davsim_view = davsim::ascendc::init_buffer(arena_, position, bytes);
        return true;
    }
    template <TPosition position, uint32_t ids>
    DAVSIM_INLINE bool InitBufPool(TBufPool<position, ids>& pool, uint32_t bytes) {
        davsim::ascendc::init_pool(arena_, pool.arena_, position, bytes, nullptr);
        return true;
    }
    template <TPosition position, uint32_t ids>
    DAVSIM_INLINE bool InitBufPool(TBufPool<position, ids>& pool, uint32_t bytes, const DavsimAllocator& shared) {
        davsim::ascendc::init_pool(arena_, pool.arena_, position, bytes, &shared.arena_);
        return true;
    }
    /// A pool made with EXTERN_IMPL_BUFPOOL.
    template <typename Pool, typename... Shared, typename = decltype(Pool::davsim_pool)>
    DAVSIM_INLINE bool InitBufPool(Pool& pool, uint32_t bytes, const Shared&... shared) {
        InitBufPool(pool.davsim_pool, bytes, shared.davsim_pool...);
        pool.Init();
        return true;
    }

    DAVSIM_INLINE void Reset() { davsim::ascendc::reset_arena(arena_); }

protected:
    davsim::ascendc::Arena arena_;
};

template <TPosition position, uint32_t bufIDSize>
class TBufPool : public DavsimAllocator {
public:
    DAVSIM_INLINE TBufPool() {
        arena_.is_pool = true;
        arena_.pool_buffers = bufIDSize;
    }
};

class TPipe : public DavsimAllocator {
public:
    DAVSIM_INLINE TPipe() { Init(); }
    DAVSIM_INLINE ~TPipe() { Destroy(); }

    DAVSIM_INLINE void Init() { davsim::ascendc::open_pipe(this, arena_); }
    DAVSIM_INLINE void Destroy() { davsim::ascendc::close_pipe(this, arena_, true); }
    DAVSIM_INLINE void DestroyWithoutPipeAll() { davsim::ascendc::close_pipe(this, arena_, false); }

    using DavsimAllocator::InitBuffer;
    /// Each tuple is a buffer's address and length, in bytes.
    template <TPosition source, TPosition destination, int32_t depth, auto mask, typename... Starts,
              typename... Lengths>
    DAVSIM_INLINE bool InitBuffer(TQueBind<source, destination, depth, mask>& queue,
                                  const std::tuple<Starts, Lengths>&... buffers) {
        const davsim::ascendc::BufferPlace places[] = {
            {static_cast<uint32_t>(std::get<0>(buffers)), static_cast<uint32_t>(std::get<1>(buffers))}...};
        queue.davsim_number =
            davsim::ascendc::place_queue(arena_, &queue, {source, destination}, depth, places, sizeof...(buffers));
        return true;
    }

    template <typename T>
    DAVSIM_INLINE void InitSpmBuffer(const GlobalTensor<T>& workspace, int32_t bytes) {
        davsim::ascendc::init_spill(workspace.davsim_address(), bytes);
    }
    DAVSIM_INLINE void InitSpmBuffer(int32_t /*bytes*/) {
        davsim::unsupported("An SPM buffer in L1", "Atlas A2 has no path between UB and L1: give it a workspace");
    }
#define DAVSIM_SPILL(Name, is_write)                                                                                   \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void Name(const LocalTensor<T>& tensor, const DataCopyParams& params, int32_t byteOffset = 0) {      \
        davsim::ascendc::spill(tensor.davsim_address(), params, byteOffset, is_write);                                 \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void Name(const LocalTensor<T>& tensor, int32_t elements, int32_t byteOffset = 0) {                  \
        davsim::ascendc::spill(tensor.davsim_address(), davsim::ascendc::bytes_in<T>(elements), byteOffset, is_write); \
    }
    DAVSIM_SPILL(WriteSpmBuffer, true)
    DAVSIM_SPILL(ReadSpmBuffer, false)
#undef DAVSIM_SPILL

    DAVSIM_INLINE TEventID FetchEventID(HardEvent event) { return davsim::ascendc::fetch_event_id(event); }
    template <HardEvent event>
    DAVSIM_INLINE TEventID FetchEventID() {
        return FetchEventID(event);
    }
    template <HardEvent event>
    DAVSIM_INLINE TEventID AllocEventID() {
        return davsim::ascendc::alloc_event_id(event);
    }
    template <HardEvent event>
    DAVSIM_INLINE void ReleaseEventID(TEventID id) {
        davsim::ascendc::release_event_id(event, id);
    }
};

template <typename T, TPosition position>
DAVSIM_INLINE bool PopStackBuffer(LocalTensor<T>& tensor) {
    tensor = LocalTensor<T>(davsim::ascendc::spare_view(position));
    return tensor.GetLength() != 0;
}

template <Hardware hardware = Hardware::UB>
class LocalMemAllocator {
public:
    template <TPosition position, typename T>
    DAVSIM_INLINE LocalTensor<T> Alloc(uint32_t elements) {
        static_assert(davsim::ascendc::memory_of(position) == davsim::ascendc::memory_of(default_position),
                      "The position is not in this allocator's memory");
        const LocalTensor<T> tensor(position, next_, elements);
        next_ += (tensor.GetLength() + davsim::block_bytes - 1) / davsim::block_bytes * davsim::block_bytes;
        return tensor;
    }
    template <typename T>
    DAVSIM_INLINE LocalTensor<T> Alloc(uint32_t elements) {
        return Alloc<default_position, T>(elements);
    }
    template <TPosition position, typename T, uint32_t elements>
    DAVSIM_INLINE LocalTensor<T> Alloc() {
        return Alloc<position, T>(elements);
    }
    template <typename T, uint32_t elements>
    DAVSIM_INLINE LocalTensor<T> Alloc() {
        return Alloc<default_position, T>(elements);
    }
    template <typename Trait>
    DAVSIM_INLINE LocalTensor<Trait> Alloc() {
        return Alloc<Trait::tPos, Trait>(Trait::davsim_elements());
    }
    DAVSIM_INLINE uint32_t GetCurAddr() const { return next_; }

private:
    static constexpr TPosition default_position = davsim::ascendc::position_in(hardware);
    uint32_t next_ = 0;
};

} // namespace AscendC

/// Global, as kernels also call it without `using namespace AscendC`.
DAVSIM_INLINE AscendC::TPipe* GetTPipePtr() { return davsim::ascendc::current_pipe(); }

namespace AscendC {
using ::GetTPipePtr;
}
