// Brcb, Gather, Gatherb and GatherMask. Where values decide the extent, it is measured as the instruction is issued,
// and `apply` keeps within it whatever it then finds.
#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "common/base/names.h"
#include "davsim/architecture.h"
#include "davsim/intrinsics.h"
#include "runtime/execute/device.h"
#include "runtime/execute/operation.h"
#include "runtime/execute/vector/operands.h"
#include "runtime/execute/vector/registers.h"

namespace davsim::execute {
namespace {

unsigned widest_moved_bits() { return chip_has(Feature::RegisterVectors) ? 64 : 32; }

struct BroadcastToBlocks {
    uint32_t repeats;
    Strides strides;
    DataType type;
    std::array<uint8_t, 3> unused{};

    Walk walk() const { return {Lanes::leading(max_lanes_per_repeat, repeats), bits_of(type)}; }

    isa::Shape describe() const {
        require_width(type, 16, widest_moved_bits(), "Brcb");
        const Walk lanes = walk();
        isa::Shape shape = lanes.shape("Brcb", isa::VectorCost::Move, type, 0);
        OperandWalk(lanes, {bits_of(type), strides}).describe(shape, 0, isa::Access::Write);
        shape.regions.push_back({Memory::Ub, isa::Access::Read, 1, 0, uint64_t{repeats} * bits_of(type)});
        return shape;
    }

    void apply(const Operands& at) const {
        const Walk lanes = walk();
        const OperandWalk destination(lanes, {bits_of(type), strides});
        RepeatBuffer blocks;
        with_word(bits_of(type), [&]<typename Word>(Word) {
            std::array<Word, block_bytes / sizeof(Word)> filled;
            for (size_t repeat = 0; repeat < repeats; ++repeat) {
                for (unsigned block = 0; block < blocks_per_repeat; ++block) {
                    filled.fill(value_at<Word>(at[1], repeat * blocks_per_repeat + block));
                    set_value_at(blocks.data(), block, filled);
                }
                destination.scatter(repeat, blocks, at[0]);
            }
        });
    }
};

/// Operands: d, the lowest item that is read, the offsets. The immediate is that item's offset.
struct GatherItems {
    Lanes lanes;
    Strides strides;
    uint32_t source_bytes;
    DataType type;
    bool by_blocks;
    std::array<uint8_t, 6> unused{};

    std::string_view name() const { return by_blocks ? "Gatherb" : "Gather"; }
    unsigned item_bytes() const { return by_blocks ? block_bytes : bits_of(type) / 8; }
    unsigned items_per_repeat() const { return repeat_bytes / item_bytes(); }
    const LaneMask& items_of(const Walk& walk, uint32_t repeat) const {
        static constexpr LaneMask all_blocks{{(1U << blocks_per_repeat) - 1, 0}};
        return by_blocks ? all_blocks : walk.mask_of(repeat);
    }
    uint64_t offsets_bytes(const Walk& walk) const {
        const uint32_t last = walk.repeats() - 1;
        return (uint64_t{last} * items_per_repeat() + items_of(walk, last).end()) * sizeof(uint32_t);
    }

    /// Calls `visit(item, offset)` for the items of a repeat that run.
    template <typename Visit>
    void for_each_offset(const Walk& walk, uint32_t repeat, const std::byte* offsets, Visit&& visit) const {
        const LaneMask& items = items_of(walk, repeat);
        offsets += size_t{repeat} * items_per_repeat() * sizeof(uint32_t);
        for (unsigned item = items.next(0, true); item < max_lanes_per_repeat; item = items.next(item, true)) {
            for (const unsigned end = items.next(item, false); item < end; ++item) {
                visit(item, value_at<uint32_t>(offsets, item));
            }
        }
    }

    Alignment alignment() const { return {0, 1, 0}; }

    isa::Shape describe() const {
        const Walk walk(lanes, bits_of(type));
        isa::Shape shape = walk.shape(name(), by_blocks ? isa::VectorCost::Move : isa::VectorCost::Gather, type, 0);
        OperandWalk(walk, {bits_of(type), strides}).describe(shape, 0, isa::Access::Write);
        shape.regions.push_back({Memory::Ub, isa::Access::Read, 1, 0, source_bytes});
        for_each_stretch(walk, [&](uint32_t first, uint32_t like_repeats) {
            const LaneMask& items = items_of(walk, first);
            const int64_t step_bytes = items_per_repeat() * sizeof(uint32_t);
            for (unsigned item = items.next(0, true), stop = 0; item < max_lanes_per_repeat;
                 item = items.next(stop, true)) {
                stop = items.next(item, false);
                isa::Region offsets{Memory::Ub, isa::Access::Read, 2, first * step_bytes + int64_t{item} * 4,
                                    (stop - item) * sizeof(uint32_t)};
                offsets.dimensions[0] = {like_repeats, step_bytes};
                shape.regions.push_back(isa::simplified(offsets));
            }
        });
        return shape;
    }

