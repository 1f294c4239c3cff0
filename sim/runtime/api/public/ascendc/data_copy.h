// DataCopy and DataCopyPad. Every "stride" here is a gap, from the end of one burst to the start of the next.
#pragma once

#include "ascendc/accepted_types.h"
#include "davsim/intrinsics/copy.h"

namespace davsim::ascendc {

/// As `narrow`, but a gap is not checked where there is only one burst, since it is then never used. Nor is a negative
/// gap of 32 bits on the Ascend 950, which allows those.
template <typename Field>
DAVSIM_INLINE constexpr Field narrow_gap(int64_t gap, int64_t bursts, const char* field) {
#if DAVSIM_ARCH == 3510
    bursts = gap < 0 && sizeof(Field) == sizeof(uint32_t) ? 1 : bursts;
#endif
    return bursts > 1 ? narrow<Field>(gap, field) : static_cast<Field>(gap);
}

} // namespace davsim::ascendc

namespace AscendC {

/// Length and gaps in blocks of 32 B. In DataCopyPad the length and the gap in global memory are bytes.
struct DataCopyParams {
    DAVSIM_INLINE constexpr DataCopyParams() {}
    DAVSIM_INLINE constexpr DataCopyParams(int64_t count, int64_t length, int64_t sourceGap, int64_t destinationGap)
        : blockCount(davsim::narrow<uint16_t>(count, "blockCount")),
          blockLen(davsim::narrow<uint16_t>(length, "blockLen")),
          srcStride(davsim::ascendc::narrow_gap<uint16_t>(sourceGap, count, "srcStride")),
          dstStride(davsim::ascendc::narrow_gap<uint16_t>(destinationGap, count, "dstStride")) {}

    uint16_t blockCount = 1;
    uint16_t blockLen = 0;
    union {
        uint16_t srcStride = 0;
        uint16_t srcGap;
    };
    union {
        uint16_t dstStride = 0;
        uint16_t dstGap;
    };
};

/// The length and the gap in global memory are bytes; the gap in UB is blocks.
struct DataCopyExtParams {
    DAVSIM_INLINE constexpr DataCopyExtParams() {}
    DAVSIM_INLINE constexpr DataCopyExtParams(int64_t count, int64_t bytes, int64_t sourceGap, int64_t destinationGap,
                                              uint32_t reserved)
        : blockCount(davsim::narrow<uint16_t>(count, "blockCount")),
          blockLen(davsim::narrow<uint32_t>(bytes, "blockLen")),
          srcStride(davsim::ascendc::narrow_gap<uint32_t>(sourceGap, count, "srcStride")),
          dstStride(davsim::ascendc::narrow_gap<uint32_t>(destinationGap, count, "dstStride")), rsv(reserved) {}

    uint16_t blockCount = 1;
    uint32_t blockLen = 0;
    uint32_t srcStride = 0;
    uint32_t dstStride = 0;
    uint32_t rsv = 0;
};

/// Paddings are in elements.
template <typename T>
struct DataCopyPadExtParams {
    DAVSIM_INLINE constexpr DataCopyPadExtParams() {}
    DAVSIM_INLINE constexpr DataCopyPadExtParams(bool pad, int64_t left, int64_t right, T value)
        : isPad(pad), leftPadding(davsim::narrow<uint8_t>(left, "leftPadding")),
          rightPadding(davsim::narrow<uint8_t>(right, "rightPadding")), paddingValue(value) {}

    bool isPad = false;
    uint8_t leftPadding = 0;
    uint8_t rightPadding = 0;
    T paddingValue{};
};

/// Here `paddingValue` is the element's bits.
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
    using DataCopyPadExtParams::DataCopyPadExtParams;
};

/// One dimension of a slice, innermost first. `burstLen` is in blocks for the innermost and 1 for the others.
struct SliceInfo {
    DAVSIM_INLINE constexpr SliceInfo() {}
    DAVSIM_INLINE constexpr SliceInfo(uint32_t first, uint32_t last, uint32_t gap, uint32_t burst, uint32_t extent = 0)
        : startIndex(first), endIndex(last), stride(gap), burstLen(burst), shapeValue(extent) {}

