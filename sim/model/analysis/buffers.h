// The map of each local memory.
#pragma once

#include <vector>

#include "common/config/hardware.h"
#include "common/isa/trace.h"
#include "common/results/figures.h"

namespace davsim::analysis {

/// For each memory that the launch uses.
std::vector<results::BufferUse> buffer_figures(const config::Hardware& hardware, const isa::Launch& launch);

} // namespace davsim::analysis
