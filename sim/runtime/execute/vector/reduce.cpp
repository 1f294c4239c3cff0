// Reductions, as pairwise trees: neighbours are combined, then those results, and so on, which fixes how sums round.
// Lanes that are masked off hold the operation's identity. The trees of several repeats are climbed together, a level
// at a time, which keeps the host's SIMD lanes full.
#include <algorithm>
#include <cmath>
#include <limits>

#include "common/base/names.h"
#include "davsim/intrinsics/library.h"
#include "runtime/execute/operation.h"
#include "runtime/execute/saturation.h"
#include "runtime/execute/vector/formats.h"
#include "runtime/execute/vector/operands.h"
#include "runtime/execute/vector/registers.h"

namespace davsim::execute {
namespace {

constexpr unsigned repeats_per_pass = 16;
constexpr unsigned lanes_per_pass = repeats_per_pass * max_lanes_per_repeat;
using Level = std::array<float, lanes_per_pass>;
using Quad = float __attribute__((vector_size(16)));

/// For floats and quads alike. Only a NaN differs from itself.
template <Reduction Op, typename T>
T combined(T left, T right) {
    if constexpr (Op == Reduction::Sum) {
        return left + right;
    } else if constexpr (Op == Reduction::Max) {
        return left >= right || left != left ? left : right; // NOLINT(misc-redundant-expression)
    } else {
        return left <= right || left != left ? left : right; // NOLINT(misc-redundant-expression)
    }
}

template <Reduction Op>
void combine_neighbours(const float* from, float* to, size_t results) {
    size_t i = 0;
    for (; i + 4 <= results; i += 4) {
        Quad low;
        Quad high;
        std::memcpy(&low, from + 2 * i, sizeof low);
        std::memcpy(&high, from + 2 * i + 4, sizeof high);
        const Quad result =
            combined<Op>(Quad{low[0], low[2], high[0], high[2]}, Quad{low[1], low[3], high[1], high[3]});
        std::memcpy(to + i, &result, sizeof result);
    }
    for (; i < results; ++i) {
        to[i] = combined<Op>(from[2 * i], from[2 * i + 1]);
    }
}

struct ReductionInfo {
    std::array<std::string_view, 4> names; ///< By span
    float identity;
    void (*combine)(const float* from, float* to, size_t results);
};

constexpr float float_infinity = std::numeric_limits<float>::infinity();
constexpr ReductionInfo reductions[] = {
    {{"PairReduceSum", "BlockReduceSum", "WholeReduceSum", "ReduceSum"}, -0.0F, combine_neighbours<Reduction::Sum>},
    {{"PairReduceMax", "BlockReduceMax", "WholeReduceMax", "ReduceMax"},
     -float_infinity,
     combine_neighbours<Reduction::Max>},
    {{"PairReduceMin", "BlockReduceMin", "WholeReduceMin", "ReduceMin"},
     float_infinity,
     combine_neighbours<Reduction::Min>},
};

struct Reduce {
    Lanes lanes;
    Strides strides;
    uint32_t d_stride = 1;
    Reducer reducer;
    std::array<uint8_t, 3> unused{};

    const ReductionInfo& info() const { return reductions[index_of(reducer.op)]; }
    std::string_view name() const { return info().names[index_of(reducer.span)]; }
    bool is_half() const { return reducer.type == DataType::F16; }
    unsigned element_bytes() const { return is_half() ? 2 : 4; }

    unsigned lanes_per_result() const {
        const unsigned span_bytes = reducer.span == ReduceSpan::Block ? block_bytes : repeat_bytes;
        return reducer.span == ReduceSpan::Pair ? 2 : span_bytes / element_bytes();
    }
    unsigned results_per_repeat() const { return repeat_bytes / element_bytes() / lanes_per_result(); }
    unsigned result_bytes() const {
        return reducer.output == ReduceOutput::Index
                   ? sizeof(uint32_t)
                   : element_bytes() * (reducer.output == ReduceOutput::Value ? 1 : 2);
    }
    uint64_t step_bytes() const { return uint64_t{d_stride} * results_per_repeat() * result_bytes(); }

    /// Calls `visit(first, count)` for each run of a repeat's results that are written.
    template <typename Visit>
    void for_each_written(const LaneMask& mask, Visit&& visit) const {
        const unsigned span = lanes_per_result();
        for (unsigned lane = mask.next(0, true); lane < max_lanes_per_repeat;) {
            const unsigned end = (mask.next(lane, false) + span - 1) / span;
            visit(lane / span, end - lane / span);
            lane = mask.next(end * span, true);
        }
    }

