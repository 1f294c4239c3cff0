// Undocumented names from inside the vendor's library that public kernels use. The calls take pointers.
#pragma once

#include "ascendc/cce_vector.h"

namespace AscendC {

template <typename T>
DAVSIM_INLINE constexpr uint64_t GetScalarBitcodeValue(T value) {
    return davsim::bits_of_value(value);
}

template <typename T>
DAVSIM_INLINE void DuplicateImpl(__ubuf__ T* dst, const davsim::ascendc::ScalarOf<T>& scalar, int32_t count) {
    constexpr davsim::DataType type = DAVSIM_ACCEPTED(Duplicate, T);
    davsim::ascendc::vector_call({davsim::VectorOp::Duplicate, type, type}, davsim::ascendc::counted(count),
                                 davsim::ascendc::in_ub(dst), {}, {}, davsim::bits_of_value(scalar));
}

template <typename T>
DAVSIM_INLINE void DataCopyUB2GMImpl(__gm__ T* dst, __ubuf__ const T* src, const DataCopyParams& params) {
    copy_ubuf_to_gm(dst, src, 0, params.blockCount, params.blockLen, params.srcStride, params.dstStride);
}

template <typename T>
DAVSIM_INLINE void DataCopyGM2UBImpl(__ubuf__ T* dst, __gm__ const T* src, const DataCopyParams& params) {
    copy_gm_to_ubuf(dst, src, 0, params.blockCount, params.blockLen, params.srcStride, params.dstStride);
}

template <typename T>
DAVSIM_INLINE void DataCopyPadGm2UBImpl(__ubuf__ T* dst, __gm__ const T* src, const DataCopyExtParams& params,
                                        const DataCopyPadExtParams<T>& pad) {
    davsim::ascendc::data_copy_pad(davsim::ascendc::in_ub(dst), davsim::gm(src), params,
                                   davsim::ascendc::pad_request<T>(pad));
}

template <typename T>
DAVSIM_INLINE void DataCopyPadUB2GMImpl(__gm__ T* dst, __ubuf__ const T* src, const DataCopyExtParams& params) {
    davsim::ascendc::data_copy_pad(davsim::gm(dst), davsim::ascendc::in_ub(src), params, {});
}

template <typename T>
DAVSIM_INLINE void TransDataTo5HDImpl(__ubuf__ T* const dstList[], __ubuf__ T* const srcList[],
                                      const TransDataTo5HDParams& params) {
    uint64_t dst[NCHW_CONV_ADDR_LIST_SIZE];
    uint64_t src[NCHW_CONV_ADDR_LIST_SIZE];
    for (unsigned i = 0; i < NCHW_CONV_ADDR_LIST_SIZE; ++i) {
        dst[i] = reinterpret_cast<uint64_t>(dstList[i]);
        src[i] = reinterpret_cast<uint64_t>(srcList[i]);
    }
    TransDataTo5HD<T>(dst, src, params);
}

} // namespace AscendC
