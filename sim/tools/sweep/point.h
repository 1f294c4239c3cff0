// What a sweep keeps of one point.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/results/run.h"

namespace davsim::sweep {

struct LaunchRow {
    uint32_t number = 0; ///< Among all of the program's launches
    std::string kernel;
    double time_us = 0;
    std::optional<double> l2_hit_rate;
    double dram_utilization = 0;
    std::optional<double> overlap;
    std::optional<double> start_us; ///< Only if it ran beside others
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

struct PointResult {
    uint32_t point = 0;
    std::string failure; ///< "capacity: add.asc:37: ...". Empty for a good point, and only that has launches.
    double total_us = 0;
    std::vector<LaunchRow> launches;
    Signs signs;
    bool executed = false;
    std::vector<std::string> defines_used; ///< Of those varied, if it was executed
    /// False for a failure that another try might not repeat, or whose sources are not known.
    bool is_final = true;
};

/// Only launches of `kernel` count, unless it is empty.
PointResult result_of(const results::Run& run, const std::string& kernel);

/// For an input that was refused. Of a compiler's output it keeps the line with the error.
PointResult refused_result(const std::string& message);

/// One line of JSON.
std::string encoded(const PointResult& result);
/// Empty for a line that is not whole.
std::optional<PointResult> decoded_result(std::string_view line);

} // namespace davsim::sweep
