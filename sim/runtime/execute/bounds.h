// Where an operand is, and whether the chip would let an instruction reach it.
#pragma once

#include <cstddef>
#include <string_view>

#include "davsim/intrinsics/core.h"
#include "runtime/execute/shape_table.h"

namespace davsim::execute {

class Core;
struct Allocation;

/// A read that ends at most this far past a tensor may be harmless.
constexpr int64_t small_over_read_bytes = 512;

struct Located {
    std::byte* data = nullptr;
    uint64_t address = 0;                   ///< As the trace has it
    const Allocation* allocation = nullptr; ///< Null in local memory
};

/// Reports an access that is out of bounds or misaligned, and stops where it cannot be carried out.
Located locate(Core& core, Address address, const OperandUse& use, std::string_view instruction);

} // namespace davsim::execute
