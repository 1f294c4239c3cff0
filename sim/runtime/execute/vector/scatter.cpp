// Scatter. Its offsets are read as it is issued, since they decide which bytes it writes, and `apply` keeps within
// those whatever it then finds.
#include <algorithm>
#include <cstring>
#include <vector>

#include <fmt/core.h>

#include "davsim/intrinsics/lane_map.h"
#include "davsim/intrinsics/library.h"
#include "runtime/execute/device.h"
#include "runtime/execute/operation.h"
#include "runtime/execute/vector/operands.h"
#include "runtime/execute/vector/registers.h"

namespace davsim::execute {
namespace {

/// Operands: the lowest element that is written, a, the offsets. The immediate is that element's offset. The elements
/// in between count as read and written again, since only values say which they are.
struct ScatterLanes {
    Lanes lanes;
    Strides strides;
    uint32_t reach_bytes;
    DataType type;
    std::array<uint8_t, 7> unused{};

    Walk walk() const { return {lanes, std::max(16U, bits_of(type))}; }
    unsigned element_bytes() const { return bits_of(type) / 8; }
    uint64_t offsets_bytes() const {
        const Walk all = walk();
        const uint32_t last = all.repeats() - 1;
        return (uint64_t{last} * all.lanes_per_repeat() + all.mask_of(last).end()) * sizeof(uint32_t);
    }

    /// Calls `visit(lane, offset)` for the lanes of a repeat that run.
    template <typename Visit>
    static void for_each_offset(const Walk& all, uint32_t repeat, const std::byte* offsets, Visit&& visit) {
        for (unsigned lane = 0; lane < all.lanes_per_repeat(); ++lane) {
            if (all.mask_of(repeat).has(lane)) {
                visit(lane, value_at<uint32_t>(offsets, size_t{repeat} * all.lanes_per_repeat() + lane));
            }
        }
    }

    Alignment alignment() const { return {element_bytes(), 0, 0}; }

    isa::Shape describe() const {
        const Walk all = walk();
        isa::Shape shape = all.shape("Scatter", isa::VectorCost::Gather, type, 0);
        if (all.repeats() != 0) {
            shape.regions.push_back({Memory::Ub, isa::Access::ReadWrite, 0, 0, reach_bytes});
            OperandWalk(all, {bits_of(type), strides}).describe(shape, 1, isa::Access::Read);
            shape.regions.push_back({Memory::Ub, isa::Access::Read, 2, 0, offsets_bytes()});
        }
        return shape;
    }

    void apply(const Operands& at, uint64_t lowest_offset = 0) const {
        const Walk all = walk();
        const OperandWalk source(all, {bits_of(type), strides});
        const size_t bytes = element_bytes();
        RepeatBuffer values{};
        for (uint32_t repeat = 0; repeat < all.repeats(); ++repeat) {
            source.gather(repeat, at[1], values);
            for_each_offset(all, repeat, at[2], [&](unsigned lane, uint32_t offset) {
                std::memcpy(at[0] + std::min<size_t>(offset - lowest_offset, reach_bytes - bytes),
                            values.data() + lane * bytes, bytes);
            });
        }
    }
};

} // namespace
} // namespace davsim::execute

namespace davsim {

void scatter(DataType type, const Lanes& lanes, Address d, const Strided& a, Address byte_offsets) {
    const LibraryCall call;
    execute::require_all_in_ub("Scatter", d, a.address, byte_offsets);
    if (bits_of(type) == 8 && lanes.kind != Lanes::Kind::Counted) {
        unsupported("Scatter on 8-bit elements with a mask and repeats", "give a count");
    }
    execute::ScatterLanes instruction{lanes, a.strides, bits_of(type) / 8, type};
    const execute::Walk walk = instruction.walk();
    const std::byte* offsets =
        walk.repeats() == 0 ? nullptr : execute::settled_bytes(byte_offsets, instruction.offsets_bytes());
    std::vector<uint32_t> targets;
    for (uint32_t repeat = 0; offsets != nullptr && repeat < walk.repeats(); ++repeat) {
        execute::ScatterLanes::for_each_offset(walk, repeat, offsets,
                                               [&](unsigned, uint32_t offset) { targets.push_back(offset); });
    }
    if (targets.empty()) {
        execute::issue(instruction, d, a.address, byte_offsets);
        return;
    }
    std::ranges::sort(targets);
    if (d.value + targets.back() + instruction.element_bytes() > execute::device().bytes_of(Memory::Ub)) {
        stop({Fault::OutOfBounds, Severity::Error,
              fmt::format("Scatter has an offset of {} B, which leaves UB", targets.back()).c_str(),
              "offsets count bytes: check that each lane that runs has been given one"});
    }
    if (std::ranges::any_of(targets, [&](uint32_t offset) { return offset % instruction.element_bytes() != 0; })) {
        report({Fault::Misaligned, Severity::Error, "Scatter has an offset that is not a whole number of elements",
                "offsets count bytes"});
    }
    if (const auto twice = std::ranges::adjacent_find(targets); twice != targets.end()) {
        report({Fault::Overlap, Severity::Error,
                fmt::format("Scatter has the offset {} twice, and the chip may keep either value", *twice).c_str(),
                "give each lane its own offset"});
    }
    instruction.reach_bytes += targets.back() - targets.front();
    execute::issue(instruction, d + targets.front(), a.address, byte_offsets, targets.front());
}

} // namespace davsim
