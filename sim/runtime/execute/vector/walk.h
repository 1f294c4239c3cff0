// From the lanes and strides of a Vector instruction to its shape, its exact regions, and its values repeat by repeat.
//
//     const Walk walk(lanes, 16);
//     const OperandWalk source(walk, {16, strides});
//     isa::Shape shape = walk.shape("Abs", isa::VectorCost::Compare, DataType::F16, 1);   // in describe()
//     source.describe(shape, 1, isa::Access::Read);
//     source.gather(repeat, at[1], buffer);                                               // in apply()
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>

#include "common/isa/instruction.h"
#include "davsim/intrinsics/vector.h"

namespace davsim::execute {

constexpr unsigned max_lanes_per_repeat = 128;

/// The lanes of one repeat that run.
struct LaneMask {
    std::array<uint64_t, 2> words{};

    bool has(unsigned lane) const { return (words[lane / 64] >> lane % 64 & 1) != 0; }
    unsigned count() const;
    /// One past the last lane that is on.
    unsigned end() const;
    /// The first lane at or after `lane` that is on, or off; `max_lanes_per_repeat` if there is none.
    unsigned next(unsigned lane, bool on) const;
};

/// The lanes of one repeat of one operand, side by side.
struct alignas(64) RepeatBuffer : std::array<std::byte, repeat_bytes> {};

/// The repeats of an instruction, and the lanes that run in each.
class Walk {
public:
    /// The widest type of the instruction, of 16 bits or more, sets how many lanes a repeat has.
    Walk(const Lanes& lanes, unsigned widest_bits);

    unsigned lanes_per_repeat() const { return lanes_per_repeat_; }
    /// 0 if no lane runs.
    uint32_t repeats() const { return rows_ * repeats_per_row(); }
    uint64_t elements() const;
    /// A count that does not fill its last repeat leaves a tail.
    bool is_tail(uint32_t repeat) const { return has_tail_ && repeat % repeats_per_row() == whole_repeats_; }
    const LaneMask& mask_of(uint32_t repeat) const { return is_tail(repeat) ? tail_mask_ : mask_; }

    /// A shape with no operands yet.
    isa::Shape shape(std::string_view name, isa::VectorCost cost, DataType type, unsigned flops_per_element) const;

private:
    friend class OperandWalk;
    uint32_t repeats_per_row() const { return whole_repeats_ + (has_tail_ ? 1 : 0); }

    Lanes::Kind kind_;
    unsigned lanes_per_repeat_;
    uint32_t rows_ = 1;
    uint32_t whole_repeats_ = 0;
    bool has_tail_ = false;
    LaneMask mask_;
    LaneMask tail_mask_;
};

/// How the lanes of an operand lie in UB.
struct Layout {
    unsigned element_bits = 0;
    Strides strides;
    unsigned used_block_bytes = block_bytes; ///< The lanes fill this much of each block,
    unsigned block_offset_bytes = 0;         ///< starting here
};

/// One operand's way through UB. It refers to its Walk.
class OperandWalk {
public:
    OperandWalk(const Walk& walk, const Layout& layout);

    /// Adds the operand's regions to the shape, and its pattern for the bank model.
    void describe(isa::Shape& shape, uint8_t operand, isa::Access access) const;

    /// The lanes that run are the first `elements()` elements at the operand's address.
    bool contiguous() const;

    /// Copies the lanes of one repeat that run. The buffer's other lanes stay as they are.
    void gather(uint32_t repeat, const std::byte* operand, RepeatBuffer& lanes) const;
    void scatter(uint32_t repeat, const RepeatBuffer& lanes, std::byte* operand) const;

private:
    /// Lanes that are neighbours both in the buffer and in UB.
    struct Run {
        uint32_t ub_offset;
        uint16_t buffer_offset;
        uint16_t bytes;
    };
    struct Runs {
        std::array<Run, max_lanes_per_repeat> items;
        unsigned count = 0;
        uint8_t block_mask = 0;

        std::span<const Run> all() const { return {items.data(), count}; }
    };

    void find_runs(const LaneMask& mask, Runs& runs) const;
    uint64_t offset_of(uint32_t repeat) const;
    const Runs& runs_of(uint32_t repeat) const { return walk_.is_tail(repeat) ? tail_ : whole_; }

    const Walk& walk_;
    Layout layout_;
    uint64_t repeat_stride_bytes_;
    uint64_t row_stride_bytes_ = 0;
    Runs whole_;
    Runs tail_;
};

/// Calls `visit(first, count)` for each stretch of repeats that have the same lanes.
template <typename Visit>
void for_each_stretch(const Walk& walk, Visit&& visit) {
    for (uint32_t first = 0, end = 0; first < walk.repeats(); first = end) {
        while (end < walk.repeats() && walk.is_tail(end) == walk.is_tail(first)) {
            ++end;
        }
        visit(first, end - first);
    }
}

/// The shape of an instruction that writes `count` elements side by side, with no sources yet.
isa::Shape packed_result(std::string_view name, isa::VectorCost cost, DataType type, uint32_t count);

} // namespace davsim::execute
