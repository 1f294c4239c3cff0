// The host's search for a TCubeTiling. Setters only record, and return 0; GetTiling judges the whole.
#pragma once

#include <array>

#include "ascendc/cube_tiling.h"
#include "tiling/matmul_tilingdata.h"
#include "tiling/platform/platform_ascendc.h"

namespace matmul_tiling {

// NOLINTBEGIN(performance-enum-size): hosts store these in 32 bits
enum class TPosition {
    GM,
    A1,
    A2,
    B1,
    B2,
    C1,
    C2,
    CO1,
    CO2,
    VECIN,
    VECOUT,
    VECCALC,
    LCM = VECCALC,
    SPM,
    SHM = SPM,
    TSCM,
    MAX
};
enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, ROW_MAJOR = ND, COLUMN_MAJOR = 8 };
/// Numbered as ge::DataType is, which hosts cast to it.
enum class DataType {
    DT_FLOAT = 0,
    DT_FLOAT16 = 1,
    DT_INT8 = 2,
    DT_INT32 = 3,
    DT_UINT8 = 4,
    DT_INT16 = 6,
    DT_UINT16 = 7,
    DT_UINT32 = 8,
    DT_INT64 = 9,
    DT_UINT64 = 10,
    DT_DOUBLE = 11,
    DT_BOOL = 12,
    DT_BF16 = 27,
    DT_BFLOAT16 = DT_BF16,
    DT_UNDEFINED = 28,
    DT_INT4 = 29,
    DT_HIFLOAT8 = 34,
    DT_FLOAT8_E5M2 = 35,
    DT_FLOAT8_E4M3FN = 36,
    DT_FLOAT8_E8M0 = 37,
    DT_FLOAT4_E2M1 = 40,
    DT_FLOAT4_E1M2 = 41,
    DT_MAX = 64
};
enum class MatrixTraverse { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType { NORMAL, HF32, MXMODE };
enum class DequantType { SCALAR, TENSOR };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT, N_BUFFER_33 };
// NOLINTEND(performance-enum-size)

#ifdef DAVSIM_OPERATOR_HOST
/// Tiling code takes its size.
struct half {
    uint16_t bits;
};
#endif

struct PlatformInfo {
    platform_ascendc::SocVersion socVersion = platform_ascendc::SocVersion::ASCEND910B;
    uint64_t l1Size = 0;
    uint64_t l0CSize = 0;
    uint64_t ubSize = 0;
    uint64_t l0ASize = 0;
    uint64_t l0BSize = 0;
};

struct MatmulConfigParams {
    int32_t mmConfigType;
    bool enableL1CacheUB;
    ScheduleType scheduleType;
    MatrixTraverse traverse;
    bool enVecND2NZ;

    MatmulConfigParams(int32_t mmConfigTypeIn = 1, bool enableL1CacheUBIn = false,
                       ScheduleType scheduleTypeIn = ScheduleType::INNER_PRODUCT,
                       MatrixTraverse traverseIn = MatrixTraverse::NOSET, bool enVecND2NZIn = false)
        : mmConfigType(mmConfigTypeIn), enableL1CacheUB(enableL1CacheUBIn), scheduleType(scheduleTypeIn),
          traverse(traverseIn), enVecND2NZ(enVecND2NZIn) {}
};

struct SysTilingTempBufSize {
    int32_t ubSize = 0;
    int32_t l1Size = 0;
    int32_t l0cSize = 0;
};

} // namespace matmul_tiling

namespace davsim::tiling {

/// In elements. One that is not above 0 is left to the search.
struct Extents {
    int32_t m = -1;
    int32_t n = -1;
    int32_t k = -1;
};

struct MatmulOperand {
    matmul_tiling::TPosition position = matmul_tiling::TPosition::GM;
    matmul_tiling::CubeFormat format = matmul_tiling::CubeFormat::ND;
    matmul_tiling::DataType type = matmul_tiling::DataType::DT_FLOAT16;
    bool transposed = false;
};

/// In bytes. What is negative is the chip's whole memory.
struct MatmulSpace {
    int64_t l1 = -1;
    int64_t l0a = -1;
    int64_t l0b = -1;
    int64_t l0c = -1;
    int64_t ub = -1;
    int64_t bias_table = -1;
};

/// Everything that the host has said.
struct MatmulRequest {
    MatmulOperand a, b, c;
    MatmulOperand bias{matmul_tiling::TPosition::GM, matmul_tiling::CubeFormat::ND, matmul_tiling::DataType::DT_FLOAT};
    bool has_bias = false;
    bool scale_per_column = false;
    bool has_mx_scales = false;
    Extents whole; ///< Its `k` is that of A
    int32_t whole_kb = -1;
    Extents computed;
    bool split_k = false;
    int32_t cores = -1;
    Extents single, single_min, single_max, single_multiple;
    Extents base, base_min, base_max;
    MatmulSpace space;
    matmul_tiling::MatrixTraverse traverse = matmul_tiling::MatrixTraverse::NOSET;
    int32_t batch = 0;
    std::array<int32_t, 5> a_layout{}, b_layout{}, c_layout{};
};

/// False, with the reason on stderr, if no tiling is legal. `cores` gets the cores along each axis.
DAVSIM_EXPORT bool find_matmul_tiling(const MatmulRequest& request, ::TCubeTiling& tiling, Extents& cores);

} // namespace davsim::tiling