    Alignment alignment() const { return {std::min(block_bytes, results_per_repeat() * result_bytes())}; }
    isa::Shape describe() const;
    void apply(const Operands& at) const;
};

isa::Shape Reduce::describe() const {
    require_float(reducer.type, name());
    if (reducer.op != Reduction::Sum && (reducer.span == ReduceSpan::Pair || reducer.span == ReduceSpan::All)) {
        unsupported(std::string(name()).append(" as one instruction").c_str(), "Reduce by block or by repeat");
    }
    constexpr isa::VectorCost costs[] = {isa::VectorCost::ReducePair, isa::VectorCost::ReduceBlock,
                                         isa::VectorCost::ReduceRepeat, isa::VectorCost::ReduceRepeat};
    const Walk walk(lanes, bits_of(reducer.type));
    isa::Shape shape = walk.shape(name(), costs[index_of(reducer.span)], reducer.type, 1);
    OperandWalk(walk, {bits_of(reducer.type), strides}).describe(shape, 1, isa::Access::Read);
    for_each_stretch(walk, [&](uint32_t first, uint32_t like_repeats) {
        for_each_written(walk.mask_of(first), [&](unsigned result, unsigned count) {
            const auto offset = static_cast<int64_t>(first * step_bytes() + uint64_t{result} * result_bytes());
            isa::Region region{Memory::Ub, isa::Access::Write, 0, offset, uint64_t{count} * result_bytes()};
            region.dimensions[0] = {like_repeats, static_cast<int64_t>(step_bytes())};
            shape.regions.push_back(isa::simplified(region));
        });
    });
    return shape;
}

/// One application of a Reduce.
class ReducePasses {
public:
    ReducePasses(const Reduce& reduce, const Operands& at)
        : reduce_(reduce), at_(at), walk_(reduce.lanes, bits_of(reduce.reducer.type)),
          source_(walk_, {bits_of(reduce.reducer.type), reduce.strides}) {}

    void run() {
        const Reducer& reducer = reduce_.reducer;
        for (uint32_t first = 0; first < walk_.repeats(); first += repeats_per_pass) {
            const unsigned count = std::min(repeats_per_pass, walk_.repeats() - first);
            load(first, count);
            climb_trees(count);
            if (reducer.span == ReduceSpan::All) {
                accumulate(first, count);
            } else if (reducer.span == ReduceSpan::Repeat && reducer.op != Reduction::Sum) {
                write_winners(first, count);
            } else {
                write_values(first, count);
            }
        }
        if (reducer.span == ReduceSpan::All) {
            vector_registers().sum = bits(overall_);
            write_word(at_[0], bits(overall_));
        }
    }

private:
    uint32_t bits(float value) const { return reduce_.is_half() ? float_to_half_bits(value) : float_to_bits(value); }
    void write_word(std::byte* to, uint32_t word) const {
        with_word(bits_of(reduce_.reducer.type),
                  [&]<typename Word>(Word) { set_value_at(to, 0, static_cast<Word>(word)); });
    }

    void load(uint32_t first, unsigned count) {
        const unsigned lanes = walk_.lanes_per_repeat();
        const bool has_gaps = walk_.elements() < uint64_t{walk_.repeats()} * lanes;
        RepeatBuffer identities;
        const uint32_t identity = bits(reduce_.info().identity);
        for (unsigned word = 0; has_gaps && word < repeat_bytes / sizeof identity; ++word) {
            set_value_at(identities.data(), word, reduce_.is_half() ? identity * 0x10001 : identity);
        }
        for (unsigned i = 0; i < count; ++i) {
            if (has_gaps) {
                staged_[i] = identities;
            }
            source_.gather(first + i, at_[1], staged_[i]);
        }
        if (reduce_.is_half()) {
            half_to_float(staged_.data(), leaves_.data(), size_t{count} * lanes);
        } else {
            std::memcpy(leaves_.data(), staged_.data(), size_t{count} * repeat_bytes);
        }
    }

    void climb_trees(unsigned count) {
        size_t width = size_t{count} * walk_.lanes_per_repeat();
        const float* below = leaves_.data();
        for (unsigned span = 1; span < reduce_.lanes_per_result(); span *= 2, below = results_.data()) {
            width /= 2;
            reduce_.info().combine(below, results_.data(), width);
            if (reduce_.is_half() && reduce_.reducer.op == Reduction::Sum) {
                if (reduce_.reducer.saturate_floats) {
                    saturate_floats({results_.data(), width}, largest_half);
                }
                float_to_half(results_.data(), staged_.data(), width);
                half_to_float(staged_.data(), results_.data(), width);
            }
        }
    }

