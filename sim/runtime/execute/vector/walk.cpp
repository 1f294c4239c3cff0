// The lanes of a repeat are turned once into runs: stretches that are contiguous both in the repeat and in UB. Every
// repeat has the same runs, bar a short last one, so a gather or scatter is a few copies, and the regions are those
// runs on a grid.
#include "runtime/execute/vector/walk.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "common/base/units.h"
#include "common/isa/fold.h"

namespace davsim::execute {
namespace {

LaneMask leading_mask(uint64_t count) {
    const Lanes lanes = Lanes::leading(count, 1);
    return {{lanes.low, lanes.high}};
}

/// A whole block is by far the commonest run, and a copy of a known size needs no call.
void copy_run(std::byte* to, const std::byte* from, size_t bytes) {
    if (bytes == block_bytes) {
        std::memcpy(to, from, block_bytes);
    } else {
        std::memcpy(to, from, bytes);
    }
}

} // namespace

unsigned LaneMask::count() const { return std::popcount(words[0]) + std::popcount(words[1]); }

unsigned LaneMask::end() const { return words[1] != 0 ? 64 + std::bit_width(words[1]) : std::bit_width(words[0]); }

unsigned LaneMask::next(unsigned lane, bool on) const {
    for (; lane < max_lanes_per_repeat; lane = lane / 64 * 64 + 64) {
        if (const uint64_t rest = (on ? words[lane / 64] : ~words[lane / 64]) >> lane % 64) {
            return lane + std::countr_zero(rest);
        }
    }
    return max_lanes_per_repeat;
}

Walk::Walk(const Lanes& lanes, unsigned widest_bits)
    : kind_(lanes.kind), lanes_per_repeat_(8 * repeat_bytes / widest_bits), mask_(leading_mask(lanes_per_repeat_)) {
    if (kind_ == Lanes::Kind::Masked) {
        mask_.words = {mask_.words[0] & lanes.low, mask_.words[1] & lanes.high};
        whole_repeats_ = (mask_.words[0] | mask_.words[1]) == 0 ? 0 : lanes.repeats;
        return;
    }
    // Far beyond UB already, and small enough that no product overflows.
    const auto count = static_cast<uint32_t>(std::min<uint64_t>(lanes.low, UINT32_MAX));
    rows_ = kind_ == Lanes::Kind::Rows ? lanes.repeats : 1;
    whole_repeats_ = count / lanes_per_repeat_;
    has_tail_ = count % lanes_per_repeat_ != 0;
    tail_mask_ = leading_mask(count % lanes_per_repeat_);
}

uint64_t Walk::elements() const { return rows_ * (uint64_t{whole_repeats_} * mask_.count() + tail_mask_.count()); }

isa::Shape Walk::shape(std::string_view name, isa::VectorCost cost, DataType type, unsigned flops_per_element) const {
    isa::Shape shape;
    shape.opcode = isa::Opcode::Vector;
    shape.pipe = Pipe::Vector;
    shape.name = name;
    shape.vector = {.cost = cost,
                    .type = type,
                    .counted = kind_ != Lanes::Kind::Masked,
                    .partial_tail = has_tail_,
                    .flops_per_element = static_cast<uint8_t>(flops_per_element),
                    .repeats = repeats(),
                    .elements = elements()};
    return shape;
}

OperandWalk::OperandWalk(const Walk& walk, const Layout& layout) : walk_(walk), layout_(layout) {
    const uint64_t blocks = walk.lanes_per_repeat() * layout.element_bits / 8 / layout.used_block_bytes;
    const uint64_t packed_bytes = blocks * layout.strides.block * block_bytes;
    const bool packed = layout.strides.repeat == Strides::packed;
    repeat_stride_bytes_ = packed ? packed_bytes : uint64_t{layout.strides.repeat} * block_bytes;
    if (walk.kind_ == Lanes::Kind::Rows) {
        row_stride_bytes_ = packed ? packed_bytes * walk.repeats_per_row() : repeat_stride_bytes_;
        repeat_stride_bytes_ = packed_bytes;
    }
    if (walk.whole_repeats_ > 0) {
        find_runs(walk.mask_, whole_);
    }
    if (walk.has_tail_) {
        find_runs(walk.tail_mask_, tail_);
    }
}

void OperandWalk::find_runs(const LaneMask& mask, Runs& runs) const {
    const unsigned used_bytes = layout_.used_block_bytes;
    const bool blocks_touch = layout_.strides.block == 1 && used_bytes == block_bytes;
    for (unsigned lane = mask.next(0, true); lane < max_lanes_per_repeat;) {
        const unsigned end_lane = mask.next(lane, false);
        const unsigned end = (end_lane * layout_.element_bits + 7) / 8;
        for (unsigned begin = lane * layout_.element_bits / 8; begin < end;) {
            const unsigned block = begin / used_bytes;
            const unsigned stop = blocks_touch ? end : std::min(end, (block + 1) * used_bytes);
            runs.items[runs.count++] = {block * layout_.strides.block * block_bytes + layout_.block_offset_bytes +
                                            begin % used_bytes,
                                        static_cast<uint16_t>(begin), static_cast<uint16_t>(stop - begin)};
            runs.block_mask |= (2U << (stop - 1) / used_bytes) - (1U << block);
            begin = stop;
        }
        lane = mask.next(end_lane, true);
    }
}

void OperandWalk::describe(isa::Shape& shape, uint8_t operand, isa::Access access) const {
    if (walk_.repeats() == 0) {
        return;
    }
    const auto add_regions = [&](const Runs& runs, uint32_t first_repeat, uint32_t repeats) {
        std::vector<isa::Region> regions;
        for (const Run& run : runs.all()) {
            const auto offset = static_cast<int64_t>(first_repeat * repeat_stride_bytes_ + run.ub_offset);
            regions.push_back({Memory::Ub, access, operand, offset, run.bytes});
        }
        // A mask may have a pattern both within blocks and across them. Rows have no mask, which frees a dimension.
        const isa::Dimension along{repeats, static_cast<int64_t>(repeat_stride_bytes_)};
        const isa::Dimension across{walk_.rows_, static_cast<int64_t>(row_stride_bytes_)};
        const bool one_row = walk_.rows_ == 1;
        for (isa::Region& region : one_row ? folded(folded(regions, 0), 1) : folded(regions, 0)) {
            auto& grid = region.dimensions;
            grid = one_row ? std::array{grid[0], grid[1], along} : std::array{grid[0], along, across};
            shape.regions.push_back(isa::simplified(region));
        }
    };
    if (contiguous()) {
        shape.regions.push_back({Memory::Ub, access, operand, 0, (walk_.elements() * layout_.element_bits + 7) / 8});
    } else {
        add_regions(whole_, 0, walk_.whole_repeats_);
        add_regions(tail_, walk_.whole_repeats_, 1);
    }
    const uint64_t step_bytes =
        walk_.rows_ > 1 && walk_.repeats_per_row() == 1 ? row_stride_bytes_ : repeat_stride_bytes_;
    shape.vector.operands[operand] = {runs_of(0).block_mask, layout_.strides.block,
                                      static_cast<uint16_t>(step_bytes / block_bytes)};
}

bool OperandWalk::contiguous() const {
    const Runs& first = runs_of(0);
    if (walk_.rows_ != 1 || first.count != 1 || first.items[0].ub_offset != 0 || first.items[0].buffer_offset != 0) {
        return false;
    }
    const unsigned whole_bytes = walk_.lanes_per_repeat() * layout_.element_bits / 8;
    return walk_.repeats() == 1 || (first.items[0].bytes == whole_bytes && repeat_stride_bytes_ == whole_bytes);
}

uint64_t OperandWalk::offset_of(uint32_t repeat) const {
    if (walk_.rows_ == 1) {
        return repeat * repeat_stride_bytes_;
    }
    const uint32_t per_row = walk_.repeats_per_row();
    return repeat / per_row * row_stride_bytes_ + repeat % per_row * repeat_stride_bytes_;
}

void OperandWalk::gather(uint32_t repeat, const std::byte* operand, RepeatBuffer& lanes) const {
    operand += offset_of(repeat);
    for (const Run& run : runs_of(repeat).all()) {
        copy_run(lanes.data() + run.buffer_offset, operand + run.ub_offset, run.bytes);
    }
}

void OperandWalk::scatter(uint32_t repeat, const RepeatBuffer& lanes, std::byte* operand) const {
    operand += offset_of(repeat);
    for (const Run& run : runs_of(repeat).all()) {
        copy_run(operand + run.ub_offset, lanes.data() + run.buffer_offset, run.bytes);
    }
}

isa::Shape packed_result(std::string_view name, isa::VectorCost cost, DataType type, uint32_t count) {
    const uint64_t bytes = uint64_t{count} * bits_of(type) / 8;
    isa::Shape shape = Walk(ceil_div<uint64_t>(bytes, 2), 16).shape(name, cost, type, 0);
    shape.vector.elements = count;
    shape.regions.push_back({Memory::Ub, isa::Access::Write, 0, 0, bytes});
    return shape;
}

} // namespace davsim::execute