namespace matmul_tiling {

class MatmulApiTilingBase {
public:
    MatmulApiTilingBase() = default;
    explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC& /*ascendcPlatform*/) {}
    explicit MatmulApiTilingBase(const PlatformInfo& platform) {
        const auto bytes = [](uint64_t size) { return static_cast<int64_t>(size); };
        request_.space = {bytes(platform.l1Size), bytes(platform.l0ASize), bytes(platform.l0BSize),
                          bytes(platform.l0CSize), bytes(platform.ubSize)};
    }

    int32_t SetAType(TPosition pos, CubeFormat type, DataType dataType, bool isTrans = false) {
        return set(request_.a, {pos, type, dataType, isTrans});
    }
    int32_t SetBType(TPosition pos, CubeFormat type, DataType dataType, bool isTrans = false) {
        return set(request_.b, {pos, type, dataType, isTrans});
    }
    int32_t SetCType(TPosition pos, CubeFormat type, DataType dataType) {
        return set(request_.c, {pos, type, dataType});
    }
    int32_t SetBiasType(TPosition pos, CubeFormat type, DataType dataType) {
        return set(request_.bias, {pos, type, dataType});
    }
    int32_t EnableBias(bool isBiasIn = false) { return set(request_.has_bias, isBiasIn); }
    int32_t SetBias(bool isBiasIn = false) { return EnableBias(isBiasIn); }
    /// A tiling for a dense B also fits a sparse one, which is smaller.
    int32_t SetSparse(bool /*isSparseIn*/ = false) { return 0; }
    int32_t SetDequantType(DequantType type) { return set(request_.scale_per_column, type == DequantType::TENSOR); }

    int32_t SetShape(int32_t m, int32_t n, int32_t k) { return set(request_.computed, {m, n, k}); }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb) {
        request_.whole_kb = kb;
        return set(request_.whole, {m, n, ka});
    }

    int32_t SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
        return set(request_.a_layout, {b, s, n, g, d});
    }
    int32_t SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
        return set(request_.b_layout, {b, s, n, g, d});
    }
    int32_t SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
        return set(request_.c_layout, {b, s, n, g, d});
    }
    int32_t SetBatchNum(int32_t batch) { return set(request_.batch, batch); }
    int32_t SetBatchInfoForNormal(int32_t batchA, int32_t batchB, int32_t m, int32_t n, int32_t k) {
        SetBatchNum(batchA > batchB ? batchA : batchB);
        SetALayout(batchA, m, 1, 1, k);
        SetBLayout(batchB, n, 1, 1, k);
        return SetCLayout(request_.batch, m, 1, 1, n);
    }

    int32_t SetFixSplit(int32_t baseM = -1, int32_t baseN = -1, int32_t baseK = -1) {
        // Shipped operators pass any number of rows, ignore the result, and leave the choice to GetTiling.
        if (baseM > 0 && baseM % 16 != 0) {
            return -1;
        }
        return set(request_.base, {baseM, baseN, baseK});
    }
    int32_t SetSplitRange(int32_t maxM = -1, int32_t maxN = -1, int32_t maxK = -1, int32_t minM = -1, int32_t minN = -1,
                          int32_t minK = -1) {
        request_.base_min = {minM, minN, minK};
        return set(request_.base_max, {maxM, maxN, maxK});
    }
    int32_t SetBufferSpace(int32_t l1Size = -1, int32_t l0CSize = -1, int32_t ubSize = -1, int32_t btSize = -1) {
        davsim::tiling::MatmulSpace& space = request_.space;
        const auto keep = [](int32_t given, int64_t old) { return given < 0 ? old : given; };
        return set(space, {keep(l1Size, space.l1), space.l0a, space.l0b, keep(l0CSize, space.l0c),
                           keep(ubSize, space.ub), keep(btSize, space.bias_table)});
    }
    int32_t SetTraverse(MatrixTraverse traverse) { return set(request_.traverse, traverse); }

    /// Every tiling from here suits both the Norm and the MDL template, so only the order matters.
    void SetMatmulConfigParams(const MatmulConfigParams& params) {
        if (params.traverse != MatrixTraverse::NOSET) {
            SetTraverse(params.traverse);
        }
    }
    void SetMatmulConfigParams(int32_t mmConfigType = 1, bool enableL1CacheUB = false,
                               ScheduleType scheduleType = ScheduleType::INNER_PRODUCT,
                               MatrixTraverse traverse = MatrixTraverse::NOSET, bool enVecND2NZ = false) {
        SetMatmulConfigParams(MatmulConfigParams(mmConfigType, enableL1CacheUB, scheduleType, traverse, enVecND2NZ));
    }
    int32_t SetMadType(MatrixMadType type) { return set(request_.has_mx_scales, type == MatrixMadType::MXMODE); }
    /// The search leaves room in L1 for MX scales wherever they come from.
    int32_t SetScaleAType(TPosition /*pos*/, CubeFormat /*type*/, bool /*isTrans*/ = false) {
        return SetMadType(MatrixMadType::MXMODE);
    }
    int32_t SetScaleBType(TPosition /*pos*/, CubeFormat /*type*/, bool /*isTrans*/ = true) {
        return SetMadType(MatrixMadType::MXMODE);
    }
    /// The vendor reserves this, and it changes nothing on the chip either.
    int32_t SetDoubleBuffer(bool /*a*/, bool /*b*/, bool /*c*/, bool /*bias*/, bool /*transND2NZ*/ = true,
                            bool /*transNZ2ND*/ = true) {
        return 0;
    }

    /// -1 if no tiling is legal.
    int64_t GetTiling(::TCubeTiling& tiling) {
        if (!davsim::tiling::find_matmul_tiling(request_, found_, cores_)) {
            return -1;
        }
        return set(tiling, found_);
    }
    int64_t GetTiling(optiling::TCubeTiling& tiling) {
        ::TCubeTiling plain;
        return GetTiling(plain) == -1 ? -1 : set(tiling, __builtin_bit_cast(optiling::TCubeTiling, plain));
    }

    int32_t GetBaseM() const { return found_.baseM; }
    int32_t GetBaseN() const { return found_.baseN; }
    int32_t GetBaseK() const { return found_.baseK; }

