// The forms of DataCopy that change a matrix's layout or its type. Strides go from start to start.
#pragma once

#include "ascendc/data_copy.h"

namespace davsim::ascendc {

/// `dstNzC0Stride` and `dstNzNStride` count blocks of 32 B, and the other strides elements.
template <typename Length, typename Stride>
struct ToNzFields {
    using Checked = std::conditional_t<sizeof(Stride) == sizeof(int64_t), int64_t, Stride>;

    DAVSIM_INLINE constexpr ToNzFields() {}
    DAVSIM_INLINE constexpr ToNzFields(int64_t matrices, int64_t rows, int64_t columns, int64_t sourceMatrixStride,
                                       int64_t sourceRowStride, int64_t stripStride, int64_t rowStride,
                                       int64_t matrixStride)
        : ndNum(narrow<uint16_t>(matrices, "ndNum")), nValue(narrow<uint16_t>(rows, "nValue")),
          dValue(narrow<Length>(columns, "dValue")),
          srcNdMatrixStride(narrow_gap<Checked>(sourceMatrixStride, matrices, "srcNdMatrixStride")),
          srcDValue(narrow_gap<Checked>(sourceRowStride, rows, "srcDValue")),
          dstNzC0Stride(narrow<uint16_t>(stripStride, "dstNzC0Stride")),
          dstNzNStride(narrow_gap<uint16_t>(rowStride, rows, "dstNzNStride")),
          dstNzMatrixStride(narrow_gap<Length>(matrixStride, matrices, "dstNzMatrixStride")) {}

    uint16_t ndNum = 0;
    uint16_t nValue = 0;
    Length dValue = 0;
    Stride srcNdMatrixStride = 0;
    Stride srcDValue = 0;
    uint16_t dstNzC0Stride = 0;
    uint16_t dstNzNStride = 0;
    Length dstNzMatrixStride = 0;
};
using WideToNzFields = ToNzFields<uint32_t, uint64_t>;

} // namespace davsim::ascendc

namespace AscendC {

#if DAVSIM_ARCH == 3510
using Nd2NzParams = davsim::ascendc::WideToNzFields;
#else
using Nd2NzParams = davsim::ascendc::ToNzFields<uint16_t, uint16_t>;
#endif

/// Strips are 16 elements wide. `srcNdMatrixStride` counts 256 elements, `srcNStride` 16, and the others one.
struct Nz2NdParamsFull {
    DAVSIM_INLINE constexpr Nz2NdParamsFull() {}
    DAVSIM_INLINE constexpr Nz2NdParamsFull(int64_t matrices, int64_t rows, int64_t columns, int64_t sourceMatrixStride,
                                            int64_t stripStride, int64_t rowStride, int64_t matrixStride)
        : ndNum(davsim::narrow<uint16_t>(matrices, "ndNum")), nValue(davsim::narrow<uint16_t>(rows, "nValue")),
          dValue(davsim::narrow<uint16_t>(columns, "dValue")),
          srcNdMatrixStride(davsim::ascendc::narrow_gap<uint16_t>(sourceMatrixStride, matrices, "srcNdMatrixStride")),
          srcNStride(davsim::narrow<uint16_t>(stripStride, "srcNStride")),
          dstDStride(davsim::ascendc::narrow_gap<uint16_t>(rowStride, rows, "dstDStride")),
          dstNdMatrixStride(davsim::ascendc::narrow_gap<uint16_t>(matrixStride, matrices, "dstNdMatrixStride")) {}

