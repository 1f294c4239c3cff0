// Sort32 and MrgSort, which order records of a score and an index from the highest score down. Scores are mapped to
// integers of the same order. Sort32 sorts each group of 32, and MrgSort is a four-way merge that takes the best of the
// lists' heads each time. Both keep equal scores in their order.
#include <algorithm>
#include <functional>
#include <numeric>

#include "davsim/intrinsics/library.h"
#include "davsim/intrinsics/rearrange.h"
#include "davsim/rules.h"
#include "runtime/execute/operation.h"
#include "runtime/execute/vector/operands.h"
#include "runtime/execute/vector/registers.h"

namespace davsim::execute {
namespace {

constexpr unsigned most_merged_lists = 4;
using ListLengths = std::array<uint32_t, most_merged_lists>;

/// Rises with the score at `at`. It is the same for both zeros, highest for every NaN, and never 0.
uint32_t rank_of(DataType type, const std::byte* at) {
    const bool is_half = type == DataType::F16;
    const uint32_t bits = is_half ? uint32_t{value_at<uint16_t>(at)} << 16 : value_at<uint32_t>(at);
    constexpr uint32_t sign = 0x80000000;
    const uint32_t magnitude = bits & ~sign;
    if (magnitude > (is_half ? 0x7c000000U : 0x7f800000U)) {
        return UINT32_MAX;
    }
    return (bits & sign) != 0 ? sign - magnitude : sign + magnitude;
}

isa::Shape sorting_shape(std::string_view name, DataType type, uint32_t repeats, uint64_t records) {
    require_float(type, name);
    isa::Shape shape = Walk(Lanes::leading(1, repeats), 16).shape(name, isa::VectorCost::Sort, type, 0);
    shape.vector.elements = records;
    shape.regions.push_back({Memory::Ub, isa::Access::Write, 0, 0, records * sort_record_bytes});
    return shape;
}

/// Operands: the records, the scores, the indices.
struct SortGroups {
    uint32_t repeats;
    DataType type;
    std::array<uint8_t, 3> unused{};

    isa::Shape describe() const {
        const uint64_t records = uint64_t{repeats} * sort_group_records;
        isa::Shape shape = sorting_shape("Sort32", type, repeats, records);
        shape.regions.push_back({Memory::Ub, isa::Access::Read, 1, 0, records * bits_of(type) / 8});
        shape.regions.push_back({Memory::Ub, isa::Access::Read, 2, 0, records * sizeof(uint32_t)});
        return shape;
    }

    void apply(const Operands& at) const {
        std::array<uint64_t, sort_group_records> records;
        std::array<uint64_t, sort_group_records> keys;
        for (size_t first = 0; first < size_t{repeats} * sort_group_records; first += sort_group_records) {
            for (uint32_t i = 0; i < sort_group_records; ++i) {
                const std::byte* score = at[1] + (first + i) * bits_of(type) / 8;
                records[i] = uint64_t{value_at<uint32_t>(at[2], first + i)} << 32 |
                             (type == DataType::F16 ? value_at<uint16_t>(score) : value_at<uint32_t>(score));
                keys[i] = uint64_t{~rank_of(type, score)} << 32 | i;
            }
            std::ranges::sort(keys);
            for (unsigned i = 0; i < sort_group_records; ++i) {
                set_value_at(at[0], first + i, records[keys[i] % sort_group_records]);
            }
        }
    }
};

/// Calls `emit(record)` in merged order, and gives how many it took from each list.
template <typename Emit>
ListLengths merge(DataType type, std::array<const std::byte*, most_merged_lists> heads, const ListLengths& lengths,
                  bool stop_at_empty, Emit&& emit) {
    ListLengths taken{};
    std::array<uint32_t, most_merged_lists> ranks{};
    for (unsigned list = 0; list < most_merged_lists; ++list) {
        ranks[list] = lengths[list] > 0 ? rank_of(type, heads[list]) : 0;
    }
    for (;;) {
        const size_t list = std::ranges::max_element(ranks) - ranks.begin();
        if (ranks[list] == 0) {
            return taken;
        }
        emit(value_at<uint64_t>(heads[list]));
        heads[list] += sort_record_bytes;
        ranks[list] = ++taken[list] < lengths[list] ? rank_of(type, heads[list]) : 0;
        if (stop_at_empty && ranks[list] == 0) {
            return taken;
        }
    }
}

/// Operands: the records, and the first list that has any. The other lists are placed from there.
struct MergeRecords {
    std::array<int32_t, most_merged_lists> offsets_bytes;
    ListLengths lengths;
    uint32_t repeats;
    DataType type;
    std::array<uint8_t, 3> unused{};

