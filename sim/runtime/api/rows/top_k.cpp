// TopK by a bottom-up merge sort of each row. Sort32 turns each 32 values and their indices into a run of records,
// largest first. The runs are merged four at a time until one is left, and GatherMask splits its first k records into
// values and indices. For the smallest values, the row is negated before and after.
#include "ascendc/rows/reduce.h"
#include "davsim/intrinsics/select.h"
#include "runtime/api/rows/needs.h"

namespace davsim::ascendc::rowwise {
namespace {

using enum DataType;

constexpr Address record_at(Address records, uint64_t index) {
    return records + static_cast<int64_t>(index * sort_record_bytes);
}

/// Merges runs of 32 records four at a time, back and forth between two buffers. Returns the one with the result.
Address merge_runs(DataType type, Address from, Address to, uint64_t count) {
    for (uint64_t run = sort_group_records; run < count; run *= 4) {
        const auto merge = [&](uint64_t first, uint64_t length, uint64_t repeats) {
            MergeLists lists = {.count = 0};
            for (const Chunk list : Chunks(length, run)) {
                lists.starts[lists.count] = record_at(from, first + list.first);
                lists.lengths[lists.count++] = list.count;
            }
            if (lists.count == 1) {
                Steps(U32, 2 * length).copy(record_at(to, first), record_at(from, first));
            } else if (lists.count > 1 && repeats > 0) {
                merge_sorted(type, repeats, record_at(to, first), lists);
            }
        };
        const uint64_t tail = count % (4 * run);
        merge(0, 4 * run, count / (4 * run));
        merge(count - tail, tail, 1);
        vector_barrier();
        std::swap(from, to);
    }
    return from;
}

} // namespace

void top_k(const TopKOperands& operands, Operand tmp, int32_t k, const AscendC::TopKInfo& info, AscendC::TopKMode mode,
           bool is_largest) {
    const HighLevelCall call;
    const bool is_small = mode == AscendC::TopKMode::TOPK_NSMALL;
    if (info.inner % 32 != 0 || info.inner > (is_small ? 32 : 4096) || k < 1 || k > info.n || info.n > info.inner ||
        info.outter < 0) {
        refuse("TopK", "needs 1 <= k <= n <= inner, with inner a multiple of 32 up to 4096, or 32 in the small mode");
    }
    if (is_small && operands.finished) {
        refuse("TopK", "has no finished rows in the small mode");
    }
    const DataType type = operands.src.type;
    const uint64_t inner = info.inner;
    const uint64_t kept = k;
    // The small mode sorts all rows in one instruction, and packs their results.
    const uint64_t rows_at_once = is_small ? std::max(info.outter, 1) : 1;
    const uint64_t count = rows_at_once * inner;
    const uint64_t value_pitch = round_up<uint64_t>(kept, elements_per_block(type));
    const uint64_t index_pitch = round_up<uint64_t>(kept, elements_per_block(I32));
    for (const Operand& result : {operands.values, operands.indices}) {
        const uint64_t pitch = is_small ? kept : round_up<uint64_t>(kept, elements_per_block(result.type));
        check_overlap("TopK", type, covered_by(result, info.outter * pitch),
                      {covered_by(operands.src, info.outter * inner)}, covered_by(tmp, 1));
    }

    Scratch scratch = scratch_in("TopK", tmp);
    const Address records = scratch.take(count * sort_record_bytes);
    const Address spare =
        scratch.take(is_small ? (is_largest ? 0 : count * element_size(type)) : count * sort_record_bytes);
    Address order = operands.src_indices.address();
    if (!operands.src_indices) {
        order = scratch.take(count * sizeof(int32_t));
        elementwise({VectorOp::Arange, I32}, inner, order, {}, {}, uint64_t{1} << 32);
        vector_barrier();
        Steps(I32, Lanes::rows(inner, rows_at_once - 1)).copy(part(matrix(order, I32, inner), I32, 1), one_row(order));
    }
    if (operands.finished) {
        wait_for_vector();
    }

    for (const Chunk chunk : Chunks(info.outter, rows_at_once)) {
        Address scores = element_at(operands.src.address(), type, chunk.first * inner);
        if (!is_largest) {
            Steps(type, count).muls(spare, scores, -1);
            scores = spare;
        }
        sort32(type, count / sort_group_records, records, scores, order);
        vector_barrier();
        const Strided sorted = matrix(merge_runs(type, records, spare, inner), U32, 2 * inner);

        const Address values = element_at(operands.values.address(), type, chunk.first * value_pitch);
        const Address indices = element_at(operands.indices.address(), I32, chunk.first * index_pitch);
        gather_mask(type, type == F32 ? Keep::Even : Keep::FirstOfFour, kept * sort_record_bytes / element_size(type),
                    chunk.count, values, sorted);
        gather_mask(I32, Keep::Odd, 2 * kept, chunk.count, indices, sorted);
        vector_barrier();
        if (!is_largest) {
            Steps(type, kept * chunk.count).muls(values, values, -1);
        }
        if (operands.finished && load(element_at(operands.finished.address(), U8, chunk.first), 1) != 0) {
            Steps(I32, kept).fill(indices, info.n);
        }
    }
}

} // namespace davsim::ascendc::rowwise
