// Compare, Select and GatherMask.
#pragma once

#include "ascendc/vector_mask.h"
#include "davsim/intrinsics/select.h"

namespace AscendC {

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

/// Reserved: it changes nothing.
enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::VERSION_V2;

struct GatherMaskParams {
    constexpr GatherMaskParams() = default;
    DAVSIM_INLINE constexpr GatherMaskParams(int64_t blockStride, int64_t repeats, int64_t repeatStride,
                                             int64_t patternStride)
        : src0BlockStride(davsim::narrow<uint8_t>(blockStride, "src0BlockStride")),
          repeatTimes(davsim::narrow<uint16_t>(repeats, "repeatTimes")),
          src0RepeatStride(davsim::narrow<uint16_t>(repeatStride, "src0RepeatStride")),
          src1RepeatStride(davsim::narrow<uint8_t>(patternStride, "src1RepeatStride")) {}

    uint8_t src0BlockStride = 1;
    uint16_t repeatTimes = 0;
    uint16_t src0RepeatStride = 8;
    uint8_t src1RepeatStride = 8;
};

} // namespace AscendC

namespace davsim::ascendc {

/// The second source of a Compare or Select.
struct TensorOrScalar {
    Strided tensor;
    uint64_t scalar = 0;
    bool is_scalar = false;
};
template <typename T>
DAVSIM_INLINE constexpr TensorOrScalar scalar_source(T value) {
    return {{}, bits_of_value(value), true};
}

DAVSIM_EXPORT_AS(Vector)
void compare_call(AscendC::CMPMODE mode, DataType type, const LaneRequest& request, Address bits, const Strided& a,
                  const TensorOrScalar& b);
DAVSIM_EXPORT_AS(Vector)
void compare_to_register_call(AscendC::CMPMODE mode, DataType type, const LaneRequest& request, const Strided& a,
                              const Strided& b);

DAVSIM_EXPORT_AS(Vector)
void select_call(AscendC::SELMODE mode, DataType type, const LaneRequest& request, const Strided& d, Address bits,
                 const Strided& a, const TensorOrScalar& b);
/// The compare register stands in for one operand: the bits, the scalar, or the address of the bits, by `mode`.
/// With a scalar, `b` is the bits.
DAVSIM_EXPORT_AS(Vector)
void select_by_register_call(AscendC::SELMODE mode, DataType type, const LaneRequest& request, const Strided& d,
                             const Strided& a, const Strided& b);

/// `pattern` is 1 to 7, or else `bits` is not null. Gives how many elements were kept.
DAVSIM_EXPORT_AS(Vector)
uint64_t gather_mask_call(DataType type, Address d, Address a, uint8_t pattern, const Address* bits, bool counts,
                          uint32_t count, const AscendC::GatherMaskParams& params);

/// The instruction alone: in counter mode the mask counts each repeat's elements. Pattern 0 keeps by `bits`.
DAVSIM_EXPORT_AS(Vector)
void pack_under_mask(DataType type, uint8_t pattern, Address d, Address a, Address bits,
                     const AscendC::GatherMaskParams& params);

/// `a < b`, which computes nothing until it is assigned to a tensor of bits.
struct TensorComparison {
    struct Bits {
        Address address;

        template <typename U>
        DAVSIM_INLINE Bits(const AscendC::LocalTensor<U>& tensor) : address(tensor.davsim_address()) {}
    };

    AscendC::CMPMODE mode;
    DataType type;
    uint32_t count;
    Address a;
    Address b;

    DAVSIM_INLINE void davsim_assign_to(Bits dst) const {
        compare_call(mode, type, counted(count), dst.address, a, {b});
    }
};

} // namespace davsim::ascendc

