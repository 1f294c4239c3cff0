// Ascend C's MrgSort, Sort and Extract, as intrinsics. They work on records of 8 B: a score and an index.
//
// Sort is a bottom-up merge sort. Sort32 makes sorted runs of 32 records. Each round merges four neighbouring runs into
// one in the scratch, and copies the records back.
#include <algorithm>

#include "ascendc/vector_sort.h"
#include "davsim/intrinsics/select.h"
#include "davsim/intrinsics/sync.h"
#include "davsim/rules.h"

namespace davsim::ascendc {
namespace {

using AscendC::MRG_SORT_ELEMENT_LEN;

/// The chip repeats a merge only if its four lists have one length and follow each other with no gaps.
bool can_repeat(const MergeLists& lists) {
    for (unsigned i = 1; i < MRG_SORT_ELEMENT_LEN; ++i) {
        if (lists.lengths[i] != lists.lengths[0] ||
            lists.starts[i].value != lists.starts[i - 1].value + uint64_t{lists.lengths[0]} * sort_record_bytes) {
            return false;
        }
    }
    return !lists.stop_at_empty;
}

/// Up to four neighbouring runs of `run` records, out of the `left` that start at `from`.
MergeLists neighbouring_runs(Address from, uint32_t run, uint32_t left) {
    MergeLists lists;
    for (unsigned i = 0; i < MRG_SORT_ELEMENT_LEN; ++i) {
        lists.starts[i] = from + int64_t{i} * run * sort_record_bytes;
        lists.lengths[i] = std::min(run, left);
        left -= lists.lengths[i];
    }
    return lists;
}

} // namespace

void merge_call(DataType type, Address records, const Address (&lists)[MRG_SORT_ELEMENT_LEN],
                const AscendC::MrgSort4Info& info) {
    const LibraryCall call;
    MergeLists merge{.stop_at_empty = info.ifExhaustedSuspension};
    for (unsigned i = 0; i < MRG_SORT_ELEMENT_LEN; ++i) {
        merge.starts[i] = lists[i];
        merge.lengths[i] = (info.validBit >> i & 1) != 0 ? checked(Rule::MergeLength, info.elementLengths[i]) : 0;
    }
    check_rule(Rule::MergeValidBits, info.validBit == 0b11 || info.validBit == 0b111 || info.validBit == 0b1111);
    const bool runs_all_repeats = info.repeatTimes <= 1 || can_repeat(merge);
    check_rule(Rule::MergeRepeats, runs_all_repeats);
    merge_sorted(type, runs_all_repeats ? info.repeatTimes : 1, records, merge);
}

void sort_fully(DataType type, uint32_t groups, Address records, Address scores, Address indices, Address scratch) {
    const LibraryCall call;
    sort32(type, groups, records, scores, indices);
    const uint32_t total = groups * sort_group_records;
    for (uint32_t run = sort_group_records; run < total; run *= MRG_SORT_ELEMENT_LEN) {
        const uint32_t merged = run * MRG_SORT_ELEMENT_LEN;
        const uint32_t left = total % merged;
        const int64_t done_bytes = int64_t{total - left} * sort_record_bytes;
        barrier(Pipe::Vector);
        if (total >= merged) {
            merge_sorted(type, total / merged, scratch, neighbouring_runs(records, run, merged));
        }
        if (left > 0) {
            merge_sorted(type, 1, scratch + done_bytes, neighbouring_runs(records + done_bytes, run, left));
        }
        barrier(Pipe::Vector);
        elementwise<uint32_t>(VectorOp::Copy, uint64_t{total} * sort_record_bytes / sizeof(uint32_t), records, scratch);
    }
}

void split_records(DataType type, uint32_t groups, Address scores, Address indices, Address records) {
    const LibraryCall call;
    const bool is_narrow = bits_of(type) == 16;
    gather_mask(type, is_narrow ? Keep::FirstOfFour : Keep::Even, is_narrow ? 128 : 64, groups, scores, records);
    barrier(Pipe::Vector);
    gather_mask(DataType::U32, Keep::Odd, 64, groups, indices, records);
}

} // namespace davsim::ascendc
