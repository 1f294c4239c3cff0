// Ascend C's reductions, as intrinsics. Those of each pair, block or repeat are one instruction. Those of a whole
// tensor are a tree: each level reduces every repeat to one result in the work buffer, until one result is left. The
// exception is ReduceSum with a count, for which the chip sums all repeats in a register.
#include <optional>
#include <vector>

#include "ascendc/vector_reduce.h"
#include "common/base/names.h"
#include "common/base/units.h"
#include "davsim/intrinsics/lane_map.h"
#include "davsim/intrinsics/sync.h"
#include "runtime/api/vector/state.h"

namespace davsim::ascendc {
namespace {

using AscendC::ReduceType;

Reducer reducer_for(ReduceType op, ReduceSpan span, DataType type, ReduceOutput output) {
    constexpr Reduction reductions[] = {Reduction::Sum, Reduction::Max, Reduction::Min};
    return {reductions[index_of(op)], span, type, output, core_state<VectorState>().saturate_floats};
}

unsigned element_bytes_of(DataType type) { return bits_of(type) == 16 ? 2 : 4; }

uint64_t repeats_of(const Lanes& lanes, DataType type) {
    const unsigned lanes_per_repeat = repeat_bytes / element_bytes_of(type);
    if (lanes.kind == Lanes::Kind::Counted) {
        return ceil_div<uint64_t>(lanes.low, lanes_per_repeat);
    }
    return lanes.low == 0 && (lanes.high == 0 || lanes_per_repeat == 64) ? 0 : lanes.repeats;
}

/// Rounds of sums by repeat, each of the results of the one before.
void sum_in_rounds(const Reducer& reducer, const Lanes& lanes, Address d, const Strided& a, Address scratch) {
    uint64_t results = repeats_of(lanes, reducer.type);
    reduce(reducer, lanes, results <= 1 ? d : scratch, a);
    while (results > 1) {
        const Lanes round(results);
        results = repeats_of(round, reducer.type);
        barrier(Pipe::Vector);
        reduce(reducer, round, results == 1 ? d : scratch, scratch);
    }
}

/// ReduceMax and ReduceMin. Each level leaves a value and an index for each repeat in the work buffer, and the next
/// reduces those values. The scalar unit fetches the result, and follows the indices back from the last level.
class ExtremumSearch {
public:
    ExtremumSearch(const Reducer& reducer, Address work, bool with_index)
        : reducer_(reducer), work_(work), with_index_(with_index), element_bytes_(element_bytes_of(reducer.type)),
          lanes_per_repeat_(repeat_bytes / element_bytes_) {}

    struct Result {
        Carried value;
        uint64_t index = 0;
    };

    /// Empty if no lane runs.
    std::optional<Result> find(const LaneRequest& request, const Strided& a) const {
        const Lanes lanes = lanes_for(request, bits_of(reducer_.type));
        uint64_t pairs = repeats_of(lanes, reducer_.type);
        if (pairs == 0) {
            return std::nullopt;
        }
        reduce(reducer_, lanes, work_, a);
        std::vector<Address> levels{work_};
        // A search that needs a second level always gets a third.
        for (; pairs > 1 || levels.size() == 2; pairs = ceil_div<uint64_t>(pairs, lanes_per_repeat_ / 2)) {
            const Address from = levels.back();
            levels.push_back(from + (with_index_ ? round_up<uint64_t>(pairs * 2 * element_bytes_, block_bytes) : 0));
            reduce_pairs(levels.back(), from, pairs);
        }
        return Result{pick_up(levels.back(), element_bytes_),
                      with_index_ ? index_through(levels, a.strides.repeat) : 0};
    }

