// The points that are worth choosing among.
#pragma once

#include <span>
#include <vector>

#include "tools/sweep/point_figures.h"

namespace davsim::sweep {

/// The indices of the points that qualify and that no other such point beats, the fastest first. To beat a point is to
/// be no worse in time, energy and area, and better in one.
std::vector<uint32_t> pareto_front(std::span<const PointFigures> points);

} // namespace davsim::sweep
