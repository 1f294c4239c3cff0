#pragma once

#include <cstddef>
#include <vector>

#include "common/isa/region.h"

namespace davsim::isa {

/// Joins like neighbours that rise in even steps into one region, along a dimension that they do not use yet.
std::vector<Region> folded(const std::vector<Region>& regions, size_t dimension);

} // namespace davsim::isa
