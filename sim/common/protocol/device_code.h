// What the LLVM pass leaves in a module for the runtime: constants that its hooks pass, and a table of the kernels.
#pragma once

#include <cstdint>
#include <span>

#include "common/isa/scalar_code.h"

namespace davsim::protocol {

/// For `davsim_ran`. Its operations follow it in memory.
struct CompiledSegment {
    uint32_t number = 0; ///< Within its program
    uint32_t operation_count = 0;

    std::span<const isa::ScalarOperation> operations() const {
        return {reinterpret_cast<const isa::ScalarOperation*>(this + 1), operation_count};
    }
};

/// For `davsim_next_point`: a place where threads stop, and the arithmetic from there to the next.
struct CodePoint {
    /// Rises along every path through a function, except where a loop starts again. A loop's are consecutive.
    uint32_t rank = 0;
    uint32_t loop_end = 0; ///< The last rank of the innermost loop around it
    uint16_t operations = 0;
    uint16_t divisions = 0;
    uint16_t routines = 0;
    bool needs_load = false; ///< A load whose address comes from an earlier load of its basic block
};

/// For `davsim_read` and `davsim_write`.
enum class AccessManner : uint8_t { Plain, Unaligned, Volatile };

/// `invoke(kernel, arguments)` calls the kernel, where `arguments` is an array of pointers to them.
struct CompiledKernel {
    void* kernel;
    void (*invoke)(void* kernel, const void* arguments);
};
constexpr const char* kernel_table_symbol = "davsim_kernels";

} // namespace davsim::protocol
