// The launch with barriers replaced by the flags that its data need, as a careful programmer would write it.
#pragma once

#include "model/analysis/advice/rule.h"

namespace davsim::analysis {

/// With `second_buffers`, a pipe that overwrites local memory waits for the readers of the round before the last.
/// Empty if no barrier can go.
std::optional<Trial> without_barriers(const isa::Launch& launch, const Shapes& barriers, bool second_buffers);

/// Data flow from `to` to `from`, so a flag this way can only say that a buffer is free again.
bool flows_back(Pipe from, Pipe to);

} // namespace davsim::analysis
