// What a vector function did on registers, with its loops folded. It has no addresses: those are its shape's regions.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "common/isa/region.h"

namespace davsim::isa {

/// Instructions that have one unit, rate and latency. Traces store these values: add new ones at the end.
enum class RegisterCost : uint8_t {
    Mask,           ///< Makes or combines masks
    Simple,         ///< Most arithmetic on floats, comparisons, logic and moves
    TwoPass,        ///< Sums and products of integers, and most conversions
    Iterative,      ///< exp, ln, sqrt and divide
    Iterative16,    ///< The same on twice as many lanes
    Reduce,         ///< From here to Histogram, one at a time
    Shuffle,        ///< Interleaves, packs or unpacks
    Permute,        ///< Lanes that an index or a count chooses
    Squeeze,        ///< Moves the active lanes together
    Histogram,      ///< Counts bytes
    Load,           ///< Of one register
    DoubleLoad,     ///< It reads twice a register's length
    ScatteredLoad,  ///< Blocks at a stride, or a gather
    Store,          ///< Of one register
    DoubleStore,    ///< Of two
    ScatteredStore, ///< Blocks at a stride, or a scatter
    Barrier,
};

/// A call that the vendor's library makes of several instructions.
enum class Emulation : uint8_t {
    None,
    Merge,   ///< The operation, and then a selection
    Wide,    ///< On 64-bit integers
    Divide,  ///< Of integers
    Precise, ///< It keeps subnormal numbers, or rounds exactly
};

struct RegisterInstruction {
    RegisterCost cost = RegisterCost::Simple;
    Emulation emulation = Emulation::None;
    uint8_t vectors = 0;               ///< The registers that its result takes
    uint8_t masks = 0;                 ///< Likewise
    Access before = Access::ReadWrite; ///< Of a barrier: the accesses that it waits for
    Access after = Access::ReadWrite;  ///< And those that wait for it
    bool starts_block = false;         ///< The compiler moves nothing across the start of a basic block
    uint16_t block_stride = 1;         ///< Of a scattered access
    uint32_t site = 0;
    /// Names its result, from 1. A name stands for the latest result that was given it.
    uint32_t value = 0;
    std::array<uint32_t, 4> needs{}; ///< The values that it reads, or 0

    bool operator==(const RegisterInstruction&) const = default;
};

/// An instruction, or a loop over the steps that follow.
struct RegisterStep {
    uint32_t instruction = 0;
    uint32_t body_steps = 0; ///< 0 unless it is a loop
    uint32_t rounds = 1;

    bool operator==(const RegisterStep&) const = default;
};
constexpr unsigned most_nested_loops = 6;

struct VectorFunction {
    std::vector<RegisterInstruction> instructions; ///< No `value` or `needs` is above their count
    std::vector<RegisterStep> steps;
    uint64_t lanes = 0; ///< Of all its arithmetic. The active ones are its shape's `elements`

    bool empty() const { return steps.empty(); }
    bool operator==(const VectorFunction&) const = default;
};

} // namespace davsim::isa
