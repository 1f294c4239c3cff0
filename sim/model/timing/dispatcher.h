// Places the blocks of a launch on cores, and runs them to their end.
#pragma once

#include "model/timing/chip.h"

namespace davsim::timing {

/// Blocks start in index order, each on the first core (or AI Core, for a mixed block) that is free.
LaunchTiming dispatch(const config::Hardware& hardware, Cache& l2, const isa::Launch& launch, const Progress& progress,
                      const Pass& pass);

} // namespace davsim::timing
