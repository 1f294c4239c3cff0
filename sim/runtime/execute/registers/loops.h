// Finds the loops in a sequence of instructions.
#pragma once

#include <span>
#include <vector>

#include "common/isa/vector_function.h"

namespace davsim::reg {

/// Steps that spell the same sequence. The numbers in it are small.
std::vector<isa::RegisterStep> fold_loops(std::span<const uint32_t> instructions);

} // namespace davsim::reg
