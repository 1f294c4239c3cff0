// What a launch asked of the chip, whatever time it took.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "common/config/hardware.h"
#include "common/isa/trace.h"

namespace davsim::analysis {

struct PipeWork {
    uint64_t transfers = 0;
    uint64_t bytes = 0;
    double cycles_at_peak = 0; ///< That those bytes would take at the full width of their paths
};

/// Summed over the cores of one kind.
struct CoreWork {
    std::array<PipeWork, pipe_count> pipes{};
    std::array<std::array<uint64_t, memory_count>, memory_count> path_bytes{}; ///< From, to
};

/// What the Vector unit or the Cube computes, summed over cores.
struct Arithmetic {
    uint64_t flops = 0;
    double cycles_at_peak = 0; ///< That those would take at the peak of their types
    double useful_cycles = 0;  ///< As `timing::useful_cycles`; slow functions and moves count too
};

struct Work {
    uint64_t instructions = 0;
    uint64_t flops = 0;
    std::array<CoreWork, 2> cores{};        ///< By `CoreKind`
    std::array<Arithmetic, 2> arithmetic{}; ///< Likewise
    std::vector<uint64_t> shape_counts;
    std::vector<double> shape_useful_cycles; ///< Of one instruction
};

uint64_t flops_of(const isa::Shape& shape);

Work work_of(const config::Hardware& hardware, const isa::Launch& launch);

} // namespace davsim::analysis
