#pragma once

#include <cstddef>
#include <vector>

#include "common/isa/region.h"

namespace davsim::isa {

/// Joins consecutive regions that are alike and evenly spaced into one. `dimension`, which none of them may use yet,
/// takes their count and their step.
std::vector<Region> folded(const std::vector<Region>& regions, size_t dimension);

} // namespace davsim::isa