    uint32_t startIndex = 0;
    uint32_t endIndex = 31;
    uint32_t stride = 0;
    uint32_t burstLen = 1;
    uint32_t shapeValue = 0;
};

} // namespace AscendC

namespace davsim::ascendc {

/// DataCopyPadExtParams without its element type. Unless it `has_value`, the core's last padding value serves.
struct PadRequest {
    uint64_t bits = 0;
    uint8_t element_bytes = 1;
    bool has_value = false;
    uint8_t left_elements = 0;
    uint8_t right_elements = 0;
};

template <typename T, typename Value>
DAVSIM_INLINE PadRequest pad_request(const AscendC::DataCopyPadExtParams<Value>& pad) {
    return {bits_of_value(pad.paddingValue), sizeof(T), pad.isPad, pad.leftPadding, pad.rightPadding};
}

DAVSIM_INLINE AscendC::DataCopyExtParams extended(const AscendC::DataCopyParams& params) {
    AscendC::DataCopyExtParams wide;
    wide.blockCount = params.blockCount;
    wide.blockLen = params.blockLen;
    wide.srcStride = params.srcStride;
    wide.dstStride = params.dstStride;
    return wide;
}

struct Slice {
    const AscendC::SliceInfo* dimensions;
    uint16_t shape; ///< The tensor's own, which serves where `shapeValue` is 0
};

/// `type` is that of the tensors, which an atomic mode should have too.
DAVSIM_EXPORT_AS(Copy)
void data_copy(Address destination, Address source, uint64_t bytes, DataType type = DataType::None);
DAVSIM_EXPORT_AS(Copy)
void data_copy(Address destination, Address source, AscendC::DataCopyParams params, DataType type = DataType::None);
DAVSIM_EXPORT_AS(Copy)
void data_copy_pad(Address destination, Address source, const AscendC::DataCopyExtParams& params, PadRequest pad,
                   DataType type = DataType::None);
DAVSIM_EXPORT_AS(Copy)
void data_copy_slice(Address destination, Address source, Slice to, Slice from, uint32_t dimensions,
                     uint32_t element_bytes);
DAVSIM_EXPORT void fill_global(Address destination, uint64_t elements, uint32_t element_bytes, uint64_t bits);

DAVSIM_EXPORT void set_pad_value(uint64_t bits);
/// The running core's mode, for everything that it writes to global memory.
DAVSIM_EXPORT AtomicMode atomic_mode();
DAVSIM_EXPORT void set_atomic_mode(AtomicMode mode);
/// The raw intrinsics set the type and the operation apart. The operation is remembered while there is no type.
DAVSIM_EXPORT void set_atomic_type(DataType type);
DAVSIM_EXPORT void set_atomic_operation(Atomic operation);

template <typename T>
DAVSIM_INLINE void set_atomic(Atomic operation) {
    constexpr DataType type = type_of<T>;
    // Not a compile error: kernels hold such calls in branches that they never take.
    if constexpr (type != DataType::I8 && type != DataType::I16 && type != DataType::I32 && type != DataType::F16 &&
                  type != DataType::Bf16 && type != DataType::F32) {
        unsupported("An atomic copy of this type", "Use int8_t, int16_t, int32_t, half, bfloat16_t or float");
    }
    set_atomic_mode({operation, type});
}

} // namespace davsim::ascendc

namespace AscendC {

#define DAVSIM_DATA_COPY(Destination, Source)                                                                          \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void DataCopy(const Destination<T>& dst, const Source<T>& src, uint32_t count) {                     \
        davsim::ascendc::data_copy(dst.davsim_address(), src.davsim_address(), davsim::ascendc::bytes_in<T>(count),    \
                                   davsim::type_of<T>);                                                                \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void DataCopy(const Destination<T>& dst, const Source<T>& src, const DataCopyParams& params) {       \
        davsim::ascendc::data_copy(dst.davsim_address(), src.davsim_address(), params, davsim::type_of<T>);            \
    }
DAVSIM_DATA_COPY(LocalTensor, GlobalTensor)
DAVSIM_DATA_COPY(GlobalTensor, LocalTensor)
DAVSIM_DATA_COPY(LocalTensor, LocalTensor)
#undef DAVSIM_DATA_COPY

template <typename T>
DAVSIM_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const SliceInfo dstSliceInfo[],
                            const SliceInfo srcSliceInfo[], uint32_t dimValue = 1) {
    davsim::ascendc::data_copy_slice(dst.davsim_address(), src.davsim_address(),
                                     {dstSliceInfo, dst.davsim_view().shape}, {srcSliceInfo, src.davsim_shape()},
                                     dimValue, sizeof(PrimT<T>));
}

