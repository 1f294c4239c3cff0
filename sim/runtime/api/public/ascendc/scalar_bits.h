// The scalar unit's bit-counting instructions, under their old and new names.
#pragma once

#include "davsim/intrinsics/core.h"

namespace AscendC {

template <int countValue>
DAVSIM_INLINE int64_t GetBitCount(uint64_t value) {
    return __builtin_popcountll(countValue == 0 ? ~value : value);
}

/// The position of the lowest such bit, or -1.
template <int countValue>
DAVSIM_INLINE int64_t GetSFFValue(uint64_t value) {
    return __builtin_ffsll(countValue == 0 ? ~value : value) - 1;
}

DAVSIM_INLINE int64_t CountLeadingZero(uint64_t value) { return value == 0 ? 64 : __builtin_clzll(value); }

/// -1 where every bit is the same.
DAVSIM_INLINE int64_t CountBitsCntSameAsSignBit(int64_t value) {
    return value == 0 || value == -1 ? -1 : __builtin_clrsbll(value);
}

template <int countValue>
DAVSIM_INLINE int64_t ScalarGetCountOfValue(uint64_t value) {
    return GetBitCount<countValue>(value);
}
template <int countValue>
DAVSIM_INLINE int64_t ScalarGetSFFValue(uint64_t value) {
    return GetSFFValue<countValue>(value);
}
DAVSIM_INLINE int64_t ScalarCountLeadingZero(uint64_t value) { return CountLeadingZero(value); }

} // namespace AscendC
