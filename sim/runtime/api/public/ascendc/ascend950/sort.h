// The Ascend 950's Sort, of any type and in either direction.
#pragma once

#include "ascendc/ascend950/lane_call.h"
#include "ascendc/rows/operand.h"
#include "ascendc/rows/sort_config.h"

namespace davsim::ascendc {

namespace accepts {
// clang-format off
DAVSIM_TAKES_AS(SortedValue, "Sort", (DAVSIM_ANY_NUMBER))
DAVSIM_TAKES_AS(SortedIndex, "The index of Sort", (int32_t, uint32_t, DAVSIM_64_BITS))
// clang-format on
} // namespace accepts

struct SortOperands {
    rowwise::Operand values, src, indices{}, src_indices{};
};
DAVSIM_EXPORT_AS(Vector)
void sort_call(const AscendC::SortConfig& config, const SortOperands& operands, rowwise::Operand tmp, uint32_t count);

} // namespace davsim::ascendc

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parameters
#define DAVSIM_SORT_OPTIONS bool isReuseSource = false, const SortConfig &config = DEFAULT_SORT_CONFIG
#define DAVSIM_SORTS(TMP, ...)                                                                                         \
    template <typename T, DAVSIM_SORT_OPTIONS>                                                                         \
    DAVSIM_INLINE void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__ uint32_t count) {        \
        DAVSIM_REQUIRE(SortedValue, T);                                                                                \
        constexpr SortConfig chosen = config;                                                                          \
        davsim::ascendc::sort_call(chosen, {dst, src}, TMP, count);                                                    \
    }                                                                                                                  \
    template <typename T, DAVSIM_SORT_OPTIONS>                                                                         \
    DAVSIM_INLINE void Sort(const LocalTensor<T>& dst, const LocalTensor<uint32_t>& dstIndex,                          \
                            const LocalTensor<T>& src, __VA_ARGS__ uint32_t count) {                                   \
        DAVSIM_REQUIRE(SortedValue, T);                                                                                \
        constexpr SortConfig chosen = config;                                                                          \
        davsim::ascendc::sort_call(chosen, {dst, src, dstIndex}, TMP, count);                                          \
    }                                                                                                                  \
    template <typename T, typename U, DAVSIM_SORT_OPTIONS>                                                             \
    DAVSIM_INLINE void Sort(const LocalTensor<T>& dst, const LocalTensor<U>& dstIndex, const LocalTensor<T>& src,      \
                            const LocalTensor<U>& srcIndex, __VA_ARGS__ uint32_t count) {                              \
        DAVSIM_REQUIRE(SortedValue, T);                                                                                \
        DAVSIM_REQUIRE(SortedIndex, U);                                                                                \
        constexpr SortConfig chosen = config;                                                                          \
        davsim::ascendc::sort_call(chosen, {dst, src, dstIndex, srcIndex}, TMP, count);                                \
    }
// NOLINTEND(bugprone-macro-parentheses)

namespace AscendC {

inline constexpr SortConfig DEFAULT_SORT_CONFIG{};

DAVSIM_WITH_AND_WITHOUT_TMP(DAVSIM_SORTS)

} // namespace AscendC

#undef DAVSIM_SORT_OPTIONS
#undef DAVSIM_SORTS
