#include "runtime/execute/rules/overlap_check.h"

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "runtime/execute/byte_ranges.h"
#include "runtime/execute/device.h"
#include "runtime/execute/rules/table.h"
#include "runtime/execute/running.h"

namespace davsim::execute {
namespace {

/// Lucky values could hide a fault from one trial. So the first runs all get one, and then each whose number is a power
/// of two.
constexpr uint64_t first_trials = 4;

/// The runs of the regions that `is_wanted`, with their operand at `address`.
void add_runs(std::vector<isa::ByteRange>& runs, const InternedShape& interned, int64_t address, auto is_wanted) {
    for (const isa::Region& region : interned.compact_regions) {
        if (is_wanted(region)) {
            isa::for_each_run(region, address,
                              [&](uint64_t begin, uint64_t bytes) { runs.push_back(range_at(begin, bytes)); });
        }
    }
}

int64_t bytes_covered(std::vector<isa::ByteRange> runs) {
    merge_ranges(runs);
    int64_t covered = 0;
    for (const isa::ByteRange run : runs) {
        covered += run.end - run.begin;
    }
    return covered;
}

std::vector<isa::ByteRange> written_runs(const InternedShape& interned) {
    std::vector<isa::ByteRange> runs;
    add_runs(runs, interned, 0, [](const isa::Region& region) { return region.operand == 0 && region.writes(); });
    return runs;
}

bool writes_source(const InternedShape& interned, unsigned source, int64_t distance_bytes) {
    std::vector<isa::ByteRange> read;
    add_runs(read, interned, distance_bytes, [&](const isa::Region& region) { return region.operand == source; });
    std::vector<isa::ByteRange> both = written_runs(interned);
    const int64_t if_apart = bytes_covered(both) + bytes_covered(read);
    both.insert(both.end(), read.begin(), read.end());
    return bytes_covered(both) < if_apart;
}

struct RepeatOverlaps {
    bool within = false; ///< A repeat reads and writes one block, in different places of its eight
    bool across = false; ///< A repeat reads a block that an earlier one wrote
};

/// For two operands that walk through UB by strides.
RepeatOverlaps repeat_overlaps(const InternedShape& interned, unsigned source, int64_t distance_bytes) {
    const isa::VectorShape& vector = interned.shape.vector;
    const auto block_of = [&](unsigned operand, int64_t repeat, int64_t place) -> std::optional<int64_t> {
        const isa::VectorOperand& walk = vector.operands[operand];
        const int64_t block = repeat * walk.repeat_stride + place * walk.block_stride;
        if ((walk.block_mask >> place & 1) == 0 || block * block_bytes >= interned.operands[operand].span.end) {
            return std::nullopt;
        }
        return block + (operand == 0 ? 0 : distance_bytes / block_bytes);
    };
    const bool widens =
        std::popcount(vector.operands[0].block_mask) > std::popcount(vector.operands[source].block_mask);
    RepeatOverlaps overlaps;
    std::set<int64_t> written;
    for (uint32_t repeat = 0; repeat < vector.repeats && !overlaps.across; ++repeat) {
        for (unsigned from = 0; from < blocks_per_repeat; ++from) {
            const std::optional<int64_t> read = block_of(source, repeat, from);
            overlaps.across |= read && written.contains(*read);
            for (unsigned to = 0; read && to < blocks_per_repeat; ++to) {
                overlaps.within |= (widens || to != from) && block_of(0, repeat, to) == read;
            }
        }
        for (unsigned to = 0; to < blocks_per_repeat; ++to) {
            if (const std::optional<int64_t> block = block_of(0, repeat, to)) {
                written.insert(*block);
            }
        }
    }
    return overlaps;
}

bool may_accumulate(const isa::VectorShape& vector, unsigned source) {
    return source == 2 && vector.type != DataType::I16 &&
           (vector.operands[0].repeat_stride == 0 || vector.operands[source].repeat_stride == 0);
}

/// The trial. It leaves memory as it was.
bool depends_on_overwritten_source(const Issued& instruction, unsigned source, Backlog& backlog) {
    backlog.catch_up();
    const InternedShape& interned = *instruction.shape;
    const auto bytes_of = [&](unsigned operand) {
        const isa::ByteRange span = interned.operands[operand].span;
        return std::span(instruction.operands[operand] + span.begin, instruction.operands[operand] + span.end);
    };
    const std::span<std::byte> destination = bytes_of(0);
    const std::vector<std::byte> before(destination.begin(), destination.end());
    const auto result_of = [&](const Issued& trial) {
        trial.compute();
        std::vector<std::byte> result(destination.begin(), destination.end());
        std::ranges::copy(before, destination.begin());
        return result;
    };
    std::vector<std::byte> copy(bytes_of(source).begin(), bytes_of(source).end());
    Issued with_copy = instruction;
    with_copy.operands[source] = copy.data() - interned.operands[source].span.begin;
    return result_of(with_copy) != result_of(instruction);
}

} // namespace

OverlapCheck::Verdict OverlapCheck::verdict_of(const InternedShape& interned, unsigned source, int64_t distance_bytes) {
    const isa::VectorShape& vector = interned.shape.vector;
    if (!writes_source(interned, source, distance_bytes)) {
        return {};
    }
    const InPlace rule = in_place_rule(instruction_overlap_rows(), interned.shape.name, InPlace::Allowed);
    if (rule == InPlace::Forbidden) {
        return {true, "has a destination that overlaps a source"};
    }
    if (vector.operands[0].block_mask == 0 || vector.operands[source].block_mask == 0) {
        return {true, distance_bytes == 0 ? nullptr : "has a destination that overlaps a part of a source"};
    }
    const RepeatOverlaps overlaps = repeat_overlaps(interned, source, distance_bytes);
    if (overlaps.across && rule == InPlace::Accumulates && may_accumulate(vector, source)) {
        return {};
    }
    return {overlaps.across || distance_bytes != 0,
            overlaps.across   ? "reads in one repeat what an earlier one wrote"
            : overlaps.within ? "has a destination that partly overlaps a source within a repeat"
                              : nullptr};
}

void OverlapCheck::judge(const Issued& instruction, unsigned source, int64_t distance_bytes, Backlog& backlog) {
    const InternedShape& interned = *instruction.shape;
    const uint64_t key =
        uint64_t{interned.index} << 33 | uint64_t{source - 1} << 32 | static_cast<uint32_t>(distance_bytes);
    auto known = verdicts_.find(key);
    if (known == verdicts_.end()) {
        known = verdicts_.emplace(key, verdict_of(interned, source, distance_bytes)).first;
    }
    Verdict& verdict = known->second;
    const std::string& name = interned.shape.name;
    const bool is_due = ++verdict.runs <= first_trials || std::has_single_bit(verdict.runs);
    if (verdict.needs_trial && is_due && depends_on_overwritten_source(instruction, source, backlog)) {
        const bool could_accumulate =
            in_place_rule(instruction_overlap_rows(), name, InPlace::Allowed) == InPlace::Accumulates;
        device().report({Fault::Overlap,
                         Severity::Error,
                         fmt::format("{} overwrites a part of its source before it reads it, and the chip may read the "
                                     "old values or the new",
                                     name),
                         could_accumulate ? "give the result a tensor of its own; to accumulate, make the total the "
                                            "second source, with repeat strides of 0"
                                          : "give the result a tensor of its own",
                         {{interned.site}}});
        verdict = {};
    } else if (const char* breach = std::exchange(verdict.breach, nullptr)) {
        device().report(
            {Fault::Overlap,
             Severity::Warning,
             fmt::format("{} {}, which the vendor's manual forbids; these values do not depend on it", name, breach),
             "give the result a tensor of its own",
             {{interned.site}}});
    }
}

void OverlapCheck::before(const Issued& instruction, Backlog& backlog) {
    const InternedShape& interned = *instruction.shape;
    const OperandUse& destination = interned.operands[0];
    if (interned.is_own_step || !destination.writes) {
        return;
    }
    for (unsigned source = 1; source < interned.operands.size(); ++source) {
        if (const OperandUse& use = interned.operands[source]; use.reads) {
            const int64_t distance_bytes = instruction.operands[source] - instruction.operands[0];
            if (destination.span.overlaps(shifted(use.span, distance_bytes))) {
                judge(instruction, source, distance_bytes, backlog);
            }
        }
    }
}

void check_select_bits(const isa::Shape& select, isa::ByteRange bits, int64_t step_bytes) {
    bool overlaps = false;
    for (const isa::Region& region : select.regions) {
        if (region.writes() && bits.overlaps(isa::span_of(region, 0))) {
            isa::for_each_run(
                region, 0, [&](uint64_t begin, uint64_t bytes) { overlaps |= bits.overlaps(range_at(begin, bytes)); });
        }
    }
    if (!overlaps || !device().options().check || running.own_steps_depth != 0) {
        return;
    }
    const isa::VectorOperand& walk = select.vector.operands[0];
    bool loses_bits = false;
    for (int64_t repeat = 0; (bits.begin += step_bytes) < bits.end; ++repeat) {
        for (int64_t place = 0; place < blocks_per_repeat; ++place) {
            const int64_t begin = (repeat * walk.repeat_stride + place * walk.block_stride) * block_bytes;
            loses_bits |= (walk.block_mask >> place & 1) != 0 && bits.overlaps({begin, begin + block_bytes});
        }
    }
    check_rule(loses_bits ? Rule::SelectBitsKept : Rule::SelectBitsApart, false);
}

void check_distinct_destinations(const InternedShape& interned) {
    using enum isa::Reformat;
    // Far more than any local memory holds: the bounds check refuses it.
    constexpr uint64_t most_bytes = 4 << 20;
    const isa::TransferShape& transfer = interned.shape.transfer;
    const bool changes_layout = transfer.reformat == NdToNz || transfer.reformat == NzToNd ||
                                transfer.reformat == Transpose || transfer.from == Memory::L0C;
    if (changes_layout && transfer.atomic == Atomic::None && transfer.bytes <= most_bytes) {
        const uint64_t bytes_each = transfer.bytes / (transfer.sub_block == isa::both_sub_blocks ? 2 : 1);
        check_rule(Rule::DistinctDestinations,
                   std::cmp_greater_equal(bytes_covered(written_runs(interned)), bytes_each));
    }
}

} // namespace davsim::execute
