// The minima of vectors in three dimensions, by Kung, Luccio and Preparata's sweep, in O(n log n). Points are taken in
// order of time, so only an earlier one can beat the next. A staircase holds the least area that those reach within
// each energy, and one look-up in it decides.
#include "tools/sweep/pareto.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace davsim::sweep {

std::vector<uint32_t> pareto_front(std::span<const PointFigures> points) {
    const auto costs_of = [&](uint32_t index) {
        return std::tuple(points[index].time_us, points[index].energy_j, points[index].area_mm2);
    };
    std::vector<uint32_t> order;
    for (uint32_t index = 0; index < points.size(); ++index) {
        if (points[index].qualifies()) {
            order.push_back(index);
        }
    }
    std::ranges::stable_sort(order, {}, costs_of);

    std::vector<uint32_t> front;
    std::map<double, double> area_within; // Falls as the energy rises
    for (const uint32_t index : order) {
        const PointFigures& point = points[index];
        const bool equals_last = !front.empty() && costs_of(front.back()) == costs_of(index);
        const auto dearer = area_within.upper_bound(point.energy_j);
        if (!equals_last && dearer != area_within.begin() && std::prev(dearer)->second <= point.area_mm2) {
            continue;
        }
        front.push_back(index);
        area_within.erase(dearer, std::find_if(dearer, area_within.end(),
                                               [&](const auto& stair) { return stair.second < point.area_mm2; }));
        area_within[point.energy_j] = point.area_mm2;
    }
    return front;
}

} // namespace davsim::sweep