    uint64_t total() const { return std::accumulate(lengths.begin(), lengths.end(), uint64_t{0}); }
    Alignment alignment() const { return {0, sort_record_bytes}; }

    isa::Shape describe() const {
        isa::Shape shape = sorting_shape("MrgSort", type, repeats, repeats * total());
        for (unsigned list = 0; list < most_merged_lists && repeats > 0; ++list) {
            if (lengths[list] == 0) {
                continue;
            }
            isa::Region region{Memory::Ub, isa::Access::Read, 1, offsets_bytes[list],
                               uint64_t{lengths[list]} * sort_record_bytes};
            region.dimensions[0] = {repeats, static_cast<int64_t>(total() * sort_record_bytes)};
            shape.regions.push_back(isa::simplified(region));
            checked(Rule::MergeListAddress, offsets_bytes[list]);
        }
        return shape;
    }

    void apply(const Operands& at) const {
        size_t written = 0;
        for (uint32_t repeat = 0; repeat < repeats; ++repeat) {
            std::array<const std::byte*, most_merged_lists> heads{};
            for (unsigned list = 0; list < most_merged_lists; ++list) {
                heads[list] = at[1] + written * sort_record_bytes + offsets_bytes[list];
            }
            merge(type, heads, lengths, false, [&](uint64_t record) { set_value_at(at[0], written++, record); });
        }
    }
};

/// A merge that stops early is the whole merge of the records that it takes.
ListLengths taken_until_empty(DataType type, const MergeLists& lists, const ListLengths& lengths) {
    std::array<const std::byte*, most_merged_lists> heads{};
    for (unsigned list = 0; list < most_merged_lists; ++list) {
        heads[list] = settled_bytes(lists.starts[list], uint64_t{lengths[list]} * sort_record_bytes);
        if (!heads[list] && lengths[list] > 0) {
            return lengths;
        }
    }
    return merge(type, heads, lengths, true, [](uint64_t) {});
}

} // namespace
} // namespace davsim::execute

namespace davsim {

void sort32(DataType type, uint32_t repeats, Address records, Address scores, Address indices) {
    const LibraryCall call;
    execute::require_all_in_ub("Sort32", records, scores, indices);
    execute::issue(execute::SortGroups{repeats, type}, records, scores, indices);
}

void merge_sorted(DataType type, uint32_t repeats, Address records, const MergeLists& lists) {
    const LibraryCall call;
    execute::require_in_ub(records, "MrgSort");
    execute::MergeRecords merge{{}, {}, repeats, type};
    std::copy_n(lists.lengths, std::min(lists.count, execute::most_merged_lists), merge.lengths.begin());
    if (lists.stop_at_empty) {
        merge.lengths = execute::taken_until_empty(type, lists, merge.lengths);
        merge.repeats = std::min(repeats, 1U);
    }
    const Address* first = nullptr;
    uint64_t counts = 0;
    for (unsigned list = 0; list < execute::most_merged_lists; ++list) {
        if (merge.lengths[list] > 0) {
            execute::require_in_ub(lists.starts[list], "MrgSort");
            first = first ? first : &lists.starts[list];
            merge.offsets_bytes[list] = static_cast<int32_t>(lists.starts[list].value - first->value);
            counts |= uint64_t{merge.lengths[list] & 0xffff} << 16 * list;
        }
    }
    execute::vector_registers().merged = counts;
    execute::issue(merge, records, first ? *first : Address{});
}

uint64_t read_merged_register() {
    const LibraryCall call;
    return execute::awaited_registers().merged;
}

} // namespace davsim
