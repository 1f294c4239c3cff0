// What a launch costs in energy, and a chip in area. Both are estimates that rank designs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/base/source_location.h"

namespace davsim::results {

struct EnergyPart {
    std::string name; ///< "static", "Cube", "UB", "GM to UB", "host link"
    double energy_j = 0;
    double share = 0;
};

struct LineEnergy {
    SourceLocation source; ///< No file for what belongs to no line, such as the static power
    double energy_j = 0;
    double share = 0;
};

/// What a chip that keeps to its power cap would do with a launch that draws more.
struct Throttling {
    double cap_w = 0;
    /// The highest at which the launch fits, and its time there. Both are 0 if it fits at none.
    double clock_hz = 0;
    double time_us = 0;
};

/// Both lists add up to `total_j`, and have the largest share first.
struct Energy {
    double total_j = 0;
    double static_j = 0; ///< The whole chip's, over the launch's time
    double power_w = 0;
    std::vector<EnergyPart> parts;
    std::vector<LineEnergy> lines; ///< Only after an observed pass
    std::optional<Throttling> throttling;
};

struct AreaPart {
    std::string name;
    double area_mm2 = 0;
};

struct Area {
    double total_mm2 = 0;
    std::vector<AreaPart> parts;
};

} // namespace davsim::results
