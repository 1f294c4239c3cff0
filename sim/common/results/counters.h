// What the chip's performance counters would read after each block.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "davsim/machine.h"

namespace davsim::results {

struct PipeCounters {
    double busy_cycles = 0;
    double waiting_cycles = 0;    ///< At a flag, a barrier or another core's signal
    double queue_full_cycles = 0; ///< In which the scalar unit found no room in this pipe's queue
    uint64_t instructions = 0;    ///< Without flags and barriers
    uint64_t bytes = 0;           ///< That its transfers deliver
};

/// Of the Cube or Vector unit, on one type.
struct ArithmeticCounters {
    double cycles = 0;
    uint64_t instructions = 0;
};

enum class Arithmetic : uint8_t { Float32, Float16, Int32, Int16, Int8, Other };
constexpr unsigned arithmetic_count = 6;

/// What the Cube or the Vector unit computed.
struct ComputeCounters {
    uint64_t flops = 0;
    std::array<ArithmeticCounters, arithmetic_count> by_type{};
};

struct ReadsAndWrites {
    uint64_t read = 0;
    uint64_t written = 0;
};

/// One core, while it ran one block.
struct UnitCounters {
    uint32_t block = 0;
    CoreKind core = CoreKind::Vector;
    uint8_t sub_block = 0;
    double cycles = 0;
    double bank_conflict_cycles = 0;
    std::array<PipeCounters, pipe_count> pipes{};
    ComputeCounters cube{};
    ComputeCounters vector{};
    std::array<std::array<uint64_t, memory_count>, memory_count> path_bytes{}; ///< From, to
    std::array<ReadsAndWrites, memory_count> operand_bytes{};                  ///< Of the Cube or Vector unit
    ReadsAndWrites scalar_ub_bytes;
    ReadsAndWrites l2_hits; ///< In requests of 128 B
    ReadsAndWrites l2_misses;
};

struct Counters {
    std::vector<UnitCounters> units; ///< By block; within a mixed block the Cube core, then the Vector cores
    double clock_hz = 0;
    bool is_unified = false; ///< Its Cube cores have a Vector unit and UB too
    /// One core's peak on each path that was used
    std::array<std::array<double, memory_count>, memory_count> path_bytes_per_cycle{};
};

} // namespace davsim::results
