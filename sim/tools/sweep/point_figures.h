// The figures by which a sweep ranks its points.
#pragma once

#include <cstdint>
#include <optional>

namespace davsim::sweep {

/// Of a point, over the launches that count. Rates are means, weighted by time.
struct PointFigures {
    double time_us = 0;
    double total_us = 0;
    double energy_j = 0;
    double power_w = 0;
    double area_mm2 = 0;
    double dram_utilization = 0;
    std::optional<double> l2_hit_rate;
    std::optional<double> overlap;
    /// Sums that show whether the program adapts to its chip.
    double blocks = 0;
    double buffer_bytes = 0;

    uint32_t cause = 0; ///< Of its failure, in `Summary::causes`
    bool is_over_limit = false;
    bool is_over_cap = false; ///< A launch draws more than the chip's power.cap
    bool is_on_front = false;

    bool succeeded() const { return cause == 0; }
    bool qualifies() const { return succeeded() && !is_over_limit; }
};

} // namespace davsim::sweep
