// The union of a launch's accesses to global memory. Long runs are listed, sorted and merged. Short ones can be very
// many and in any order, so they first go into sparse bitmaps, where neighbours join at no cost.
#include "runtime/execute/host/used_bytes.h"

#include <algorithm>
#include <bit>
#include <set>
#include <unordered_map>

#include "runtime/execute/byte_ranges.h"

namespace davsim::execute {
namespace {

class ByteUnion {
public:
    void add(uint64_t address, uint64_t bytes) {
        if (bytes >= long_run_bytes) {
            append(address, bytes);
            return;
        }
        for (const uint64_t end = address + bytes; address != end;) {
            if (!last_bitmap_ || address / bitmap_bytes != last_number_) {
                last_number_ = address / bitmap_bytes;
                last_bitmap_ = &bitmaps_[last_number_];
            }
            const uint64_t first = address % word_bits;
            const uint64_t count = std::min(word_bits - first, end - address);
            (*last_bitmap_)[address % bitmap_bytes / word_bits] |= ~uint64_t{0} >> (word_bits - count) << first;
            address += count;
        }
    }

    /// In rising order, and none touches the next.
    std::vector<isa::ByteRange> take_ranges() {
        for (const auto& [number, bitmap] : bitmaps_) {
            for (size_t i = 0; i < bitmap.size(); ++i) {
                append_bits(number * bitmap_bytes + i * word_bits, bitmap[i]);
            }
        }
        merge_ranges(ranges_);
        return std::move(ranges_);
    }

private:
    static constexpr uint64_t word_bits = 64;
    static constexpr uint64_t bitmap_bytes = 4096; ///< That one bitmap stands for
    static constexpr uint64_t long_run_bytes = 1024;

    void append(uint64_t address, uint64_t bytes) {
        const isa::ByteRange range = range_at(address, bytes);
        if (!ranges_.empty() && range.begin >= ranges_.back().begin && range.begin <= ranges_.back().end) {
            ranges_.back().end = std::max(ranges_.back().end, range.end);
        } else {
            ranges_.push_back(range);
        }
    }

    void append_bits(uint64_t address, uint64_t bits) {
        while (bits != 0) {
            const int first = std::countr_zero(bits);
            append(address + first, std::countr_one(bits >> first));
            // The carry runs through the lowest run of ones, and clears it.
            bits &= bits + (uint64_t{1} << first);
        }
    }

    std::vector<isa::ByteRange> ranges_;
    std::unordered_map<uint64_t, std::array<uint64_t, bitmap_bytes / word_bits>> bitmaps_;
    std::array<uint64_t, bitmap_bytes / word_bits>* last_bitmap_ = nullptr;
    uint64_t last_number_ = 0;
};

using UnionsByUse = std::array<ByteUnion, byte_use_count>;

ByteUnion& union_for(UnionsByUse& unions, bool writes, bool is_atomic) {
    return unions[static_cast<size_t>(!writes ? ByteUse::Read : is_atomic ? ByteUse::Atomic : ByteUse::Write)];
}

/// By shape, its regions in global memory.
std::vector<std::vector<isa::Region>> global_regions_of(const isa::Launch& launch) {
    std::vector<std::vector<isa::Region>> by_shape;
    for (const isa::Shape& shape : launch.shapes) {
        std::vector<isa::Region>& regions = by_shape.emplace_back();
        for (const isa::Region& region : shape.regions) {
            if (region.memory == Memory::Global && region.bytes() != 0) {
                regions.push_back(isa::simplified(region));
            }
        }
    }
    return by_shape;
}

void add_instructions(UnionsByUse& unions, const isa::Launch& launch) {
    constexpr uint64_t many_runs = 16;
    const std::vector<std::vector<isa::Region>> regions = global_regions_of(launch);
    // A product reads each tile of its matrices many times.
    std::set<std::pair<const isa::Region*, uint64_t>> known_tiles;
    for (const isa::Stream& stream : launch.streams) {
        for (const isa::Instruction& instruction : stream.instructions) {
            for (const isa::Region& region : regions[instruction.shape]) {
                const isa::Shape& shape = launch.shapes[instruction.shape];
                const bool is_scalar = shape.opcode == isa::Opcode::ScalarAccess;
                const uint64_t address = instruction.addresses[region.operand];
                if (!is_scalar && region.runs() >= many_runs && !known_tiles.emplace(&region, address).second) {
                    continue;
                }
                ByteUnion& bytes = union_for(unions, region.writes(),
                                             is_scalar ? shape.scalar.atomic : shape.transfer.atomic != Atomic::None);
                isa::for_each_run(is_scalar ? isa::simplified(isa::region_of(shape, instruction)) : region, address,
                                  [&](uint64_t run, uint64_t run_bytes) { bytes.add(run, run_bytes); });
            }
        }
    }
}

void add_threads(UnionsByUse& unions, const isa::SimtTrace& trace) {
    for (const isa::ThreadBlock& block : trace.blocks) {
        for (const isa::WarpInstruction& instruction : block.instructions) {
            const isa::WarpShape& shape = trace.shapes[instruction.shape];
            if (!isa::is_access(shape.opcode) || shape.memory != Memory::Global) {
                continue;
            }
            ByteUnion& bytes =
                union_for(unions, shape.opcode != isa::WarpOpcode::Load, shape.opcode == isa::WarpOpcode::Atomic);
            for (const uint64_t offset : trace.offsets_of(instruction)) {
                bytes.add(instruction.address() + offset, shape.lane_bytes);
            }
        }
    }
}

} // namespace

std::vector<UsedBytes> bytes_used_by(const isa::Launch& launch) {
    UnionsByUse unions;
    add_instructions(unions, launch);
    add_threads(unions, launch.simt);
    const auto end_of = [](const isa::Allocation& one) { return static_cast<int64_t>(one.address + one.bytes); };
    std::vector<UsedBytes> used;
    for (size_t use = 0; use < byte_use_count; ++use) {
        for (const isa::ByteRange& range : unions[use].take_ranges()) {
            // What runs off an allocation has a finding of its own.
            const auto around = std::ranges::upper_bound(launch.allocations, range.begin, {}, end_of);
            if (around != launch.allocations.end() && static_cast<int64_t>(around->address) < range.end) {
                used.push_back(
                    {static_cast<ByteUse>(use),
                     {std::max<int64_t>(range.begin, around->address), std::min(range.end, end_of(*around))}});
            }
        }
    }
    return used;
}

} // namespace davsim::execute
