// Fixpipe as the Ascend 950 has it: column-major results, and a way to the UB of the block's Vector cores.
#pragma once

#include "ascendc/fixpipe.h"
#include "davsim/intrinsics/cube.h"

namespace davsim::cube {

/// The members of FixpipeParamsArch3510 that do not depend on the layout.
struct DrainFields {
    uint16_t nSize = 0;
    uint16_t mSize = 0;
    uint16_t srcStride = 0; ///< Rows from one strip to the next
    uint32_t dstStride = 0; ///< Elements from one row, column or strip to the next
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    bool reluEn = false;
    uint8_t unitFlag = 0;
    uint8_t dualDstCtl = 0; ///< Each Vector core gets half of the rows with 1, and of the columns with 2
    uint8_t subBlockId = 0;
    bool isChannelSplit = false;
};

struct DrainedMatrices {
    uint16_t count = 1;
    uint16_t source_stride = 0;      ///< In rows of a strip on the 950, and in fractals before it
    uint32_t destination_stride = 0; ///< In elements
    uint16_t row_step = 1;
};

DAVSIM_EXPORT_AS(Cube)
void ascendc_fixpipe(const DrainEnds& ends, const Address* scales, const AscendC::FixpipeConfig& config,
                     const DrainFields& fields, DrainedMatrices matrices);
/// With the matrices and the scales that the registers hold.
DAVSIM_EXPORT_AS(Cube) void ascendc_copy_out(const DrainEnds& ends, const DrainFields& fields, bool to_rows);

} // namespace davsim::cube

namespace davsim::ascendc {

/// Stops the program if the FixPipe has no such conversion.
QuantMode_t quant_mode_for(DataType from, DataType to, cube::Scaling scaling);

} // namespace davsim::ascendc

namespace AscendC {

inline constexpr FixpipeConfig CFG_COLUMN_MAJOR{CO2Layout::COLUMN_MAJOR};

struct Nz2DnParams {
    uint16_t dnNum = 1;
    uint16_t srcNzMatrixStride = 0;
    uint32_t dstDnMatrixStride = 0;
    uint16_t srcNzC0Stride = 0;
};

template <CO2Layout format>
struct TransformParams {
    using PARAMS = std::conditional_t<format == CO2Layout::NZ, uint8_t,
                                      std::conditional_t<format == CO2Layout::ROW_MAJOR, Nz2NdParams, Nz2DnParams>>;
};

template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 : davsim::cube::DrainFields {
    DAVSIM_INLINE constexpr FixpipeParamsArch3510() {}
    DAVSIM_INLINE constexpr FixpipeParamsArch3510(int64_t columns, int64_t rows, int64_t sourceStride,
                                                  int64_t destinationStride)
        : DrainFields{davsim::narrow<uint16_t>(columns, "nSize"), davsim::narrow<uint16_t>(rows, "mSize"),
                      davsim::narrow<uint16_t>(sourceStride, "srcStride"),
                      davsim::narrow<uint32_t>(destinationStride, "dstStride")} {}

    DAVSIM_INLINE constexpr davsim::cube::DrainedMatrices davsim_matrices() const {
        if constexpr (format == CO2Layout::ROW_MAJOR) {
            return {params.ndNum, params.srcNdStride, params.dstNdStride};
        } else if constexpr (format == CO2Layout::COLUMN_MAJOR) {
            return {params.dnNum, params.srcNzMatrixStride, params.dstDnMatrixStride, params.srcNzC0Stride};
        } else {
            return {};
        }
    }

    typename TransformParams<format>::PARAMS params{};
};

template <CO2Layout format = CO2Layout::ROW_MAJOR>
using FixpipeParamsC310 = FixpipeParamsArch3510<format>;

#define DAVSIM_FIXPIPE(Destination)                                                                                    \
    template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR>                                     \
    DAVSIM_INLINE void Fixpipe(const Destination<T>& dst, const LocalTensor<U>& src,                                   \
                               const FixpipeParamsArch3510<config.format>& params) {                                   \
        davsim::cube::ascendc_fixpipe(davsim::cube::ends_of(dst, src), nullptr, config, params,                        \
                                      params.davsim_matrices());                                                       \
    }                                                                                                                  \
    template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR>                                     \
    DAVSIM_INLINE void Fixpipe(const Destination<T>& dst, const LocalTensor<U>& src,                                   \
                               const LocalTensor<uint64_t>& scales,                                                    \
                               const FixpipeParamsArch3510<config.format>& params) {                                   \
        const davsim::Address address = scales.davsim_address();                                                       \
        davsim::cube::ascendc_fixpipe(davsim::cube::ends_of(dst, src), &address, config, params,                       \
                                      params.davsim_matrices());                                                       \
    }
DAVSIM_FIXPIPE(GlobalTensor)
DAVSIM_FIXPIPE(LocalTensor)
#undef DAVSIM_FIXPIPE

} // namespace AscendC
