// Brcb, Gather, the transpositions, and the calls that only other chips have.
#pragma once

#include "ascendc/vector_mask.h"
#include "davsim/intrinsics/rearrange.h"

namespace AscendC {

#define DAVSIM_NARROWED(field) field(davsim::narrow<decltype(this->field)>(field, #field))

struct BrcbRepeatParams {
    constexpr BrcbRepeatParams() = default;
    DAVSIM_INLINE constexpr BrcbRepeatParams(int64_t dstBlkStride, int64_t dstRepStride)
        : DAVSIM_NARROWED(dstBlkStride), DAVSIM_NARROWED(dstRepStride) {}

    uint16_t dstBlkStride = 1;
    uint16_t dstRepStride = 8;
};

struct GatherRepeatParams {
    constexpr GatherRepeatParams() = default;
    DAVSIM_INLINE constexpr GatherRepeatParams(int64_t dstBlkStride, int64_t dstRepStride)
        : DAVSIM_NARROWED(dstBlkStride), DAVSIM_NARROWED(dstRepStride) {}

    uint8_t dstBlkStride = 1;
    uint8_t dstRepStride = 8;
};

constexpr uint8_t NCHW_CONV_ADDR_LIST_SIZE = 16;

struct TransDataTo5HDParams {
    constexpr TransDataTo5HDParams() = default;
    DAVSIM_INLINE constexpr TransDataTo5HDParams(bool dstHighHalf, bool srcHighHalf, int64_t repeatTimes,
                                                 int64_t dstRepStride, int64_t srcRepStride)
        : dstHighHalf(dstHighHalf), srcHighHalf(srcHighHalf), DAVSIM_NARROWED(repeatTimes),
          DAVSIM_NARROWED(dstRepStride), DAVSIM_NARROWED(srcRepStride) {}

    bool dstHighHalf = false;
    bool srcHighHalf = false;
    uint8_t repeatTimes = 1;
    uint16_t dstRepStride = 0;
    uint16_t srcRepStride = 0;
};

enum class TransposeType : uint8_t {
    TRANSPOSE_TYPE_NONE,
    TRANSPOSE_NZ2ND_0213,
    TRANSPOSE_NZ2NZ_0213,
    TRANSPOSE_NZ2NZ_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITHOUT_N,
    TRANSPOSE_NZ2NZ_012_WITHOUT_N,
    TRANSPOSE_ND2ND_ONLY,
    TRANSPOSE_ND_UB_GM,
    TRANSPOSE_GRAD_ND_UB_GM,
    TRANSPOSE_ND2ND_B16,
    TRANSPOSE_NCHW2NHWC,
    TRANSPOSE_NHWC2NCHW,
};

struct TransposeParamsExt {
    constexpr TransposeParamsExt() = default;
    DAVSIM_INLINE constexpr TransposeParamsExt(int64_t nSize, int64_t cSize, int64_t hSize, int64_t wSize,
                                               TransposeType transposeType)
        : DAVSIM_NARROWED(nSize), DAVSIM_NARROWED(cSize), DAVSIM_NARROWED(hSize), DAVSIM_NARROWED(wSize),
          transposeType(transposeType) {}

    uint16_t nSize = 0;
    uint16_t cSize = 0;
    uint16_t hSize = 0;
    uint16_t wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

#undef DAVSIM_NARROWED

} // namespace AscendC

namespace davsim::ascendc {

DAVSIM_EXPORT_AS(Vector) void brcb_call(DataType type, uint8_t repeats, const Strided& d, Address a);
DAVSIM_EXPORT_AS(Vector)
void gather_call(DataType type, const LaneRequest& request, const Strided& d, Address a, Address offsets);
DAVSIM_EXPORT_AS(Vector)
void transpose_call(DataType type, Address d, Address a, Address scratch, const AscendC::TransposeParamsExt& params);

/// Each list has 16 values of GetPhyAddr, or is a place in UB that holds them.
DAVSIM_EXPORT_AS(Vector)
void transpose_lists(DataType type, const uint64_t* d, const uint64_t* a, const AscendC::TransDataTo5HDParams& params);
DAVSIM_EXPORT_AS(Vector)
void transpose_lists_in_ub(DataType type, Address d, Address a, const AscendC::TransDataTo5HDParams& params);

struct Interpolation {
    Address d;
    Address blocks;
    Address offsets;
    Address weights;
    Address scratch;
    uint8_t terms; ///< Of each sum
    uint8_t sums;
    bool weight_per_block;
    uint16_t block_stride;
    uint16_t sum_stride_elements;
};
DAVSIM_EXPORT_AS(Vector) void interpolate(DataType type, Mask mask, const Interpolation& call);

} // namespace davsim::ascendc

namespace AscendC {

template <typename T>
DAVSIM_INLINE void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeatTime,
                        const BrcbRepeatParams& params) {
    davsim::ascendc::brcb_call(DAVSIM_ACCEPTED(Brcb, T), davsim::narrow<uint8_t>(repeatTime, "repeatTime"),
                               {dst.davsim_address(), {params.dstBlkStride, params.dstRepStride}},
                               src.davsim_address());
}

template <typename T>
DAVSIM_INLINE void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& srcOffset,
                          uint32_t srcBaseAddr, uint32_t count) {
    davsim::ascendc::gather_call(davsim::ascendc::element_type<T>(), davsim::ascendc::counted(count),
                                 dst.davsim_address(), src.davsim_address() + srcBaseAddr, srcOffset.davsim_address());
}
template <typename T>
DAVSIM_INLINE void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& srcOffset,
                          uint32_t srcBaseAddr, davsim::ascendc::Mask mask, int64_t repeatTime, int64_t dstRepStride) {
    davsim::ascendc::gather_call(davsim::ascendc::element_type<T>(), davsim::ascendc::masked(mask, repeatTime),
                                 {dst.davsim_address(), {1, davsim::narrow<uint16_t>(dstRepStride, "dstRepStride")}},
                                 src.davsim_address() + srcBaseAddr, srcOffset.davsim_address());
}