    template <size_t Bytes>
    void copy_items(const Operands& at, uint32_t lowest_offset) const {
        const Walk walk(lanes, bits_of(type));
        const OperandWalk destination(walk, {bits_of(type), strides});
        RepeatBuffer items{};
        for (uint32_t repeat = 0; repeat < walk.repeats(); ++repeat) {
            for_each_offset(walk, repeat, at[2], [&](unsigned item, uint32_t offset) {
                const size_t from = std::min<size_t>(offset - lowest_offset, source_bytes - Bytes);
                std::memcpy(items.data() + item * Bytes, at[1] + from, Bytes);
            });
            destination.scatter(repeat, items, at[0]);
        }
    }

    void apply(const Operands& at, uint64_t lowest_offset = 0) const {
        if (by_blocks) {
            copy_items<block_bytes>(at, lowest_offset);
        } else {
            with_word(bits_of(type), [&]<typename Word>(Word) { copy_items<sizeof(Word)>(at, lowest_offset); });
        }
    }
};

void issue_gather(GatherItems gather, Address d, Address a, Address offsets) {
    require_width(gather.type, 16, widest_moved_bits(), gather.name());
    require_all_in_ub(gather.name(), d, a, offsets);
    const Walk walk(gather.lanes, bits_of(gather.type));
    const std::byte* values = walk.repeats() == 0 ? nullptr : settled_bytes(offsets, gather.offsets_bytes(walk));
    if (!values) {
        issue(gather, d, a, offsets);
        return;
    }
    // Addresses have 32 bits, so an offset can reach backwards.
    const auto base = static_cast<uint32_t>(a.value);
    uint32_t lowest = UINT32_MAX;
    uint32_t highest = 0;
    uint32_t all_bits = 0;
    for (uint32_t repeat = 0; repeat < walk.repeats(); ++repeat) {
        gather.for_each_offset(walk, repeat, values, [&](unsigned, uint32_t offset) {
            lowest = std::min(lowest, base + offset);
            highest = std::max(highest, base + offset);
            all_bits |= base + offset;
        });
    }
    if (uint64_t{highest} + gather.item_bytes() > device().bytes_of(Memory::Ub)) {
        const std::string message = fmt::format("{} has an offset of {} B from a source at byte {}, which leaves UB",
                                                gather.name(), highest - base, base);
        stop({Fault::OutOfBounds, Severity::Error, message.c_str(),
              "offsets count bytes: check that each lane that runs has been given one"});
    }
    if (all_bits % gather.item_bytes() != 0) {
        const std::string message = fmt::format("{} has an offset that is not on a {} B boundary, which the chip "
                                                "gives wrong values for",
                                                gather.name(), gather.item_bytes());
        report({Fault::Misaligned, Severity::Error, message.c_str(),
                "offsets count bytes: multiply each index by the size of what it points to"});
    }
    gather.source_bytes = highest - lowest + gather.item_bytes();
    issue(gather, d, ub(lowest), offsets, lowest - base);
}

/// GatherMask, which packs the lanes that a pattern or a bit mask keeps. Operands: d, a, the bits.
struct GatherKept {
    Lanes lanes;
    Strides strides;
    uint32_t bits_stride_bytes;
    uint32_t kept;
    DataType type;
    Keep keep;
    std::array<uint8_t, 2> unused{};

    uint64_t row_bits_bytes() const { return (lanes.low + 7) / 8; }

    LaneMask kept_lanes(const Walk& walk, uint32_t repeat, const std::byte* bits) const {
        constexpr uint8_t patterns[] = {0, 0x55, 0xaa, 0x11, 0x22, 0x44, 0x88, 0xff};
        const LaneMask& running = walk.mask_of(repeat);
        LaneMask chosen;
        chosen.words.fill(patterns[index_of(keep)] * uint64_t{0x0101010101010101});
        if (keep == Keep::Bits) {
            const size_t per_row = walk.repeats() / lanes.repeats;
            std::memcpy(chosen.words.data(),
                        bits + repeat / per_row * bits_stride_bytes + repeat % per_row * walk.lanes_per_repeat() / 8,
                        (running.end() + 7) / 8);
        }
        return {{chosen.words[0] & running.words[0], chosen.words[1] & running.words[1]}};
    }