#define DAVSIM_MASK_PARAMETERS(Params) davsim::ascendc::Mask mask, int64_t repeatTime, const Params &params
#define DAVSIM_MASKED davsim::ascendc::masked(mask, repeatTime, isSetMask)
#define DAVSIM_STRIDED(tensor)                                                                                         \
    davsim::Strided(tensor.davsim_address(), {params.tensor##BlkStride, params.tensor##RepStride})

#define DAVSIM_COMPARE_SCALAR(Name)                                                                                    \
    template <typename T, typename U>                                                                                  \
    DAVSIM_INLINE void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src, davsim::ascendc::ScalarOf<T> scalar, \
                            CMPMODE cmpMode, uint32_t count) {                                                         \
        davsim::ascendc::compare_call(cmpMode, DAVSIM_ACCEPTED(Compare, T), davsim::ascendc::counted(count),           \
                                      dst.davsim_address(), src.davsim_address(),                                      \
                                      davsim::ascendc::scalar_source(scalar));                                         \
    }                                                                                                                  \
    template <typename T, typename U, bool isSetMask = true>                                                           \
    DAVSIM_INLINE void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src, davsim::ascendc::ScalarOf<T> scalar, \
                            CMPMODE cmpMode, DAVSIM_MASK_PARAMETERS(UnaryRepeatParams)) {                              \
        davsim::ascendc::compare_call(cmpMode, DAVSIM_ACCEPTED(Compare, T), DAVSIM_MASKED, dst.davsim_address(),       \
                                      DAVSIM_STRIDED(src), davsim::ascendc::scalar_source(scalar));                    \
    }

#define DAVSIM_OPERATOR(symbol, mode)                                                                                  \
    template <typename T>                                                                                              \
    DAVSIM_INLINE davsim::ascendc::TensorComparison operator symbol(const LocalTensor<T>& src0,                        \
                                                                    const LocalTensor<T>& src1) {                      \
        return {CMPMODE::mode, DAVSIM_ACCEPTED(Compare, T), src0.GetSize(), src0.davsim_address(),                     \
                src1.davsim_address()};                                                                                \
    }

namespace AscendC {

template <typename T, typename U>
DAVSIM_INLINE void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                           CMPMODE cmpMode, uint32_t count) {
    davsim::ascendc::compare_call(cmpMode, DAVSIM_ACCEPTED(Compare, T), davsim::ascendc::counted(count),
                                  dst.davsim_address(), src0.davsim_address(), {src1.davsim_address()});
}
template <typename T, typename U, bool isSetMask = true>
DAVSIM_INLINE void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                           CMPMODE cmpMode, DAVSIM_MASK_PARAMETERS(BinaryRepeatParams)) {
    davsim::ascendc::compare_call(cmpMode, DAVSIM_ACCEPTED(Compare, T), DAVSIM_MASKED, dst.davsim_address(),
                                  DAVSIM_STRIDED(src0), {DAVSIM_STRIDED(src1)});
}
/// One repeat, into the compare register.
template <typename T, bool isSetMask = true>
DAVSIM_INLINE void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE cmpMode,
                           davsim::ascendc::Mask mask, const BinaryRepeatParams& params) {
    davsim::ascendc::compare_to_register_call(cmpMode, DAVSIM_ACCEPTED(Compare, T),
                                              davsim::ascendc::masked(mask, 1, isSetMask), DAVSIM_STRIDED(src0),
                                              DAVSIM_STRIDED(src1));
}

// clang-format off
DAVSIM_COMPARE_SCALAR(Compares) DAVSIM_COMPARE_SCALAR(CompareScalar)

DAVSIM_OPERATOR(<, LT) DAVSIM_OPERATOR(>, GT) DAVSIM_OPERATOR(==, EQ)
DAVSIM_OPERATOR(<=, LE) DAVSIM_OPERATOR(>=, GE) DAVSIM_OPERATOR(!=, NE)

template <typename T>
DAVSIM_INLINE void SetCmpMask(const LocalTensor<T>& src) { davsim::load_compare_register(src.davsim_address()); }
template <typename T>
DAVSIM_INLINE void GetCmpMask(const LocalTensor<T>& dst) { davsim::store_compare_register(dst.davsim_address()); }
// clang-format on

