// Sorting, on records of 8 bytes: a score, and at byte 4 its index.
#pragma once

#include "ascendc/vector_mask.h"
#include "davsim/intrinsics/rearrange.h"

namespace AscendC {

constexpr uint8_t MRG_SORT_ELEMENT_LEN = 4;

template <typename T>
struct MrgSortSrcList {
    MrgSortSrcList() = default;
    DAVSIM_INLINE MrgSortSrcList(const LocalTensor<T>& src1, const LocalTensor<T>& src2, const LocalTensor<T>& src3,
                                 const LocalTensor<T>& src4)
        : src1(src1), src2(src2), src3(src3), src4(src4) {}

    LocalTensor<T> src1;
    LocalTensor<T> src2;
    LocalTensor<T> src3;
    LocalTensor<T> src4;
};

struct MrgSort4Info {
    constexpr MrgSort4Info() = default;
    DAVSIM_INLINE constexpr MrgSort4Info(const uint16_t lengths[MRG_SORT_ELEMENT_LEN], bool ifExhaustedSuspension,
                                         uint16_t validBit, int64_t repeats)
        : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]}, ifExhaustedSuspension(ifExhaustedSuspension),
          validBit(validBit), repeatTimes(davsim::narrow<uint8_t>(repeats, "repeatTimes")) {}

    uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
    bool ifExhaustedSuspension = false;
    uint16_t validBit = 0;
    uint8_t repeatTimes = 1;
};

} // namespace AscendC

namespace davsim::ascendc {

DAVSIM_EXPORT_AS(Vector)
void merge_call(DataType type, Address records, const Address (&lists)[AscendC::MRG_SORT_ELEMENT_LEN],
                const AscendC::MrgSort4Info& info);
/// Sorts groups of 32, and merges them all through `scratch`, which is as large as the records.
DAVSIM_EXPORT_AS(Vector)
void sort_fully(DataType type, uint32_t groups, Address records, Address scores, Address indices, Address scratch);
DAVSIM_EXPORT_AS(Vector)
void split_records(DataType type, uint32_t groups, Address scores, Address indices, Address records);

} // namespace davsim::ascendc

namespace AscendC {

/// The size of this many records, in elements of T.
template <typename T>
DAVSIM_INLINE constexpr uint32_t GetSortLen(uint32_t elemCount) {
    return elemCount * (davsim::sort_record_bytes / sizeof(PrimT<T>));
}
template <typename T>
DAVSIM_INLINE constexpr uint32_t GetSortOffset(uint32_t elemOffset) {
    return GetSortLen<T>(elemOffset);
}

template <typename T>
DAVSIM_INLINE void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<uint32_t>& src1,
                          int64_t repeatTime) {
    davsim::sort32(DAVSIM_ACCEPTED(Sort32, T), davsim::narrow<uint8_t>(repeatTime, "repeatTime"), dst.davsim_address(),
                   src0.davsim_address(), src1.davsim_address());
}

template <typename T>
DAVSIM_INLINE void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& params) {
    davsim::ascendc::merge_call(
        DAVSIM_ACCEPTED(MrgSort, T), dst.davsim_address(),
        {src.src1.davsim_address(), src.src2.davsim_address(), src.src3.davsim_address(), src.src4.davsim_address()},
        params);
}

DAVSIM_INLINE void GetMrgSortResult(uint16_t& list1, uint16_t& list2, uint16_t& list3, uint16_t& list4) {
    const uint64_t counts = davsim::read_merged_register();
    list1 = static_cast<uint16_t>(counts);
    list2 = static_cast<uint16_t>(counts >> 16);
    list3 = static_cast<uint16_t>(counts >> 32);
    list4 = static_cast<uint16_t>(counts >> 48);
}

template <typename T, bool isExhaustedSuspension = false>
DAVSIM_INLINE void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& sortList,
                           const uint16_t elementCountList[MRG_SORT_ELEMENT_LEN],
                           [[maybe_unused]] uint32_t sortedNum[MRG_SORT_ELEMENT_LEN], uint16_t validBit,
                           int64_t repeatTime) {
    MrgSort(dst, sortList, MrgSort4Info(elementCountList, isExhaustedSuspension, validBit, repeatTime));
    if constexpr (isExhaustedSuspension) {
        const uint64_t counts = davsim::read_merged_register();
        for (unsigned list = 0; list < MRG_SORT_ELEMENT_LEN; ++list) {
            sortedNum[list] = static_cast<uint16_t>(counts >> 16 * list);
        }
    }
}

/// Atlas A2 sorts the scores as they are, so `concat` becomes a view of them.
template <typename T>
DAVSIM_INLINE void Concat(LocalTensor<T>& concat, const LocalTensor<T>& src, [[maybe_unused]] const LocalTensor<T>& tmp,
                          [[maybe_unused]] int32_t repeatTime) {
    DAVSIM_REQUIRE(Concat, T);
    concat = src;
}

template <typename T, bool isFullSort>
DAVSIM_INLINE void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& concat, const LocalTensor<uint32_t>& index,
                        [[maybe_unused]] const LocalTensor<T>& tmp, int64_t repeatTime) {
    if constexpr (isFullSort) {
        davsim::ascendc::sort_fully(DAVSIM_ACCEPTED(Sort, T), davsim::narrow<uint8_t>(repeatTime, "repeatTime"),
                                    dst.davsim_address(), concat.davsim_address(), index.davsim_address(),
                                    tmp.davsim_address());
    } else {
        Sort32(dst, concat, index, repeatTime);
    }
}

/// A repeat has 32 records.
template <typename T>
DAVSIM_INLINE void Extract(const LocalTensor<T>& dstValue, const LocalTensor<uint32_t>& dstIndex,
                           const LocalTensor<T>& sorted, int64_t repeatTime) {
    davsim::ascendc::split_records(DAVSIM_ACCEPTED(Extract, T), davsim::narrow<uint16_t>(repeatTime, "repeatTime"),
                                   dstValue.davsim_address(), dstIndex.davsim_address(), sorted.davsim_address());
}

} // namespace AscendC