    isa::Shape describe() const {
        const Walk walk(lanes, bits_of(type));
        isa::Shape shape = walk.shape("GatherMask", isa::VectorCost::GatherMask, type, 0);
        shape.regions.push_back({Memory::Ub, isa::Access::Write, 0, 0, uint64_t{kept} * bits_of(type) / 8});
        OperandWalk(walk, {bits_of(type), strides}).describe(shape, 1, isa::Access::Read);
        if (keep == Keep::Bits && walk.repeats() > 0) {
            isa::Region bits{Memory::Ub, isa::Access::Read, 2, 0, row_bits_bytes()};
            bits.dimensions[0] = {lanes.repeats, bits_stride_bytes};
            shape.regions.push_back(isa::simplified(bits));
        }
        return shape;
    }

    void apply(const Operands& at) const {
        const Walk walk(lanes, bits_of(type));
        const OperandWalk source(walk, {bits_of(type), strides});
        RepeatBuffer values{};
        uint32_t written = 0;
        with_word(bits_of(type), [&]<typename Word>(Word) {
            for (uint32_t repeat = 0; repeat < walk.repeats(); ++repeat) {
                source.gather(repeat, at[1], values);
                const LaneMask chosen = kept_lanes(walk, repeat, at[2]);
                for (unsigned word = 0; word < chosen.words.size(); ++word) {
                    for (uint64_t rest = chosen.words[word]; rest != 0 && written < kept; rest &= rest - 1) {
                        set_value_at(at[0], written++,
                                     value_at<Word>(values.data(), 64 * word + std::countr_zero(rest)));
                    }
                }
            }
        });
    }
};

} // namespace
} // namespace davsim::execute

namespace davsim {

void broadcast_to_blocks(DataType type, uint32_t repeats, const Strided& d, Address a) {
    const LibraryCall call;
    execute::require_all_in_ub("Brcb", d.address, a);
    execute::issue(execute::BroadcastToBlocks{repeats, d.strides, type}, d.address, a);
}

void gather(DataType type, const Lanes& lanes, const Strided& d, Address a, Address byte_offsets) {
    const LibraryCall call;
    execute::issue_gather({lanes, d.strides, 0, type, false}, d.address, a, byte_offsets);
}

void gather_blocks(uint32_t repeats, const Strided& d, Address a, Address byte_offsets) {
    const LibraryCall call;
    execute::issue_gather({Lanes::leading(execute::max_lanes_per_repeat, repeats), d.strides, 0, DataType::U16, true},
                          d.address, a, byte_offsets);
}

void gather_mask(DataType type, Keep keep, uint32_t row_elements, uint32_t rows, Address d, const Strided& a,
                 const Strided& bits) {
    const LibraryCall call;
    execute::require_width(type, 16, 32, "GatherMask");
    execute::require_all_in_ub("GatherMask", d, a.address, bits.address);
    execute::GatherKept operation{Lanes::rows(row_elements, rows), a.strides, 0, 0, type, keep};
    const execute::Walk walk(operation.lanes, bits_of(type));
    const std::byte* values = nullptr;
    if (keep == Keep::Bits && walk.repeats() > 0) {
        operation.bits_stride_bytes =
            bits.strides.repeat == Strides::packed ? operation.row_bits_bytes() : bits.strides.repeat * block_bytes;
        values = execute::settled_bytes(bits.address,
                                        uint64_t{rows - 1} * operation.bits_stride_bytes + operation.row_bits_bytes());
    }
    // A count that is far beyond UB is refused by its regions, without being walked first.
    constexpr uint64_t most_elements = uint64_t{1} << 28;
    for (uint32_t repeat = 0;
         (keep != Keep::Bits || values) && walk.elements() < most_elements && repeat < walk.repeats(); ++repeat) {
        operation.kept += operation.kept_lanes(walk, repeat, values).count();
    }
    execute::vector_registers().kept = operation.kept;
    execute::issue(operation, d, a.address, bits.address);
}

uint64_t read_kept_register() {
    const LibraryCall call;
    return execute::awaited_registers().kept;
}

} // namespace davsim
