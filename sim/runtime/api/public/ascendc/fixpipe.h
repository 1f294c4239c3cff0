// The ways out of L0C: Fixpipe, and DataCopy with the registers that Fixpipe sets for itself.
#pragma once

#include "ascendc/tensor.h"

/// A mode that starts with V has a scale for each column.
enum QuantMode_t : uint8_t {
    // clang-format off
    NoQuant, F322F16, F322BF16, DEQF16, VDEQF16, QF322B8_PRE, VQF322B8_PRE, REQ8, VREQ8, SHIFTS322S16, VSHIFTS322S16,
    // The 950 has these. Sources that serve several chips name them.
    QF322F16_PRE, VQF322F16_PRE, QF322BF16_PRE, VQF322BF16_PRE, QF322F32_PRE, VQF322F32_PRE, QS322BF16_PRE,
    VQS322BF16_PRE, QF322FP8_PRE, VQF322FP8_PRE, QF322HIF8_PRE, VQF322HIF8_PRE, QF322HIF8_PRE_HYBRID,
    VQF322HIF8_PRE_HYBRID
    // clang-format on
};

namespace AscendC {

using ::QuantMode_t;

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };

struct FixpipeConfig {
    CO2Layout format;
    bool isToUB = false;
};

inline constexpr FixpipeConfig CFG_NZ{CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR{CO2Layout::ROW_MAJOR};

struct FixpipeParamsV220 {
    DAVSIM_INLINE constexpr FixpipeParamsV220() {}
    DAVSIM_INLINE constexpr FixpipeParamsV220(int64_t columns, int64_t rows, int64_t sourceStride,
                                              int64_t destinationStride, bool relu, QuantMode_t mode = NoQuant,
                                              uint64_t scale = 0, int64_t matrices = 1, int64_t sourceMatrixStride = 0,
                                              int64_t destinationMatrixStride = 0, uint8_t unit = 0, bool split = false)
        : nSize(davsim::narrow<uint16_t>(columns, "nSize")), mSize(davsim::narrow<uint16_t>(rows, "mSize")),
          srcStride(davsim::narrow<uint16_t>(sourceStride, "srcStride")),
          dstStride(davsim::narrow<uint32_t>(destinationStride, "dstStride")), quantPre(mode), deqScalar(scale),
          ndNum(davsim::narrow<uint16_t>(matrices, "ndNum")),
          srcNdStride(davsim::narrow<uint16_t>(matrices > 1 ? sourceMatrixStride : 0, "srcNdStride")),
          dstNdStride(davsim::narrow<uint16_t>(matrices > 1 ? destinationMatrixStride : 0, "dstNdStride")),
          reluEn(relu), unitFlag(unit), isChannelSplit(split) {}

    uint16_t nSize = 0;
    uint16_t mSize = 0;
    uint16_t srcStride = 0; ///< Rows from one strip to the next
    uint32_t dstStride = 0; ///< Elements from one row to the next; for NZ, blocks from one strip to the next
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    uint16_t ndNum = 1;
    uint16_t srcNdStride = 0; ///< In fractals of 1024 B, but on the 950 in rows of 64 B
    uint16_t dstNdStride = 0; ///< In elements
    bool reluEn = false;
    uint8_t unitFlag = 0;
    bool isChannelSplit = false;
};

using FixpipeParamsM300 = FixpipeParamsV220;

/// Sizes and strides as in FixpipeParamsV220.
struct DataCopyCO12DstParams {
    DAVSIM_INLINE constexpr DataCopyCO12DstParams() {}
    DAVSIM_INLINE constexpr DataCopyCO12DstParams(int64_t columns, int64_t rows, int64_t destinationStride,
                                                  int64_t sourceStride, QuantMode_t mode, uint8_t relu, bool split,
                                                  bool toRows)
        : nSize(davsim::narrow<uint16_t>(columns, "nSize")), mSize(davsim::narrow<uint16_t>(rows, "mSize")),
          dstStride(davsim::narrow<uint32_t>(destinationStride, "dstStride")),
          srcStride(davsim::narrow<uint16_t>(sourceStride, "srcStride")), quantPre(mode), reluPre(relu),
          channelSplit(split), nz2ndEn(toRows) {}

    uint8_t sid = 0;
    uint16_t nSize = 0;
    uint16_t mSize = 0;
    uint32_t dstStride = 0;
    uint16_t srcStride = 0;
    uint8_t unitFlag = 0;
    uint8_t clipReluPre = 0;
    uint8_t eltWiseOp = 0;
    QuantMode_t quantPre = NoQuant;
    uint8_t reluPre = 0;
    bool channelSplit = false;
    bool nz2ndEn = false;
};

/// These three are the parameters of earlier releases.
struct QuantParams {
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
};

struct Nz2NdParams {
#if DAVSIM_ARCH == 3510
    DAVSIM_INLINE constexpr Nz2NdParams() {}
    DAVSIM_INLINE constexpr Nz2NdParams(uint16_t matrices, uint16_t sourceStride, uint32_t destinationStride)
        : ndNum(matrices), srcNdStride(sourceStride), dstNdStride(destinationStride) {}
#endif
    bool nz2ndEn = false;
    uint16_t ndNum = 1;
    uint16_t srcNdStride = 0;
#if DAVSIM_ARCH == 3510
    uint32_t dstNdStride = 0;
#else
    uint16_t dstNdStride = 0;
#endif
    uint16_t originalNSize = 0;
};

template <typename T = int32_t>
struct FixpipeParams {
    DAVSIM_INLINE constexpr FixpipeParams() {}
    DAVSIM_INLINE constexpr FixpipeParams(uint16_t bursts, uint16_t length, uint16_t sourceGap, uint32_t destinationGap)
        : cburstNum(bursts), burstLen(length), srcStride(sourceGap), dstStride(destinationGap) {}

    /// `element_bytes` is the destination's.
    DAVSIM_INLINE FixpipeParamsV220 davsim_current(int64_t element_bytes) const {
        constexpr int64_t side = 16;
        constexpr int64_t blocks_per_row = 2;
        const bool to_rows = nz2ndParams.nz2ndEn;
        const int64_t strip_rows = ((burstLen + srcStride) / blocks_per_row + side - 1) / side * side;
        return {to_rows && nz2ndParams.originalNSize != 0 ? nz2ndParams.originalNSize : cburstNum * side,
                burstLen / blocks_per_row,
                strip_rows,
                to_rows ? dstStride : dstStride + burstLen * element_bytes / int64_t{sizeof(float)},
                reluEn,
                quantParams.quantPre,
                quantParams.deqScalar,
                to_rows ? nz2ndParams.ndNum : 1,
                nz2ndParams.srcNdStride,
                nz2ndParams.dstNdStride,
                unitFlag};
    }

    uint16_t cburstNum = 0; ///< Strips of 16 columns
    uint16_t burstLen = 1;  ///< The blocks of a strip in L0C
    uint16_t srcStride = 0; ///< The blocks between two strips, each of which starts on a fractal
    uint32_t dstStride = 0; ///< Elements from one row to the next; for NZ, the blocks between two strips
    QuantParams quantParams;
    bool reluEn = false;
    Nz2NdParams nz2ndParams;
    uint8_t unitFlag = 0;
};

} // namespace AscendC

