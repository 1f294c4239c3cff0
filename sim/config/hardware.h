// A chip, as its YAML file describes it. Bandwidths are chip-wide unless their name says otherwise.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "davsim/machine.h"

namespace davsim::config {

struct Hardware {
    std::string name; ///< "ascend910b1"
    std::string soc;  ///< What the vendor's software calls it: "Ascend910B1"
    std::string description;
    double clock_hz = 0;

    struct Cores {
        uint32_t count = 0;            ///< AI Cores, each with one Cube core
        uint32_t vectors_per_cube = 0; ///< Vector cores in each
    } cores;

    /// The size of each local memory, and of DRAM, by `Memory`.
    std::array<uint64_t, memory_count> memory_bytes{};

    struct L2 {
        uint64_t size_bytes = 0;
        uint64_t line_bytes = 0;
        uint32_t ways = 0;
        double bytes_per_second = 0;
    } l2;

    struct Dram {
        double bytes_per_second = 0;
        double latency_seconds = 0;
    } dram;

    struct Host {
        double bytes_per_second = 0;
    } host;
};

} // namespace davsim::config
