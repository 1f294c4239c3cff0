// Reductions: of a whole tensor, and of each repeat, block or pair.
#pragma once

#include "ascendc/vector_mask.h"
#include "davsim/intrinsics/reduce.h"

namespace AscendC {

enum class ReduceType : uint8_t { SUM, MAX, MIN };
enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };

} // namespace AscendC

namespace davsim::ascendc {

struct ReduceStrides {
    int64_t dst_repeat;
    int64_t src_block;
    int64_t src_repeat;
};

/// One instruction, under the core's mask and saturation flag.
DAVSIM_EXPORT_AS(Vector)
void reduce_call(AscendC::ReduceType op, ReduceSpan span, DataType type, const LaneRequest& request, Address d,
                 Address a, const ReduceStrides& strides,
                 AscendC::ReduceOrder order = AscendC::ReduceOrder::ORDER_ONLY_VALUE);

/// All lanes to one value, in as many rounds through `scratch` as that takes.
DAVSIM_EXPORT_AS(Vector)
void reduce_tensor(AscendC::ReduceType op, DataType type, const LaneRequest& request, Address d, Address a,
                   Address scratch, int64_t src_repeat_stride, bool with_index);

/// As `masked`, for the reductions of a whole tensor, which may have more than the 255 repeats of one instruction.
DAVSIM_INLINE constexpr LaneRequest masked_at_length(Mask mask, int32_t repeats) {
    return {mask, static_cast<uint32_t>(repeats), false, true};
}

} // namespace davsim::ascendc

#define DAVSIM_REDUCE_STRIDES int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride
#define DAVSIM_MASK_FIRST davsim::ascendc::Mask mask, int64_t repeatTime
#define DAVSIM_REPEAT_FIRST int64_t repeatTime, davsim::ascendc::Mask mask
#define DAVSIM_REDUCE(op, span, ...)                                                                                   \
    davsim::ascendc::reduce_call(op, davsim::ReduceSpan::span, DAVSIM_ACCEPTED(Reduce##span, T),                       \
                                 davsim::ascendc::masked(mask, repeatTime, isSetMask), dst.davsim_address(),           \
                                 src.davsim_address(), {dstRepStride, srcBlkStride, srcRepStride}, __VA_ARGS__)

#define DAVSIM_VALUES_ONLY(Name, op, span, LANES)                                                                      \
    template <typename T, bool isSetMask = true>                                                                       \
    DAVSIM_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, LANES, DAVSIM_REDUCE_STRIDES) {      \
        DAVSIM_REDUCE(ReduceType::op, span, ReduceOrder::ORDER_ONLY_VALUE);                                            \
    }

#define DAVSIM_EXTREMUM(Name, op)                                                                                      \
    template <typename T, bool isSetMask = true>                                                                       \
    DAVSIM_INLINE void Whole##Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, DAVSIM_MASK_FIRST,            \
                                   DAVSIM_REDUCE_STRIDES, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {        \
        DAVSIM_REDUCE(ReduceType::op, Repeat, order);                                                                  \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& tmp,           \
                            int32_t count, bool calIndex = false) {                                                    \
        davsim::ascendc::reduce_tensor(ReduceType::op, DAVSIM_ACCEPTED(Name, T), davsim::ascendc::counted(count),      \
                                       dst.davsim_address(), src.davsim_address(), tmp.davsim_address(),               \
                                       davsim::blocks_per_repeat, calIndex);                                           \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    DAVSIM_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& tmp,           \
                            davsim::ascendc::Mask mask, int32_t repeatTime, int64_t srcRepStride,                      \
                            bool calIndex = false) {                                                                   \
        davsim::ascendc::reduce_tensor(ReduceType::op, DAVSIM_ACCEPTED(Name, T),                                       \
                                       davsim::ascendc::masked_at_length(mask, repeatTime), dst.davsim_address(),      \
                                       src.davsim_address(), tmp.davsim_address(), srcRepStride, calIndex);            \
    }

#define DAVSIM_BY_REDUCE_TYPE(Name, span, order, ...)                                                                  \
    template <ReduceType reduceType, typename T, typename U, bool isSetMask = true>                                    \
    DAVSIM_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, DAVSIM_MASK_FIRST, __VA_ARGS__) {    \
        static_assert(std::is_same_v<T, U>, "On Atlas A2 a reduction gives the type of its source");                   \
        DAVSIM_REDUCE(reduceType, span, order);                                                                        \
    }

