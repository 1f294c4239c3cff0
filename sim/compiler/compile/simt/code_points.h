// The order in which a warp takes the paths that its lanes diverge into, and the arithmetic on each.
//
// A warp always runs the lanes whose next point has the lowest rank, so lanes that get ahead wait for the rest where
// their paths join. The ranks are a weak topological order of each function's basic blocks (Bourdoncle, 1993).
#pragma once

#include <string_view>
#include <vector>

#include "common/protocol/code_points.h"

namespace davsim::compile {

/// By offset. `listing` is from `objdump -d --no-show-raw-insn`.
std::vector<protocol::CodePoint> code_points_in(std::string_view listing);

} // namespace davsim::compile
