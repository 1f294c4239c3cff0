// Interleave, DeInterleave and Scatter, and PhiloxRandom, which is Salmon et al.'s Philox 4x32 (SC 2011).
#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "common/base/units.h"
#include "davsim/intrinsics/lane_map.h"
#include "davsim/intrinsics/library.h"
#include "runtime/execute/device.h"
#include "runtime/execute/operation.h"
#include "runtime/execute/vector/registers.h"

namespace davsim::execute {
namespace {

/// Of an instruction that writes `count` elements side by side.
isa::Shape packed_result(std::string_view name, isa::VectorCost cost, DataType type, uint32_t count) {
    const uint64_t bytes = uint64_t{count} * bits_of(type) / 8;
    isa::Shape shape = Walk(ceil_div<uint64_t>(bytes, 2), 16).shape(name, cost, type, 0);
    shape.vector.elements = count;
    shape.regions.push_back({Memory::Ub, isa::Access::Write, 0, 0, bytes});
    return shape;
}

struct Interleave {
    uint32_t count;
    uint32_t first;
    DataType type;
    std::array<uint8_t, 3> unused{};

    isa::Shape describe() const {
        isa::Shape shape = packed_result("Interleave", isa::VectorCost::Move, type, count);
        const int64_t bytes = bits_of(type) / 8;
        for (const uint8_t source : {1, 2}) {
            shape.regions.push_back(
                {Memory::Ub, isa::Access::Read, source, first * bytes, uint64_t{count} / 2 * bytes});
        }
        return shape;
    }

    void apply(const Operands& at) const {
        const size_t bytes = bits_of(type) / 8;
        for (size_t i = 0; i < count; ++i) {
            std::memmove(at[0] + i * bytes, at[1 + i % 2] + (first + i / 2) * bytes, bytes);
        }
    }
};

struct Deinterleave {
    std::array<uint32_t, 2> counts;
    uint32_t first;
    DataType type;
    std::array<uint8_t, 3> unused{};

    isa::Shape describe() const {
        isa::Shape shape = packed_result("DeInterleave", isa::VectorCost::Move, type, (counts[0] + counts[1]) / 2);
        for (const uint8_t source : {1, 2}) {
            shape.regions.push_back(
                {Memory::Ub, isa::Access::Read, source, 0, uint64_t{counts[source - 1]} * bits_of(type) / 8});
        }
        return shape;
    }

    void apply(const Operands& at) const {
        const size_t bytes = bits_of(type) / 8;
        for (size_t i = first; i < counts[0] + counts[1]; i += 2) {
            std::memmove(at[0] + i / 2 * bytes, i < counts[0] ? at[1] + i * bytes : at[2] + (i - counts[0]) * bytes,
                         bytes);
        }
    }
};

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

struct FillRandom {
    RandomRows rows;
    DataType type;
    std::array<uint8_t, 3> unused{};

    using Words = std::array<uint32_t, 4>;

    Words words_of(uint64_t step) const {
        const uint64_t low = (uint64_t{rows.counter[1]} << 32 | rows.counter[0]) + step;
        const uint64_t high = (uint64_t{rows.counter[3]} << 32 | rows.counter[2]) + (low < step ? 1 : 0);
        Words words{uint32_t(low), uint32_t(low >> 32), uint32_t(high), uint32_t(high >> 32)};
        for (uint32_t round = 0; round < rows.rounds; ++round) {
            const uint64_t first = uint64_t{0xD2511F53} * words[0];
            const uint64_t second = uint64_t{0xCD9E8D57} * words[2];
            words = {uint32_t(second >> 32) ^ words[1] ^ (rows.key[0] + round * 0x9E3779B9), uint32_t(second),
                     uint32_t(first >> 32) ^ words[3] ^ (rows.key[1] + round * 0xBB67AE85), uint32_t(first)};
        }
        return words;
    }

    isa::Shape describe() const {
        isa::Shape shape = packed_result("PhiloxRandom", isa::VectorCost::Multiply, type, rows.rows * rows.columns);
        // A round is two multiplications, four exclusive ors and two additions, for four registers of results.
        shape.vector.repeats *= 2 * rows.rounds;
        return shape;
    }

    void apply(const Operands& at) const {
        Words words{};
        for (uint64_t row = 0; row < rows.rows; ++row) {
            for (uint32_t column = 0; column < rows.columns; ++column) {
                words = column % 4 == 0 ? words_of((row * rows.row_stride + column) / 4) : words;
                const uint32_t word = words[column % 4];
                set_value_at(at[0], row * rows.columns + column,
                             type == DataType::F32 ? float_to_bits(static_cast<float>(word & 0x7fffff) * 0x1p-23F)
                                                   : word);
            }
        }
    }
};

void require_even(uint32_t count, const char* what) {
    if (count % 2 != 0) {
        unsupported(what, "give an even count");
    }
}

} // namespace
} // namespace davsim::execute

namespace davsim {

void interleave(DataType type, uint32_t count, Address d, Address a, Address b, uint32_t first) {
    const LibraryCall call;
    execute::require_all_in_ub("Interleave", d, a, b);
    execute::require_even(count, "Interleave of an odd count");
    execute::issue(execute::Interleave{count, first, type}, d, a, b);
}

void deinterleave(DataType type, Address d, Address a, uint32_t a_count, Address b, uint32_t b_count, uint32_t first) {
    const LibraryCall call;
    execute::require_all_in_ub("DeInterleave", d, a, b);
    execute::require_even(a_count, "DeInterleave of an odd count");
    execute::issue(execute::Deinterleave{{a_count, b_count}, first, type}, d, a, b);
}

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

void fill_random(DataType type, Address d, const RandomRows& rows) {
    const LibraryCall call;
    execute::require_in_ub(d, "PhiloxRandom");
    if (rows.rows > 1 && (rows.columns % 4 != 0 || rows.row_stride % 4 != 0 || rows.columns > rows.row_stride)) {
        unsupported("PhiloxRandom with these rows", "make column and stride multiples of 4, and stride no smaller");
    }
    if (uint64_t{rows.rows} * rows.columns > execute::device().bytes_of(Memory::Ub)) {
        stop({Fault::OutOfBounds, Severity::Error, "PhiloxRandom makes more numbers than UB holds"});
    }
    execute::issue(execute::FillRandom{rows, type}, d);
}

} // namespace davsim