/// A block stride of 0 counts as 1.
template <typename T>
DAVSIM_INLINE void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offset,
                           int64_t repeatTime, const GatherRepeatParams& params) {
    const uint16_t block_stride = params.dstBlkStride == 0 ? 1 : params.dstBlkStride;
    davsim::gather_blocks(davsim::narrow<uint8_t>(repeatTime, "repeatTime"),
                          {dst.davsim_address(), {block_stride, params.dstRepStride}}, src.davsim_address(),
                          offset.davsim_address());
}

template <typename T>
DAVSIM_INLINE void
BilinearInterpolation(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<uint32_t>& src0Offset,
                      const LocalTensor<T>& src1, davsim::ascendc::Mask mask, uint8_t hRepeat, bool repeatMode,
                      uint16_t dstBlkStride, uint16_t vROffset, uint8_t vRepeat, const LocalTensor<uint8_t>& tmp) {
    davsim::ascendc::interpolate(DAVSIM_ACCEPTED(BilinearInterpolation, T), mask,
                                 {dst.davsim_address(), src0.davsim_address(), src0Offset.davsim_address(),
                                  src1.davsim_address(), tmp.davsim_address(), hRepeat, vRepeat, repeatMode,
                                  dstBlkStride, vROffset});
}

template <typename T>
DAVSIM_INLINE void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
    davsim::transpose(DAVSIM_ACCEPTED(TransposeSquare, T), dst.davsim_address(), src.davsim_address());
}
template <typename T>
DAVSIM_INLINE void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& tmp,
                             const TransposeParamsExt& params) {
    davsim::ascendc::transpose_call(DAVSIM_ACCEPTED(Transpose, T), dst.davsim_address(), src.davsim_address(),
                                    tmp.davsim_address(), params);
}

template <typename T>
DAVSIM_INLINE void TransDataTo5HD(const uint64_t dstList[], const uint64_t srcList[],
                                  const TransDataTo5HDParams& params) {
    davsim::ascendc::transpose_lists(DAVSIM_ACCEPTED(TransDataTo5HD, T), dstList, srcList, params);
}
template <typename T>
DAVSIM_INLINE void TransDataTo5HD(const LocalTensor<T> (&dstList)[NCHW_CONV_ADDR_LIST_SIZE],
                                  const LocalTensor<T> (&srcList)[NCHW_CONV_ADDR_LIST_SIZE],
                                  const TransDataTo5HDParams& params) {
    uint64_t dst[NCHW_CONV_ADDR_LIST_SIZE];
    uint64_t src[NCHW_CONV_ADDR_LIST_SIZE];
    for (unsigned i = 0; i < NCHW_CONV_ADDR_LIST_SIZE; ++i) {
        dst[i] = dstList[i].davsim_address().value;
        src[i] = srcList[i].davsim_address().value;
    }
    TransDataTo5HD<T>(dst, src, params);
}
template <typename T>
DAVSIM_INLINE void TransDataTo5HD(const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src,
                                  const TransDataTo5HDParams& params) {
    davsim::ascendc::transpose_lists_in_ub(DAVSIM_ACCEPTED(TransDataTo5HD, T), dst.davsim_address(),
                                           src.davsim_address(), params);
}

#define DAVSIM_NOT_ON_A2(Name, fix)                                                                                    \
    template <typename T, typename... Rest>                                                                            \
    DAVSIM_INLINE void Name(const LocalTensor<T>&, const Rest&...) {                                                   \
        davsim::unsupported(#Name ", which this chip lacks,", fix);                                                    \
    }

// clang-format off
#if DAVSIM_ARCH != 3510 && DAVSIM_ARCH != 3002
DAVSIM_NOT_ON_A2(Scatter, "Invert the offsets and use Gather, or write the elements with SetValue")
#endif
#if DAVSIM_ARCH != 3510
DAVSIM_NOT_ON_A2(Interleave, "Use Gather")
DAVSIM_NOT_ON_A2(DeInterleave, "Use GatherMask with patterns 1 and 2")
#endif
DAVSIM_NOT_ON_A2(VectorPadding, "Use Gather")
DAVSIM_NOT_ON_A2(ProposalConcat, "Sort32 takes the scores as they are")
DAVSIM_NOT_ON_A2(ProposalExtract, "Use Extract on the records of Sort32")
DAVSIM_NOT_ON_A2(RpSort16, "Use Sort32")
DAVSIM_NOT_ON_A2(MrgSort4, "Use MrgSort on the records of Sort32")
// clang-format on

#undef DAVSIM_NOT_ON_A2

} // namespace AscendC
