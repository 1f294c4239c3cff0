// What a sweep keeps of one point.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/config/repricing.h"
#include "common/results/run.h"
#include "tools/sweep/point_figures.h"

namespace davsim::sweep {

struct LaunchRow {
    uint32_t number = 0; ///< Among all of the program's launches
    std::string kernel;
    double time_us = 0;
    double energy_j = 0;
    std::optional<double> l2_hit_rate;
    double dram_utilization = 0;
    std::optional<double> overlap;
    std::optional<double> start_us; ///< Only if it ran beside others

    double power_w() const { return time_us > 0 ? energy_j / (time_us / 1e6) : 0; }
};

/// The most that any launch did. It tells why a key changed nothing.
struct Signs {
    uint32_t blocks = 0;
    bool uses_cube = false;
    bool uses_vector = false;
    bool queues_blocks = false; ///< More blocks than the chip runs at once
    double read_hit_rate = 0;
    double l2_utilization = 0;
    double dram_utilization = 0;
    uint64_t dram_read_bytes = 0;

    void include(const Signs& other);
};

/// Summed over the launches.
struct DramUse {
    double read_bytes = 0;
    double written_bytes = 0;
    double held_bytes = 0; ///< Writes that a launch left in L2

    double moved_bytes() const { return read_bytes + written_bytes; }
};

/// What follows from the chip alone.
struct ChipCosts {
    double area_mm2 = 0;
    double static_w = 0;
    double cap_w = 0;
};

struct PointResult {
    uint32_t point = 0;
    std::string failure; ///< "capacity: add.asc:37: ...". Empty for a good point, and only that has launches.
    double total_us = 0;
    std::vector<LaunchRow> launches;
    std::string chip;
    ChipCosts costs;
    Signs signs;
    DramUse dram;
    double blocks = 0; ///< Summed over the launches
    double buffer_bytes = 0;
    std::map<std::string, double> path_us; ///< The critical paths by cause; empty unless they were sought
    bool executed = false;
    std::vector<std::string> defines_used; ///< Of those varied, if it was executed
    /// False for a failure that another try might not repeat, or whose sources are not known.
    bool is_final = true;
};

/// Only launches of `kernel` count, unless it is empty.
PointResult result_of(const results::Run& run, const config::Hardware& hardware, const std::string& kernel);

/// The result of the same timing on one of the chips that its run priced.
PointResult repriced(PointResult result, const config::Repricing& repricing, size_t chip);

/// The time that launches share counts once, and so does the static power during it.
PointFigures figures_of(const PointResult& result);

/// For an input that was refused. Of a compiler's output it keeps the line with the error.
PointResult refused_result(const std::string& message);

/// One line of JSON.
std::string encoded(const PointResult& result);
/// Empty for a line that is not whole.
std::optional<PointResult> decoded_result(std::string_view line);
/// Whose result a line is, without the cost of decoding it. Empty if a crash has left a hole in it.
std::optional<uint32_t> point_in(std::string_view line);

} // namespace davsim::sweep