template <typename T, typename U>
DAVSIM_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                          const LocalTensor<T>& src1, SELMODE selMode, uint32_t count) {
    davsim::ascendc::select_call(selMode, DAVSIM_ACCEPTED(Select, T), davsim::ascendc::counted(count),
                                 dst.davsim_address(), selMask.davsim_address(), src0.davsim_address(),
                                 {src1.davsim_address()});
}
template <typename T, typename U>
DAVSIM_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                          davsim::ascendc::ScalarOf<T> src1, SELMODE selMode, uint32_t count) {
    davsim::ascendc::select_call(selMode, DAVSIM_ACCEPTED(Select, T), davsim::ascendc::counted(count),
                                 dst.davsim_address(), selMask.davsim_address(), src0.davsim_address(),
                                 davsim::ascendc::scalar_source(src1));
}
template <typename T, typename U, bool isSetMask = true>
DAVSIM_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                          const LocalTensor<T>& src1, SELMODE selMode, DAVSIM_MASK_PARAMETERS(BinaryRepeatParams)) {
    davsim::ascendc::select_call(selMode, DAVSIM_ACCEPTED(Select, T), DAVSIM_MASKED, DAVSIM_STRIDED(dst),
                                 selMask.davsim_address(), DAVSIM_STRIDED(src0), {DAVSIM_STRIDED(src1)});
}
template <typename T, typename U, bool isSetMask = true>
DAVSIM_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                          davsim::ascendc::ScalarOf<T> src1, SELMODE selMode,
                          DAVSIM_MASK_PARAMETERS(BinaryRepeatParams)) {
    davsim::ascendc::select_call(selMode, DAVSIM_ACCEPTED(Select, T), DAVSIM_MASKED, DAVSIM_STRIDED(dst),
                                 selMask.davsim_address(), DAVSIM_STRIDED(src0), davsim::ascendc::scalar_source(src1));
}

/// After SetVectorMask, and SetCmpMask of a tensor that holds the scalar.
template <typename T, typename U>
DAVSIM_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                          int64_t repeatTime, const BinaryRepeatParams& params) {
    davsim::ascendc::select_by_register_call(SELMODE::VSEL_TENSOR_SCALAR_MODE, DAVSIM_ACCEPTED(Select, T),
                                             davsim::ascendc::masked(MASK_PLACEHOLDER, repeatTime, false),
                                             DAVSIM_STRIDED(dst), DAVSIM_STRIDED(src0), selMask.davsim_address());
}
/// After SetVectorMask, and SetCmpMask of the bits or of a tensor that holds their address.
template <typename T, SELMODE selMode>
DAVSIM_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                          int64_t repeatTime, const BinaryRepeatParams& params) {
    static_assert(selMode != SELMODE::VSEL_TENSOR_SCALAR_MODE, "With a scalar, call Select(dst, selMask, src0, ...)");
    davsim::ascendc::select_by_register_call(selMode, DAVSIM_ACCEPTED(Select, T),
                                             davsim::ascendc::masked(MASK_PLACEHOLDER, repeatTime, false),
                                             DAVSIM_STRIDED(dst), DAVSIM_STRIDED(src0), DAVSIM_STRIDED(src1));
}

template <typename T, typename U, GatherMaskMode mode = defaultGatherMaskMode>
DAVSIM_INLINE void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<U>& src1Pattern,
                              bool reduceMode, uint32_t mask, const GatherMaskParams& params, uint64_t& rsvdCnt) {
    const davsim::Address bits = src1Pattern.davsim_address();
    rsvdCnt = davsim::ascendc::gather_mask_call(davsim::ascendc::element_type<T>(), dst.davsim_address(),
                                                src0.davsim_address(), 0, &bits, reduceMode, mask, params);
}
template <typename T, GatherMaskMode mode = defaultGatherMaskMode>
DAVSIM_INLINE void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, uint8_t src1Pattern,
                              bool reduceMode, uint32_t mask, const GatherMaskParams& params, uint64_t& rsvdCnt) {
    rsvdCnt = davsim::ascendc::gather_mask_call(davsim::ascendc::element_type<T>(), dst.davsim_address(),
                                                src0.davsim_address(), src1Pattern, nullptr, reduceMode, mask, params);
}

// clang-format off
// The 950 has forms of these that take any scalar.
DAVSIM_BEFORE_950(DAVSIM_REFUSE_OTHER_SCALAR(Compares, const LocalTensor<U>&, const LocalTensor<T>&, S))
DAVSIM_BEFORE_950(DAVSIM_REFUSE_OTHER_SCALAR(CompareScalar, const LocalTensor<U>&, const LocalTensor<T>&, S))
DAVSIM_BEFORE_950(DAVSIM_REFUSE_OTHER_SCALAR(Select, const LocalTensor<T>&, const LocalTensor<U>&,
                                             const LocalTensor<T>&, S, SELMODE, V))
// clang-format on

} // namespace AscendC

#undef DAVSIM_MASK_PARAMETERS
#undef DAVSIM_MASKED
#undef DAVSIM_STRIDED
#undef DAVSIM_COMPARE_SCALAR
#undef DAVSIM_OPERATOR
