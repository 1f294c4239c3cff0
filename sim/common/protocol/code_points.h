// What the compile stage works out about a module's code, so that execution can run its threads as warps.
#pragma once

#include <cstdint>

namespace davsim::protocol {

/// A call in the code, and the arithmetic from there to the next call or jump.
struct CodePoint {
    uint32_t offset = 0; ///< Of the address that the call returns to, from the module's load address
    /// Rises along every path through a function, except where a loop starts again. A loop's are consecutive.
    uint32_t rank = 0;
    uint32_t loop_end = 0; ///< The last rank of the innermost loop around it
    uint16_t operations = 0;
    uint16_t divisions = 0;
    uint16_t routines = 0;
    bool needs_load = false; ///< A load whose address comes from an earlier load of its basic block
    bool runs_on = false;    ///< The next point follows at once, and threads do not stop there
};

/// Added to a module's path, it names the file of its points, by offset. Only a build for a chip with SIMT has one.
constexpr const char* code_points_suffix = ".points";

} // namespace davsim::protocol