namespace davsim::cube {

struct DrainEnds {
    Address to;
    Address from;
    DataType to_type;
    DataType from_type;
};

template <typename To, typename From>
DAVSIM_INLINE DrainEnds ends_of(const To& to, const From& from) {
    return {to.davsim_address(), from.davsim_address(), type_of<typename To::PrimType>,
            type_of<typename From::PrimType>};
}

/// `scales` is in L1, or null if the call has none.
DAVSIM_EXPORT_AS(Cube)
void ascendc_fixpipe(const DrainEnds& ends, const Address* scales, const AscendC::FixpipeConfig& config,
                     const AscendC::FixpipeParamsV220& params);
DAVSIM_EXPORT_AS(Cube) void ascendc_copy_out(const DrainEnds& ends, const AscendC::DataCopyCO12DstParams& params);

} // namespace davsim::cube

namespace davsim::ascendc {

DAVSIM_EXPORT void set_drained_matrices(uint16_t matrices, uint16_t source_stride, uint32_t destination_stride);
DAVSIM_EXPORT void set_uniform_scale(uint64_t word);
DAVSIM_EXPORT void set_column_scales(Address scales, bool clears_unit_flags);

} // namespace davsim::ascendc

namespace AscendC {

#define DAVSIM_FIXPIPE(Destination)                                                                                    \
    template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR>                                     \
    DAVSIM_INLINE void Fixpipe(const Destination<T>& dst, const LocalTensor<U>& src,                                   \
                               const FixpipeParamsV220& params) {                                                      \
        davsim::cube::ascendc_fixpipe(davsim::cube::ends_of(dst, src), nullptr, config, params);                       \
    }                                                                                                                  \
    template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR, typename S = uint64_t>              \
    DAVSIM_INLINE void Fixpipe(const Destination<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& scales,     \
                               const FixpipeParamsV220& params) {                                                      \
        static_assert(std::is_same_v<PrimT<S>, uint64_t>, "Fixpipe's scales are words of uint64_t");                   \
        const davsim::Address address = scales.davsim_address();                                                       \
        davsim::cube::ascendc_fixpipe(davsim::cube::ends_of(dst, src), &address, config, params);                      \
    }                                                                                                                  \
    template <typename T, typename U, typename V>                                                                      \
    DAVSIM_INLINE void Fixpipe(const Destination<T>& dst, const LocalTensor<U>& src, const FixpipeParams<V>& params) { \
        davsim::cube::ascendc_fixpipe(davsim::cube::ends_of(dst, src), nullptr,                                        \
                                      params.nz2ndParams.nz2ndEn ? CFG_ROW_MAJOR : CFG_NZ,                             \
                                      params.davsim_current(sizeof(PrimT<T>)));                                        \
    }                                                                                                                  \
    template <typename T, typename U, typename V>                                                                      \
    DAVSIM_INLINE void Fixpipe(const Destination<T>& dst, const LocalTensor<U>& src,                                   \
                               const LocalTensor<uint64_t>& scales, const FixpipeParams<V>& params) {                  \
        const davsim::Address address = scales.davsim_address();                                                       \
        davsim::cube::ascendc_fixpipe(davsim::cube::ends_of(dst, src), &address,                                       \
                                      params.nz2ndParams.nz2ndEn ? CFG_ROW_MAJOR : CFG_NZ,                             \
                                      params.davsim_current(sizeof(PrimT<T>)));                                        \
    }                                                                                                                  \
    template <typename T, typename U>                                                                                  \
    DAVSIM_INLINE void DataCopy(const Destination<T>& dst, const LocalTensor<U>& src,                                  \
                                const DataCopyCO12DstParams& params) {                                                 \
        davsim::cube::ascendc_copy_out(davsim::cube::ends_of(dst, src), params);                                       \
    }
DAVSIM_FIXPIPE(GlobalTensor)
DAVSIM_FIXPIPE(LocalTensor)
#undef DAVSIM_FIXPIPE

DAVSIM_INLINE void SetFixpipeNz2ndFlag(uint16_t ndNum, uint16_t srcNdStride, uint32_t dstNdStride) {
    davsim::ascendc::set_drained_matrices(ndNum, srcNdStride, dstNdStride);
}

DAVSIM_INLINE void SetFixpipePreQuantFlag(uint64_t config) { davsim::ascendc::set_uniform_scale(config); }

template <typename T, bool setRelu = false>
DAVSIM_INLINE void SetFixPipeConfig(const LocalTensor<T>& quantPre, bool isUnitFlag = false) {
    if constexpr (setRelu) {
        davsim::unsupported("SetFixPipeConfig with setRelu", "Atlas A2 has only the plain ReLU: set reluPre to 1");
    }
    davsim::ascendc::set_column_scales(quantPre.davsim_address(), isUnitFlag);
}

/// No ReLU of Atlas A2 reads the first tensor.
template <typename T>
DAVSIM_INLINE void SetFixPipeConfig(const LocalTensor<T>& /*reluPre*/, const LocalTensor<T>& quantPre,
                                    bool isUnitFlag = false) {
    SetFixPipeConfig(quantPre, isUnitFlag);
}

DAVSIM_INLINE void SetFixPipeClipRelu(uint64_t /*config*/) {
    davsim::unsupported("SetFixPipeClipRelu", "Atlas A2 does not have it: clip on the Vector unit");
}

template <typename T>
DAVSIM_INLINE void SetFixPipeAddr(const LocalTensor<T>& /*eleWiseData*/, uint16_t /*c0ChStride*/) {
    davsim::unsupported("SetFixPipeAddr", "Atlas A2 does not have it: add on the Vector unit, or atomically");
}

} // namespace AscendC