    /// A partial last repeat is searched apart, and the two results meet in a third search.
    std::optional<Result> find_among(uint32_t count, const Strided& a) const {
        const uint32_t whole = count / lanes_per_repeat_;
        const uint32_t rest = count % lanes_per_repeat_;
        if (whole == 0 || rest == 0) {
            return find(masked_at_length(std::min(count, lanes_per_repeat_), static_cast<int32_t>(std::max(whole, 1U))),
                        a);
        }
        const Result first =
            find(masked_at_length(lanes_per_repeat_, static_cast<int32_t>(whole)), a).value_or(Result());
        const Result second = find(masked(rest, 1), a.address + int64_t{whole} * repeat_bytes).value_or(Result());
        put_down(work_, element_bytes_, first.value);
        put_down(work_ + element_bytes_, element_bytes_, second.value);
        Result both = find(masked(2, 1), work_).value_or(Result());
        both.index = both.index == 0 ? first.index : uint64_t{whole} * lanes_per_repeat_ + second.index;
        return both;
    }

private:
    /// Reduces the values of (value, index) pairs, which are the even lanes.
    void reduce_pairs(Address to, Address from, uint64_t pairs) const {
        constexpr uint64_t values = 0x5555555555555555;
        const auto whole = static_cast<int64_t>(pairs / (lanes_per_repeat_ / 2));
        const Lanes rest = Lanes::leading(pairs % (lanes_per_repeat_ / 2) * 2, 1);
        barrier(Pipe::Vector);
        if (whole > 0) {
            set_mask_words(lanes_per_repeat_ > 64 ? values : 0, values);
            reduce(reducer_, Lanes::masked(values, values, whole), to, from);
        }
        if (rest.low != 0) {
            set_mask_words(rest.high & values, rest.low & values);
            reduce(reducer_, Lanes::masked(rest.low & values, rest.high & values, 1), to + whole * 2 * element_bytes_,
                   from + whole * repeat_bytes);
        }
    }

    uint64_t index_through(std::vector<Address> levels, uint64_t source_stride_blocks) const {
        const auto lane_of = [&](Address level, int64_t pair) {
            return load(level + (2 * pair + 1) * element_bytes_, element_bytes_) % lanes_per_repeat_;
        };
        uint64_t pair = 0;
        for (; levels.size() > 1; levels.pop_back()) {
            pair = pair * (lanes_per_repeat_ / 2) + lane_of(levels.back(), pair) / 2;
        }
        return pair * source_stride_blocks * block_bytes / element_bytes_ + lane_of(work_, pair);
    }

    Reducer reducer_;
    Address work_;
    bool with_index_;
    uint32_t element_bytes_;
    uint32_t lanes_per_repeat_;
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
    if (type < DataType::F16 && request.is_count) {
        const auto count = static_cast<uint32_t>(request.mask.count);
        const LaneOp fold = op == ReduceType::SUM ? LaneOp::Add : op == ReduceType::MAX ? LaneOp::Max : LaneOp::Min;
        fold_axis({1, count, count, fold, type, true, with_index}, d, a);
        return;
    }
    if (!this_core().has(CoreKind::Vector)) {
        reduce(reducer_for(op, ReduceSpan::Repeat, type, ReduceOutput::Value), 1, d, a);
        return;
    }
    const Strided source{a, {1, narrow<uint16_t>(src_repeat_stride, "srcRepStride")}};
    if (op == ReduceType::SUM && request.is_count) {
        // The sum builds up in a register, so the scalar unit has to wait for it.
        reduce(reducer_for(op, ReduceSpan::All, type, ReduceOutput::Value), lanes_for(request, bits_of(type)), d, a);
        read_sum_register();
    } else if (op == ReduceType::SUM) {
        sum_in_rounds(reducer_for(op, ReduceSpan::Repeat, type, ReduceOutput::Value), lanes_for(request, bits_of(type)),
                      d, source, scratch);
    } else {
        const ExtremumSearch search(reducer_for(op, ReduceSpan::Repeat, type, ReduceOutput::ValueIndex), scratch,
                                    with_index);
        const auto result =
            request.is_count ? search.find_among(request.mask.count, source) : search.find(request, source);
        const unsigned bytes = element_bytes_of(type);
        if (result) {
            put_down(d, bytes, result->value);
        }
        if (result && with_index) {
            check_field(result->index, 8 * bytes, "the index of the result");
            store(d + bytes, bytes, result->index);
        }
    }
}

} // namespace davsim::ascendc
