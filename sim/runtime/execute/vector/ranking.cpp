// The instructions that compare elements of any type: sorts, and reductions along an axis. The vendor does not say how
// its library does these, so their lengths are assumed.
#include <algorithm>
#include <cstring>

#include "common/base/units.h"
#include "davsim/intrinsics/library.h"
#include "runtime/execute/operation.h"
#include "runtime/execute/vector/lane_values.h"
#include "runtime/execute/vector/operands.h"

namespace davsim::execute {
namespace ranking {
namespace {

uint64_t element_at(const std::byte* elements, DataType type, size_t index) {
    uint64_t bits = 0;
    std::memcpy(&bits, elements + index * bits_of(type) / 8, bits_of(type) / 8);
    return bits;
}

void set_element(std::byte* elements, DataType type, size_t index, uint64_t bits) {
    std::memcpy(elements + index * bits_of(type) / 8, &bits, bits_of(type) / 8);
}

uint64_t bytes_in(DataType type, uint64_t count) { return count * bits_of(type) / 8; }

isa::Shape vector_shape(std::string_view name, isa::VectorCost cost, DataType type, uint64_t elements,
                        uint64_t repeats) {
    isa::Shape shape;
    shape.name = name;
    shape.opcode = isa::Opcode::Vector;
    shape.pipe = Pipe::Vector;
    shape.vector = {.cost = cost, .type = type, .repeats = static_cast<uint32_t>(repeats), .elements = elements};
    return shape;
}

struct FoldAxis {
    AxisFold fold;

    uint32_t results() const { return fold.along_rows ? fold.rows : fold.columns; }
    unsigned step() const { return fold.with_index ? 2 : 1; }

    isa::Shape describe() const {
        const uint64_t row_bytes = bytes_in(fold.type, fold.columns);
        const bool adds = fold.op == LaneOp::Add;
        // Each row takes one more instruction to reduce its last register.
        const uint64_t repeats = fold.rows * (ceil_div<uint64_t>(row_bytes, repeat_bytes) + (fold.along_rows ? 1 : 0));
        isa::Shape shape = vector_shape(adds                     ? "ReduceSum"
                                        : fold.op == LaneOp::Max ? "ReduceMax"
                                                                 : "ReduceMin",
                                        adds ? isa::VectorCost::Add : isa::VectorCost::Compare, fold.type,
                                        uint64_t{fold.rows} * fold.columns, repeats);
        if (shape.vector.elements != 0) {
            isa::Region rows{Memory::Ub, isa::Access::Read, 1, 0, row_bytes};
            rows.dimensions[0] = {fold.rows, static_cast<int64_t>(bytes_in(fold.type, fold.pitch))};
            shape.regions = {{Memory::Ub, isa::Access::Write, 0, 0, bytes_in(fold.type, uint64_t{results()} * step())},
                             isa::simplified(rows)};
        }
        return shape;
    }

    Alignment alignment() const { return {bits_of(fold.type) / 8, 0, 0}; }

    /// A NaN wins.
    bool replaces(uint64_t bits, uint64_t best) const {
        const uint64_t key = sort_key(fold.type, bits);
        const uint64_t best_key = sort_key(fold.type, best);
        const bool has_nan = fold.type >= DataType::F16 && std::max(key, best_key) == nan_key;
        return fold.op == LaneOp::Max || has_nan ? key > best_key : key < best_key;
    }

    void apply(const Operands& at) const {
        for (size_t result = 0; result < results(); ++result) {
            const auto source = [&](size_t i) {
                return element_at(at[1], fold.type,
                                  fold.along_rows ? result * fold.pitch + i : i * fold.pitch + result);
            };
            uint64_t total = source(0);
            uint64_t place = 0;
            for (size_t i = 1; i < (fold.along_rows ? fold.columns : fold.rows); ++i) {
                if (fold.op == LaneOp::Add) {
                    total += source(i);
                } else if (replaces(source(i), total)) {
                    total = source(i);
                    place = i;
                }
            }
            set_element(at[0], fold.type, result * step(), total);
            if (fold.with_index) {
                set_element(at[0], fold.type, result * step() + 1, place);
            }
        }
    }
};

/// Operands: the result, the keys, the items.
struct SortByKeys {
    enum class Gives : uint8_t { Keys, Places, Items };

    uint32_t count;
    DataType key_type;
    DataType type;
    bool descends;
    Gives gives;

    /// As a radix sort, which scatters the elements once for each byte of their keys.
    isa::Shape describe() const {
        const uint64_t moves = uint64_t{count} * bits_of(key_type) / 8;
        isa::Shape shape = vector_shape("Sort", isa::VectorCost::Gather, type, moves,
                                        ceil_div<uint64_t>(bytes_in(type, moves), repeat_bytes));
        if (count != 0) {
            shape.regions = {{Memory::Ub, isa::Access::Write, 0, 0, bytes_in(type, count)},
                             {Memory::Ub, isa::Access::Read, 1, 0, bytes_in(key_type, count)}};
        }
        if (count != 0 && gives == Gives::Items) {
            shape.regions.push_back({Memory::Ub, isa::Access::Read, 2, 0, bytes_in(type, count)});
        }
        return shape;
    }

    void apply(const Operands& at) const {
        std::vector<std::pair<uint64_t, uint64_t>> records(count);
        for (size_t i = 0; i < count; ++i) {
            const uint64_t bits = element_at(at[1], key_type, i);
            const uint64_t key = sort_key(key_type, bits);
            records[i] = {descends ? ~key : key, gives == Gives::Keys     ? bits
                                                 : gives == Gives::Places ? i
                                                                          : element_at(at[2], type, i)};
        }
        std::ranges::stable_sort(records, {}, &std::pair<uint64_t, uint64_t>::first);
        for (size_t i = 0; i < count; ++i) {
            set_element(at[0], type, i, records[i].second);
        }
    }
};

} // namespace
} // namespace ranking
} // namespace davsim::execute

namespace davsim {

void fold_axis(const AxisFold& fold, Address d, Address a) {
    const LibraryCall call;
    execute::require_all_in_ub("A reduction", d, a);
    execute::issue(execute::ranking::FoldAxis{fold}, d, a);
}

void sort_values(const SortOrder& order, Address d, Address keys) {
    using Sort = execute::ranking::SortByKeys;
    const LibraryCall call;
    execute::require_all_in_ub("Sort", d, keys);
    execute::issue(Sort{order.count, order.type, order.type, order.descends, Sort::Gives::Keys}, d, keys);
}

void sort_items(const SortOrder& order, DataType item_type, Address d, Address keys, const Address* items) {
    using Sort = execute::ranking::SortByKeys;
    const LibraryCall call;
    execute::require_all_in_ub("Sort", d, keys, items ? *items : keys);
    execute::issue(
        Sort{order.count, order.type, item_type, order.descends, items ? Sort::Gives::Items : Sort::Gives::Places}, d,
        keys, items ? *items : Address{});
}

} // namespace davsim
