// What the threads of SIMT code did, folded into the instructions of their warps.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "davsim/machine.h"

namespace davsim::isa {

constexpr unsigned warp_lanes = 32;
constexpr unsigned most_block_threads = 2048;
/// What must be left of UB for the data cache, once a kernel's shared memory is set aside.
constexpr uint64_t least_data_cache_bytes = uint64_t{32} * 1024;

/// Traces store these values: add new ones at the end.
enum class WarpOpcode : uint8_t {
    Compute,   ///< Only the shape's arithmetic
    Load,      ///< This and the next two are accesses
    Store,     ///< To global memory it writes through the data cache
    Atomic,    ///< In global memory it runs at L2
    Exchange,  ///< A shuffle, vote or reduction among the active lanes
    Barrier,   ///< Every warp of the block has the same number of these
    Fence,     ///< The warp waits until its stores have arrived
    DropCache, ///< Empties the data cache
};

constexpr bool is_access(WarpOpcode opcode) { return opcode >= WarpOpcode::Load && opcode <= WarpOpcode::Atomic; }

struct WarpShape {
    WarpOpcode opcode = WarpOpcode::Compute;
    Memory memory = Memory::Global; ///< Or UB
    uint8_t lane_bytes = 0;         ///< Of an access: 1, 2, 4 or 8
    bool bypass_cache = false;
    bool is_volatile = false;
    bool waits = false;  ///< It needs what the warp's earlier loads bring
    bool posted = false; ///< An atomic addition of 32-bit integers whose result nothing reads
    // The arithmetic between this instruction and the next.
    uint16_t operations = 0;
    uint16_t divisions = 0; ///< And roots and exponentials
    uint16_t routines = 0;  ///< Mathematical functions that are sequences of instructions
    uint32_t site = 0;
};

struct WarpInstruction {
    uint32_t lanes = 0;   ///< A bit for each active lane
    uint32_t offsets = 0; ///< Of an access: where those of its active lanes start in `SimtTrace::offsets`
    uint32_t address_low = 0;
    uint16_t address_high = 0;
    uint16_t shape = 0;

    /// The lowest that a lane accesses.
    uint64_t address() const { return uint64_t{address_high} << 32 | address_low; }
    void set_address(uint64_t address) {
        address_low = static_cast<uint32_t>(address);
        address_high = static_cast<uint16_t>(address >> 32);
    }
};
static_assert(sizeof(WarpInstruction) == 16);

struct ThreadBlock {
    uint32_t threads = 0;
    std::vector<uint32_t> warp_ends; ///< In `instructions`, which has one warp's after another's
    std::vector<WarpInstruction> instructions;

    std::span<const WarpInstruction> warp(size_t index) const {
        const uint32_t begin = index == 0 ? 0 : warp_ends[index - 1];
        return {instructions.data() + begin, warp_ends[index] - begin};
    }
};

struct SimtTrace {
    uint64_t shared_bytes = 0; ///< Of UB, static and dynamic. The data cache has the rest.
    std::vector<WarpShape> shapes;
    /// From an access's address to each active lane's. Accesses with the same pattern share one run.
    std::vector<uint64_t> offsets;
    std::vector<ThreadBlock> blocks;

    std::span<const uint64_t> offsets_of(const WarpInstruction& access) const {
        return {offsets.data() + access.offsets, static_cast<size_t>(std::popcount(access.lanes))};
    }
};

} // namespace davsim::isa