    void accumulate(uint32_t first, unsigned count) {
        for (unsigned i = 0; i < count; ++i) {
            overall_ = first + i == 0 ? results_[i] : overall_ + results_[i];
            if (reduce_.is_half()) {
                overall_ = half_bits_to_float(
                    bits(reduce_.reducer.saturate_floats ? saturated_float(overall_, largest_half) : overall_));
            }
        }
    }

    void write_values(uint32_t first, unsigned count) {
        const size_t per_repeat = reduce_.results_per_repeat();
        const size_t bytes = reduce_.element_bytes();
        const auto* values = reinterpret_cast<const std::byte*>(results_.data());
        if (reduce_.is_half()) {
            float_to_half(results_.data(), staged_.data(), count * per_repeat);
            values = reinterpret_cast<const std::byte*>(staged_.data());
        }
        for (unsigned i = 0; i < count; ++i, values += per_repeat * bytes) {
            std::byte* to = at_[0] + (first + i) * reduce_.step_bytes();
            reduce_.for_each_written(walk_.mask_of(first + i), [&](unsigned result, unsigned results) {
                std::memcpy(to + result * bytes, values + result * bytes, results * bytes);
            });
        }
    }

    static bool equal(float a, float b) { return a == b || (std::isnan(a) && std::isnan(b)); }

    unsigned winning_lane(uint32_t first, unsigned i) const {
        const float* lanes = &leaves_[size_t{i} * walk_.lanes_per_repeat()];
        const LaneMask& mask = walk_.mask_of(first + i);
        unsigned lane = 0;
        while (lane + 1 < walk_.lanes_per_repeat() && !(equal(lanes[lane], results_[i]) && mask.has(lane))) {
            ++lane;
        }
        return lane;
    }

    void write_winners(uint32_t first, unsigned count) {
        const ReduceOutput output = reduce_.reducer.output;
        for (unsigned i = 0; i < count; ++i) {
            std::byte* to = at_[0] + (first + i) * reduce_.step_bytes();
            const uint32_t value = bits(results_[i]);
            const unsigned lane = output == ReduceOutput::Value ? 0 : winning_lane(first, i);
            if (output == ReduceOutput::Index) {
                set_value_at<uint32_t>(to, 0, lane);
            } else {
                write_word(to, output == ReduceOutput::IndexValue ? lane : value);
            }
            if (output == ReduceOutput::ValueIndex || output == ReduceOutput::IndexValue) {
                write_word(to + reduce_.element_bytes(), output == ReduceOutput::IndexValue ? value : lane);
            }
            const float winner = reduce_.reducer.op == Reduction::Max ? combined<Reduction::Max>(overall_, results_[i])
                                                                      : combined<Reduction::Min>(overall_, results_[i]);
            if (first + i == 0 || !equal(winner, overall_)) {
                overall_ = results_[i];
                vector_registers().extremum = {value, (first + i) * walk_.lanes_per_repeat() + winning_lane(first, i)};
            }
        }
    }

    const Reduce& reduce_;
    const Operands& at_;
    Walk walk_;
    OperandWalk source_;
    float overall_ = 0;
    std::array<RepeatBuffer, repeats_per_pass> staged_;
    Level leaves_;
    Level results_;
};

void Reduce::apply(const Operands& at) const { ReducePasses(*this, at).run(); }

} // namespace
} // namespace davsim::execute

namespace davsim {

void reduce(const Reducer& reducer, const Lanes& lanes, Address d, const Strided& a, uint16_t d_stride) {
    const LibraryCall call;
    execute::Reduce operation{.lanes = lanes, .strides = a.strides, .reducer = reducer};
    operation.d_stride = reducer.span == ReduceSpan::All ? 0 : d_stride;
    if (reducer.op == Reduction::Sum || reducer.span != ReduceSpan::Repeat) {
        operation.reducer.output = ReduceOutput::Value;
    }
    execute::require_all_in_ub(operation.name(), d, a.address);
    execute::issue(operation, d, a.address);
}

uint64_t read_sum_register() {
    const LibraryCall call;
    return execute::awaited_reduction().sum;
}

Extremum read_extremum_register() {
    const LibraryCall call;
    return execute::awaited_reduction().extremum;
}

} // namespace davsim
