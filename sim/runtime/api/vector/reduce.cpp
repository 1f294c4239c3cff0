// Ascend C's reductions, as intrinsics.
#include <vector>

#include "ascendc/vector_reduce.h"
#include "common/base/names.h"
#include "davsim/intrinsics/sync.h"
#include "runtime/api/vector/state.h"

namespace davsim::ascendc {
namespace {

using AscendC::ReduceType;

Reducer reducer_for(ReduceType op, ReduceSpan span, DataType type, ReduceOutput output) {
    constexpr Reduction reductions[] = {Reduction::Sum, Reduction::Max, Reduction::Min};
    return {reductions[index_of(op)], span, type, output, core_state<VectorState>().saturate_floats};
}

/// Rounds of reductions by repeat, each of the results of the one before.
class ReductionRounds {
public:
    ReductionRounds(const Reducer& reducer, Address scratch)
        : reducer_(reducer), scratch_(scratch), element_bytes_(bits_of(reducer.type) == 16 ? 2 : 4),
          lanes_per_repeat_(repeat_bytes / element_bytes_) {}

    void run(const Lanes& lanes, Address d, const Strided& a) {
        uint64_t results = repeats_of(lanes);
        reduce(reducer_, lanes, results <= 1 ? d : scratch_, a);
        if (results > 1 && reducer_.output == ReduceOutput::ValueIndex) {
            finish_with_index(results, d, a.strides.repeat);
            return;
        }
        while (results > 1) {
            const Lanes round(results);
            results = repeats_of(round);
            barrier(Pipe::Vector);
            reduce(reducer_, round, results == 1 ? d : scratch_, scratch_);
        }
    }

private:
    uint64_t repeats_of(const Lanes& lanes) const {
        if (lanes.kind == Lanes::Kind::Counted) {
            return (lanes.low + lanes_per_repeat_ - 1) / lanes_per_repeat_;
        }
        return lanes.low == 0 && (lanes.high == 0 || lanes_per_repeat_ == 64) ? 0 : lanes.repeats;
    }

    /// Every round keeps its pairs, and the scalar unit follows the indices back from the last.
    void finish_with_index(uint64_t pairs, Address d, uint64_t source_stride_blocks) const {
        constexpr uint64_t values = 0x5555555555555555;
        const int64_t pair_bytes = 2 * element_bytes_;
        const unsigned pairs_per_repeat = lanes_per_repeat_ / 2;
        std::vector<Address> rounds{scratch_};
        for (; pairs > 1; pairs = (pairs + pairs_per_repeat - 1) / pairs_per_repeat) {
            const Address from = rounds.back();
            rounds.push_back(from + (pairs * pair_bytes + block_bytes - 1) / block_bytes * block_bytes);
            const int64_t whole = pairs / pairs_per_repeat;
            const Lanes rest = Lanes::leading(pairs % pairs_per_repeat * 2, 1);
            barrier(Pipe::Vector);
            if (whole > 0) {
                reduce(reducer_, Lanes::masked(values, values, whole), rounds.back(), from);
            }
            if (rest.low != 0) {
                reduce(reducer_, Lanes::masked(rest.low & values, rest.high & values, 1),
                       rounds.back() + whole * pair_bytes, from + whole * repeat_bytes);
            }
        }
        const uint64_t value = load(rounds.back(), element_bytes_);
        const auto lane_of = [&](Address round, int64_t pair) {
            return load(round + pair * pair_bytes + element_bytes_, element_bytes_) % lanes_per_repeat_;
        };
        uint64_t pair = 0;
        for (; rounds.size() > 1; rounds.pop_back()) {
            pair = pair * pairs_per_repeat + lane_of(rounds.back(), pair) / 2;
        }
        const uint64_t index = pair * source_stride_blocks * block_bytes / element_bytes_ + lane_of(scratch_, pair);
        check_field(index, 8 * element_bytes_, "the index of the result");
        store(d, element_bytes_, value);
        store(d + element_bytes_, element_bytes_, index);
    }

    Reducer reducer_;
    Address scratch_;
    unsigned element_bytes_;
    unsigned lanes_per_repeat_;
};

} // namespace

void reduce_call(ReduceType op, ReduceSpan span, DataType type, const LaneRequest& request, Address d, Address a,
                 const ReduceStrides& strides, AscendC::ReduceOrder order) {
    const LibraryCall call;
    constexpr ReduceOutput outputs[] = {ReduceOutput::ValueIndex, ReduceOutput::IndexValue, ReduceOutput::Value,
                                        ReduceOutput::Index};
    const Strides source{narrow<uint16_t>(strides.src_block, "srcBlkStride"),
                         narrow<uint16_t>(strides.src_repeat, "srcRepStride")};
    reduce(reducer_for(op, span, type, outputs[index_of(order) % std::size(outputs)]),
           lanes_for(request, bits_of(type)), d, {a, source}, narrow<uint16_t>(strides.dst_repeat, "dstRepStride"));
}

void reduce_tensor(ReduceType op, DataType type, const LaneRequest& request, Address d, Address a, Address scratch,
                   int64_t src_repeat_stride, bool with_index) {
    const LibraryCall call;
    if (this_core().core != CoreKind::Vector) {
        reduce(reducer_for(op, ReduceSpan::Repeat, type, ReduceOutput::Value), 1, d, a);
        return;
    }
    const Lanes lanes = lanes_for(request, bits_of(type));
    if (op == ReduceType::SUM && request.is_count) {
        // The sum builds up in a register, so the scalar unit has to wait for it.
        reduce(reducer_for(op, ReduceSpan::All, type, ReduceOutput::Value), lanes, d, a);
        read_sum_register();
        return;
    }
    const ReduceOutput output = with_index ? ReduceOutput::ValueIndex : ReduceOutput::Value;
    ReductionRounds(reducer_for(op, ReduceSpan::Repeat, type, output), scratch)
        .run(lanes, d, {a, {1, narrow<uint16_t>(src_repeat_stride, "srcRepStride")}});
}

} // namespace davsim::ascendc
