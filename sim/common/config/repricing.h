#pragma once

#include <vector>

#include "common/config/hardware.h"

namespace davsim::config {

/// Chips that differ from the timed one only in keys of energy and area, so that one timing serves them all.
struct Repricing {
    std::vector<Hardware> chips;
    std::vector<std::vector<double>> launch_j; ///< The run fills it: by launch, then by chip
};

} // namespace davsim::config
