// Undocumented names from inside the vendor's library that public kernels use. Each is another spelling of a
// documented call.
#pragma once

#include "ascendc/cce_vector.h"
#include "ascendc/fixpipe.h"
#include "ascendc/load_data.h"
#include "ascendc/mmad.h"
#include "ascendc/system.h"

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

#define DAVSIM_OTHER_NAME(Name, call)                                                                                  \
    template <typename... Arguments>                                                                                   \
    DAVSIM_INLINE auto Name(const Arguments&... arguments) {                                                           \
        return call(arguments...);                                                                                     \
    }
// clang-format off
DAVSIM_OTHER_NAME(BlockReduceSumIntrinsicsImpl, ::vcgadd) DAVSIM_OTHER_NAME(BlockReduceMaxIntrinsicsImpl, ::vcgmax)
DAVSIM_OTHER_NAME(BlockReduceMinIntrinsicsImpl, ::vcgmin)
DAVSIM_OTHER_NAME(SetFixPipeConfigImpl, SetFixPipeConfig) DAVSIM_OTHER_NAME(LoadDataImpl, LoadData)
DAVSIM_OTHER_NAME(MmadImpl, Mmad) DAVSIM_OTHER_NAME(GetBlockIdxImpl, GetBlockIdx)
DAVSIM_OTHER_NAME(GetSubBlockIdxImpl, GetSubBlockIdx) DAVSIM_OTHER_NAME(GetTaskRationImpl, GetTaskRatio)
#undef DAVSIM_OTHER_NAME

DAVSIM_INLINE void SetNdParaImpl(uint64_t config) { SetFixpipeNz2ndFlag(config, config >> 16U, config >> 32U); }
// clang-format on

} // namespace AscendC