    uint16_t ndNum = 1;
    uint16_t nValue = 0;
    uint16_t dValue = 0;
    uint16_t srcNdMatrixStride = 1;
    uint16_t srcNStride = 0;
    uint16_t dstDStride = 0;
    uint16_t dstNdMatrixStride = 1;
};

enum class BlockMode : uint8_t {
    BLOCK_MODE_NORMAL,
    BLOCK_MODE_MATRIX,
    BLOCK_MODE_VECTOR,
    BLOCK_MODE_SMALL_CHANNEL,
    BLOCK_MODE_DEPTHWISE
};
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

/// For the path between L0C and UB, which older chips have. No other path heeds it.
struct DataCopyEnhancedParams {
    BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
    DeqScale deqScale = DeqScale::DEQ_NONE;
    uint64_t deqValue = 0;
    uint8_t sidStoreMode = 0;
    bool isRelu = false;
    uint8_t padMode = 0;
    uint64_t padValue = 0;
    uint64_t deqTensorAddr = 0;
};

} // namespace AscendC

namespace davsim::ascendc {

DAVSIM_EXPORT_AS(Copy)
void data_copy_to_nz(Address destination, Address source, const AscendC::Nd2NzParams& params, uint32_t element_bytes);
DAVSIM_EXPORT_AS(Copy)
void data_copy_to_nd(Address destination, Address source, const AscendC::Nz2NdParamsFull& params,
                     uint32_t element_bytes);
/// To the bias table or the FixPipe's buffer, which have units of their own.
DAVSIM_EXPORT_AS(Copy)
void data_copy_to_table(Address destination, Address source, AscendC::DataCopyParams params,
                        DataType widened = DataType::None);

} // namespace davsim::ascendc

namespace AscendC {

/// Pairs of 4-bit elements count as one.
template <typename T, bool enableSmallC0 = false>
DAVSIM_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params) {
    if constexpr (enableSmallC0) {
        davsim::unsupported("DataCopy with enableSmallC0", "pad each row to a block of 32 B");
    }
    davsim::ascendc::data_copy_to_nz(dst.davsim_address(), src.davsim_address(), params, sizeof(PrimT<T>));
}

template <typename T>
DAVSIM_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Nd2NzParams& params) {
    davsim::ascendc::data_copy_to_nz(dst.davsim_address(), src.davsim_address(), params, sizeof(PrimT<T>));
}

template <typename T>
DAVSIM_INLINE void DataCopyPad(const LocalTensor<T>& /*dst*/, const LocalTensor<T>& /*src*/,
                               const DataCopyExtParams& /*params*/, const Nd2NzParams& /*layout*/) {
    davsim::unsupported("DataCopyPad from UB to L1", "copy to global memory, and from there to L1 on the Cube core");
}

template <typename T>
DAVSIM_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& params) {
    davsim::ascendc::data_copy_to_nd(dst.davsim_address(), src.davsim_address(), params, sizeof(PrimT<T>));
}

/// A bias of halves becomes floats on its way to the bias table.
template <typename T, typename U, typename = std::enable_if_t<!std::is_same_v<T, U>>>
DAVSIM_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& params) {
    if constexpr (!std::is_same_v<PrimT<T>, float> ||
                  (!std::is_same_v<PrimT<U>, half> && !std::is_same_v<PrimT<U>, bfloat16_t>)) {
        davsim::unsupported("A DataCopy that converts anything but 16-bit floats to float");
    }
    davsim::ascendc::data_copy_to_table(dst.davsim_address(), src.davsim_address(), params, davsim::type_of<PrimT<U>>);
}

template <typename T>
DAVSIM_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
                            const DataCopyEnhancedParams& /*enhanced*/) {
    DataCopy(dst, src, params);
}

template <typename T>
DAVSIM_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params,
                            const DataCopyEnhancedParams& /*enhanced*/) {
    DataCopy(dst, src, params);
}

template <typename T, typename U>
DAVSIM_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& params,
                            const DataCopyEnhancedParams& /*enhanced*/) {
    if (src.davsim_address().memory == davsim::Memory::L0C || dst.davsim_address().memory == davsim::Memory::L0C) {
        davsim::unsupported("DataCopy with DataCopyEnhancedParams to or from L0C",
                            "Atlas A2 has no path between L0C and UB: use Fixpipe");
    }
    DataCopy(dst, src, params);
}

} // namespace AscendC
