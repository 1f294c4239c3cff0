#pragma once

#include <cstdint>

namespace davsim {

/// What a line decides without issuing an instruction. Advice that would change it points there.
/// Traces store these values: add new ones at the end.
enum class Decision : uint8_t {
    Blocks,       ///< How many are launched
    Share,        ///< Which part of the work a block takes: the line reads its index
    L2Bypass,     ///< That a tensor goes past L2
    MatmulTiling, ///< Which tiling a Matmul gets
};

} // namespace davsim
