// Names that the vendor's manual leaves out, and that published kernels use all the same.
#pragma once

#include "ascendc/system.h"
#include "ascendc/vector_mask.h"
#include "davsim/intrinsics/select.h"

/// A struct from its bytes, at compile time.
template <typename T>
constexpr T convert_from_bytes(const uint8_t* bytes) {
    struct {
        uint8_t bytes[sizeof(T)];
    } copy{};
    for (unsigned i = 0; i < sizeof(T); ++i) {
        copy.bytes[i] = bytes[i];
    }
    return __builtin_bit_cast(T, copy);
}

#define __host_aicore__ __host__ __aicore__
#define PRELOAD(length) ::AscendC::ICachePreLoad(length)

namespace davsim::ascendc {

/// A count of any type. The conversion is a worse match than any other, so a kernel's own function of the same name
/// wins.
struct AnyCount {
    template <typename T>
    DAVSIM_INLINE constexpr AnyCount(T count) : value(count) {}
    uint64_t value;
};

} // namespace davsim::ascendc

namespace AscendC {

/// The first of the flags that SyncAll keeps for itself.
constexpr uint16_t SYNC_AIC_FLAG = 11;

DAVSIM_INLINE constexpr uint64_t CeilDiv(davsim::ascendc::AnyCount count, davsim::ascendc::AnyCount unit) {
    return unit.value == 0 ? 0 : (count.value + unit.value - 1) / unit.value;
}

DAVSIM_INLINE constexpr uint64_t ConstCeil(davsim::ascendc::AnyCount count, davsim::ascendc::AnyCount unit) {
    return CeilDiv(count, unit);
}

/// Keeps the compiler from moving accesses past it, and is no instruction. A kernel's own function of the name wins.
template <typename... None>
DAVSIM_INLINE std::enable_if_t<sizeof...(None) == 0> Barrier() {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

template <typename T, typename... Choices>
DAVSIM_INLINE constexpr bool SupportType() {
    return (std::is_same_v<T, Choices> || ...);
}

using TrueType = std::true_type;
using FalseType = std::false_type;

struct AscendCUtils {
    template <typename T>
    static DAVSIM_INLINE void SetMask(int32_t length) {
        SetVectorMask<T>(length);
    }
    template <typename T>
    static DAVSIM_INLINE void SetMask(uint64_t high, uint64_t low) {
        SetVectorMask<T>(high, low);
    }
    template <typename T>
    static DAVSIM_INLINE void SetMaskCount() {
        AscendC::SetMaskCount();
    }
    template <typename T>
    static DAVSIM_INLINE void SetMaskNorm() {
        AscendC::SetMaskNorm();
    }
    static DAVSIM_INLINE int64_t GetRsvdCnt() { return static_cast<int64_t>(davsim::read_kept_register()); }
    static DAVSIM_INLINE void ResetMask() { AscendC::ResetMask(); }
    /// 0 saturates floats, and 1 lets them overflow to infinity.
    static DAVSIM_INLINE void SetOverflow(uint64_t overflows) {
        SetSaturationFlag<SaturationMode::FLOAT>(overflows == 0);
    }
    static DAVSIM_INLINE constexpr int32_t GetC0Count(int32_t elementBytes) {
        return int32_t{davsim::block_bytes} / elementBytes;
    }
};

} // namespace AscendC

// What ORIG_DTYPE_* and FORMAT_* are compared with in `#if`. As macros they would break a host's `ge::DT_FLOAT`, so
// only a build that defines one of those has them. Later chips' types are here because `#if` takes an unknown name
// for 0, which is DT_FLOAT.
#ifdef DAVSIM_TYPE_NUMBERS
#define DT_FLOAT 0
#define DT_FLOAT16 1
#define DT_INT8 2
#define DT_INT32 3
#define DT_UINT8 4
#define DT_INT16 6
#define DT_UINT16 7
#define DT_UINT32 8
#define DT_INT64 9
#define DT_UINT64 10
#define DT_DOUBLE 11
#define DT_BOOL 12
#define DT_COMPLEX64 16
#define DT_COMPLEX128 17
#define DT_BF16 27
#define DT_UNDEFINED 28
#define DT_INT4 29
#define DT_UINT1 30
#define DT_COMPLEX32 33
#define DT_HIFLOAT8 34
#define DT_FLOAT8_E5M2 35
#define DT_FLOAT8_E4M3FN 36
#define DT_FLOAT8_E8M0 37
#define DT_FLOAT4_E2M1 40
#define DT_FLOAT4_E1M2 41
#define FORMAT_NCHW 0
#define FORMAT_NHWC 1
#define FORMAT_ND 2
#define FORMAT_NC1HWC0 3
#define FORMAT_FRACTAL_Z 4
#define FORMAT_NDHWC 27
#define FORMAT_FRACTAL_NZ 29
#define FORMAT_NCDHW 30
#define FORMAT_NDC1HWC0 32
#define FORMAT_FRACTAL_Z_3D 33
#endif
