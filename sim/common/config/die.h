// What follows from a chip's keys whatever it runs: its area, its cores' voltage and its static power.
#pragma once

#include <string>
#include <vector>

#include "common/config/hardware.h"

namespace davsim::config {

struct DiePart {
    std::string name;
    double area_mm2 = 0;
};

struct Die {
    std::vector<DiePart> parts;
    double cores_mm2 = 0; ///< Of all AI Cores, with their memories and paths
    double total_mm2 = 0;
};

Die die_of(const Hardware& hardware);

/// What the cores' energies and leakage are multiplied by at this clock: the square of its voltage over the nominal.
double core_energy_scale(const Hardware& hardware, double clock_hz);

double static_power_w(const Hardware& hardware, const Die& die, double clock_hz);

} // namespace davsim::config