namespace AscendC {

// clang-format off
DAVSIM_VALUES_ONLY(WholeReduceSum, SUM, Repeat, DAVSIM_MASK_FIRST)
DAVSIM_VALUES_ONLY(BlockReduceSum, SUM, Block, DAVSIM_REPEAT_FIRST)
DAVSIM_VALUES_ONLY(BlockReduceMax, MAX, Block, DAVSIM_REPEAT_FIRST)
DAVSIM_VALUES_ONLY(BlockReduceMin, MIN, Block, DAVSIM_REPEAT_FIRST)
DAVSIM_VALUES_ONLY(PairReduceSum, SUM, Pair, DAVSIM_REPEAT_FIRST)

DAVSIM_EXTREMUM(ReduceMax, MAX)
DAVSIM_EXTREMUM(ReduceMin, MIN)

DAVSIM_BY_REDUCE_TYPE(ReducePairElem, Pair, ReduceOrder::ORDER_ONLY_VALUE, DAVSIM_REDUCE_STRIDES)
DAVSIM_BY_REDUCE_TYPE(ReduceDataBlock, Block, ReduceOrder::ORDER_ONLY_VALUE, DAVSIM_REDUCE_STRIDES)
DAVSIM_BY_REDUCE_TYPE(ReduceRepeat, Repeat, order, DAVSIM_REDUCE_STRIDES,
                      ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX)

template <typename T, bool isSetMask = true>
DAVSIM_INLINE void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, DAVSIM_REPEAT_FIRST,
                                   [[maybe_unused]] int64_t dstBlkStride, int64_t srcBlkStride, int64_t dstRepStride,
                                   int64_t srcRepStride) {
    DAVSIM_REDUCE(ReduceType::SUM, Repeat, ReduceOrder::ORDER_ONLY_VALUE);
}
// clang-format on

template <typename T, bool isSetMask = true>
DAVSIM_INLINE void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& tmp,
                             int32_t count) {
    davsim::ascendc::reduce_tensor(ReduceType::SUM, DAVSIM_ACCEPTED(ReduceSum, T),
                                   davsim::ascendc::counted(count, isSetMask), dst.davsim_address(),
                                   src.davsim_address(), tmp.davsim_address(), davsim::blocks_per_repeat, false);
}
template <typename T>
DAVSIM_INLINE void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& tmp,
                             davsim::ascendc::Mask mask, int32_t repeatTime, int64_t srcRepStride) {
    davsim::ascendc::reduce_tensor(ReduceType::SUM, DAVSIM_ACCEPTED(ReduceSum, T),
                                   davsim::ascendc::masked_at_length(mask, repeatTime), dst.davsim_address(),
                                   src.davsim_address(), tmp.davsim_address(), srcRepStride, false);
}

template <typename T>
DAVSIM_INLINE T GetReduceRepeatSumSpr() {
    return davsim::value_of_bits<T>(davsim::read_sum_register());
}
/// The older name. With no type it gives the register's bits.
template <typename T = int64_t>
DAVSIM_INLINE T GetAccVal() {
    return GetReduceRepeatSumSpr<T>();
}

/// The index comes as the bits of an integer.
template <typename T>
DAVSIM_INLINE void GetReduceRepeatMaxMinSpr(T& maxMinValue, T& maxMinIndex) {
    const davsim::Extremum extremum = davsim::read_extremum_register();
    maxMinValue = davsim::value_of_bits<T>(extremum.bits);
    maxMinIndex = davsim::value_of_bits<T>(extremum.index);
}
/// The older name.
template <typename T>
DAVSIM_INLINE void GetReduceMaxMinCount(T& maxMinValue, T& maxMinIndex) {
    GetReduceRepeatMaxMinSpr(maxMinValue, maxMinIndex);
}

} // namespace AscendC

#undef DAVSIM_REDUCE_STRIDES
#undef DAVSIM_MASK_FIRST
#undef DAVSIM_REPEAT_FIRST
#undef DAVSIM_REDUCE
#undef DAVSIM_VALUES_ONLY
#undef DAVSIM_EXTREMUM
#undef DAVSIM_BY_REDUCE_TYPE