protected:
    template <typename T>
    static int32_t set(T& field, const T& value) {
        field = value;
        return 0;
    }

    davsim::tiling::MatmulRequest request_;
    ::TCubeTiling found_;
    davsim::tiling::Extents cores_;
};

class MatmulApiTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;

    int32_t SetDim(int32_t dim) { return set(request_.cores, dim); }
    int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1) { return set(request_.single, {m, n, k}); }
    int32_t SetSingleRange(int32_t maxM = -1, int32_t maxN = -1, int32_t maxK = -1, int32_t minM = -1,
                           int32_t minN = -1, int32_t minK = -1) {
        request_.single_min = {minM, minN, minK};
        return set(request_.single_max, {maxM, maxN, maxK});
    }
    int32_t SetAlignSplit(int32_t m, int32_t n, int32_t k) { return set(request_.single_multiple, {m, n, k}); }
    void EnableMultiCoreSplitK(bool flag) { request_.split_k = flag; }
    void SetSplitK(bool flag) { EnableMultiCoreSplitK(flag); }

    /// These two give -1 until GetTiling has succeeded.
    int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const {
        m = found_.singleCoreM;
        n = found_.singleCoreN;
        k = found_.singleCoreK;
        return found_.usedCoreNum > 0 ? 0 : -1;
    }
    int32_t GetCoreNum(int32_t& dim, int32_t& mDim, int32_t& nDim) const {
        dim = found_.usedCoreNum;
        mDim = cores_.m;
        nDim = cores_.n;
        return found_.usedCoreNum > 0 ? 0 : -1;
    }
};

/// The matrices of a batch go through one core, one after another.
class BatchMatmulTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;

    int32_t GetCoreNum(int32_t& dim, int32_t& mDim, int32_t& nDim, int32_t& batchCoreM, int32_t& batchCoreN) const {
        dim = mDim = nDim = batchCoreM = batchCoreN = found_.usedCoreNum;
        return found_.usedCoreNum > 0 ? 0 : -1;
    }
};

} // namespace matmul_tiling

inline int32_t MatmulGetTmpBufSizeV2(const TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& bufSize) {
    bufSize = {tiling.shareUbSize, tiling.shareL1Size, tiling.shareL0CSize};
    return 0;
}
inline int32_t MatmulGetTmpBufSize(const optiling::TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& bufSize) {
    return MatmulGetTmpBufSizeV2(__builtin_bit_cast(TCubeTiling, tiling), bufSize);
}
inline constexpr auto& MultiCoreMatmulGetTmpBufSize = MatmulGetTmpBufSize;
inline constexpr auto& MultiCoreMatmulGetTmpBufSizeV2 = MatmulGetTmpBufSizeV2;
inline constexpr auto& BatchMatmulGetTmpBufSize = MatmulGetTmpBufSize;
inline constexpr auto& BatchMatmulGetTmpBufSizeV2 = MatmulGetTmpBufSizeV2;