template <typename T>
DAVSIM_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const SliceInfo dstSliceInfo[],
                            const SliceInfo srcSliceInfo[], uint32_t dimValue = 1) {
    davsim::ascendc::data_copy_slice(dst.davsim_address(), src.davsim_address(), {dstSliceInfo, dst.davsim_shape()},
                                     {srcSliceInfo, src.davsim_view().shape}, dimValue, sizeof(PrimT<T>));
}

template <typename T>
DAVSIM_INLINE void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& params,
                               const DataCopyPadExtParams<T>& pad) {
    davsim::ascendc::data_copy_pad(dst.davsim_address(), src.davsim_address(), params,
                                   davsim::ascendc::pad_request<T>(pad));
}

template <typename T>
DAVSIM_INLINE void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
                               const DataCopyPadParams& pad) {
    davsim::ascendc::data_copy_pad(dst.davsim_address(), src.davsim_address(), davsim::ascendc::extended(params),
                                   davsim::ascendc::pad_request<T>(pad));
}

template <typename T>
DAVSIM_INLINE void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& params) {
    davsim::ascendc::data_copy_pad(dst.davsim_address(), src.davsim_address(), params, {.element_bytes = sizeof(T)},
                                   davsim::type_of<T>);
}

template <typename T>
DAVSIM_INLINE void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params) {
    DataCopyPad(dst, src, davsim::ascendc::extended(params));
}

template <typename T, TPosition position = TPosition::MAX>
DAVSIM_INLINE void SetPadValue(T value) {
    davsim::ascendc::set_pad_value(davsim::bits_of_value(value));
}

template <typename T>
DAVSIM_INLINE void SetAtomicAdd() {
    davsim::ascendc::set_atomic<T>(davsim::Atomic::Add);
}
template <typename T>
DAVSIM_INLINE void SetAtomicMax() {
    davsim::ascendc::set_atomic<T>(davsim::Atomic::Max);
}
template <typename T>
DAVSIM_INLINE void SetAtomicMin() {
    davsim::ascendc::set_atomic<T>(davsim::Atomic::Min);
}
template <typename T>
DAVSIM_INLINE void SetAtomicType() {
    davsim::ascendc::set_atomic<T>(davsim::ascendc::atomic_mode().operation);
}
DAVSIM_INLINE void SetAtomicNone() { davsim::ascendc::set_atomic_mode({}); }
DAVSIM_INLINE void DisableDmaAtomic() { SetAtomicNone(); }

template <typename T>
DAVSIM_INLINE void Fill(const GlobalTensor<T>& dst, uint64_t count, typename GlobalTensor<T>::PrimType value) {
    davsim::ascendc::fill_global(dst.davsim_address(), count, sizeof(PrimT<T>), davsim::bits_of_value(value));
}
template <typename T>
DAVSIM_INLINE void InitGlobalMemory(const GlobalTensor<T>& dst, uint64_t count,
                                    typename GlobalTensor<T>::PrimType value) {
    Fill(dst, count, value);
}
template <typename T>
DAVSIM_INLINE void InitOutput(const GlobalTensor<T>& dst, uint32_t count,
                              typename GlobalTensor<T>::PrimType value = {}) {
    Fill(dst, count, value);
}

// clang-format off
DAVSIM_REFUSE_OTHER_SCALAR(Fill, const GlobalTensor<T>&, U, S)
DAVSIM_REFUSE_OTHER_SCALAR(InitGlobalMemory, const GlobalTensor<T>&, U, S)
// clang-format on

} // namespace AscendC
