// A chip, as its YAML file describes it. Bandwidths are chip-wide unless their name says otherwise.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "davsim/machine.h"

namespace davsim::config {

/// Split: Cube and Vector cores each have their own scalar unit and copy engines. Unified: an AI Core has one of each.
enum class CoreLayout : uint8_t { Split, Unified };

enum class Replacement : uint8_t { Lru, Fifo, Random };

/// Launches whose times davsim gets about equally wrong.
enum class LaunchKind : uint8_t { Short, Scalar, Vector, Cube, Memory, Simt };
constexpr std::array launch_kind_names{"short", "scalar", "vector", "cube", "memory", "simt"};

/// The chip's time over davsim's should lie within these. Both are 0 without measurements.
struct TimeRatios {
    double low = 0;
    double high = 0;
};
using TimeRanges = std::array<TimeRatios, launch_kind_names.size()>; ///< By `LaunchKind`

struct Hardware {
    std::string name; ///< "ascend910b1"
    std::string soc;  ///< What the vendor's software calls it: "Ascend910B1"
    std::string description;
    bool calibrated = false; ///< These very values were compared with a real chip
    TimeRanges time_ranges{};
    std::vector<std::string> assumed_keys; ///< Those whose source is `assumed`
    double clock_hz = 0;
    Architecture architecture = Architecture::A2;

    struct Cores {
        uint32_t count = 0;            ///< AI Cores, each with one Cube core
        uint32_t vectors_per_cube = 0; ///< Vector cores in each
        CoreLayout layout = CoreLayout::Split;
    } cores;

    /// The size of each local memory, and of DRAM, by `Memory`.
    std::array<uint64_t, memory_count> memory_bytes{};

    struct Launch {
        double overhead_seconds = 0;
        double per_core_seconds = 0;
        uint32_t dispatch_blocks = 0;
        double block_start_seconds = 0;
    } launch;

    struct Sync {
        uint32_t queue_depth = 0;
        double flag_cycles = 0;
        double cross_core_seconds = 0;
    } sync;

    struct Scalar {
        double issue_cycles = 0;
        uint32_t width = 0;
        double basic_block_cycles = 0;
        /// From an operation's start until another can use its result.
        struct LatencyCycles {
            double simple = 0;
            double multiply = 0;
            double divide = 0;
            double floating = 0;
            double load = 0;
            double ub_load = 0;
        } latency;
        double access_cycles = 0;
        std::array<double, library_cost_count> library_cycles{}; ///< By `LibraryCost`
        double count_call_cycles = 0;
        uint64_t cache_bytes = 0;
        uint64_t cache_line_bytes = 0;
        uint32_t cache_ways = 0;
    } scalar;

    struct InstructionCache {
        uint64_t size_bytes = 0;
        double operation_bytes = 0;
        double miss_seconds = 0;
        double cold_miss_seconds = 0;
        double cold_gap_seconds = 0;
    } instruction_cache;

    struct Vector {
        double bytes_per_cycle = 0;
        double count_mode_cycles = 0;
        double partial_tail_cycles = 0;
        double gather_elements_per_cycle = 0;
        double sort_elements_per_cycle = 0;
        bool fuses_calls = false;
        /// What an instruction takes beyond its repeats.
        struct StartupCycles {
            double basic = 0;
            double multiply = 0;
            double compare = 0;
            double logic = 0;
            double iterative = 0;
            double logarithm = 0;
        } startup;
        /// What a repeat takes, where that is not one cycle.
        struct RepeatCycles {
            double iterative_16bit = 0;
            double iterative_32bit = 0;
            double two_pass = 0;
            double reduce = 0;
            double transpose = 0;
        } repeat;
    } vector;

    struct Simt {
        uint32_t schedulers = 0;
        double start_cycles = 0;
        double issue_cycles = 0;
        double divide_cycles = 0;
        double routine_cycles = 0;
        double exchange_cycles = 0;
        double barrier_cycles = 0;
        double request_cycles = 0;
        double load_cycles = 0;
        double store_cycles = 0;
        uint32_t requests = 0;
        uint64_t cache_bytes = 0;
        uint32_t cache_ways = 0;
        double cache_latency_cycles = 0;
        uint32_t shared_banks = 0;
        double shared_way_cycles = 0;
        double shared_latency_cycles = 0;
        double shared_atomic_cycles = 0;
        double atomic_fetch_seconds = 0;
        double atomic_line_seconds = 0;
        double atomic_add_seconds = 0;
        double atomic_replay_seconds = 0;
    } simt;

    /// Of vector functions.
    struct Registers {
        uint32_t vectors = 0;
        uint32_t masks = 0;
        uint32_t width = 0;
        uint32_t ports = 0;
        uint32_t dispatch = 0;
        uint32_t queue = 0;
        uint32_t start_cycles = 0;
        /// How long an instruction holds its unit, where that is not one cycle.
        struct BusyCycles {
            uint32_t two_pass = 0;
            uint32_t iterative = 0;
            uint32_t scattered = 0;
            uint32_t permute = 0;
            uint32_t squeeze = 0;
            uint32_t histogram = 0;
        } busy;
        /// From its last busy cycle until its result can be used.
        struct LatencyCycles {
            uint32_t mask = 0;
            uint32_t simple = 0;
            uint32_t iterative = 0;
            uint32_t reduce = 0;
            uint32_t load = 0;
            uint32_t store = 0;
        } latency;
        /// The instructions that stand for one call.
        struct Emulated {
            uint32_t wide = 0;
            uint32_t divide = 0;
            uint32_t precise = 0;
        } emulated;
    } registers;

    struct UbBanks {
        uint32_t groups = 0;
        uint32_t rows = 0;
        uint32_t interleaved = 0;
        uint32_t group_reads = 0;
        uint32_t write_delay_cycles = 0;
    } ub_banks;

    struct L1Banks {
        uint32_t per_group = 0;
        double bytes_per_cycle = 0; ///< Of one bank of every group
        double read_share = 0;
    } l1_banks;

    struct Cube {
        double macs_per_cycle = 0; ///< In fp16
        double float_passes = 0;
        double issue_cycles = 0;
        double latency_cycles = 0;
    } cube;

    /// The width of each core's data paths, in bytes a cycle.
    struct Paths {
        double gm_to_ub = 0;
        double ub_to_gm = 0;
        double ub_to_ub = 0;
        double gm_to_l1 = 0;
        double l1_to_gm = 0;
        double ub_to_l1 = 0;
        double l1_to_ub = 0;
        double l0c_to_ub = 0;
        double l1_to_l0a = 0;
        double l1_to_l0b = 0;
        double l1_to_tables = 0;
        double l0c_read = 0;
        double fixpipe_write = 0;
        double reformat = 0;
    } paths;

    struct Transfer {
        double issue_cycles = 0;
        double burst_cycles = 0;
        uint32_t vector_core_requests = 0;
        uint32_t cube_core_requests = 0;
        uint64_t turn_bytes = 0;
        double atomic_slowdown = 0;
        double ub_port_sharing = 0;
        double local_issue_cycles = 0;
        double local_latency_cycles = 0;
        double window_setup_cycles = 0;
        double window_step_cycles = 0;
    } transfer;

    struct L2 {
        uint64_t size_bytes = 0;
        uint64_t line_bytes = 0;
        uint32_t ways = 0;
        Replacement replacement = Replacement::Lru;
        double bytes_per_second = 0;
        double latency_seconds = 0;
        double request_bytes = 0;
        bool fetches_lines = false; ///< And not only the sectors that a copy asks for
        double same_address_seconds = 0;
        double same_address_write_seconds = 0;
    } l2;

    struct Dram {
        double bytes_per_second = 0;
        double latency_seconds = 0;
        double row_miss_seconds = 0;
        double turnaround = 0;
        uint32_t channels = 0;
        double efficiency = 0;
        double same_address_seconds = 0;
        uint64_t bypass_request_bytes = 0;
    } dram;

    struct Host {
        double bytes_per_second = 0; ///< In each direction
        double latency_seconds = 0;
        double staging_bytes_per_second = 0;
        double call_seconds = 0;
        double allocate_seconds = 0;
        double pin_bytes_per_second = 0;
        bool shares_memory = false; ///< It is on the chip, and its memory is the same DRAM
    } host;

    /// Each is for one byte unless it says otherwise, and within the cores it is at the nominal voltage.
    struct Energy {
        double cube_8bit_j = 0; ///< This and the next two are for a multiply-add
        double cube_16bit_j = 0;
        double cube_32bit_j = 0;
        double vector_j = 0;
        double scalar_j = 0; ///< For a busy cycle
        double sram_j = 0;
        double sram_root_j = 0; ///< Times the root of the memory's size in MiB
        double wire_j = 0;      ///< Over a millimetre
        double dram_j = 0;
        double host_link_j = 0;
    } energy;

    /// Of the cores.
    struct Voltage {
        double nominal_v = 0;
        double floor_v = 0;
        double knee_hz = 0;
        double per_ghz_v = 0;
    } voltage;

    struct Power {
        double leakage_w = 0; ///< Of a mm2
        double dram_w = 0;    ///< For each TB/s
        double rest_w = 0;
        double cap_w = 0; ///< 0 for none
    } power;

    struct Area {
        double cube_mm2 = 0;   ///< For 4096 multiply-adds a cycle
        double vector_mm2 = 0; ///< For 256 B a cycle
        double scalar_mm2 = 0; ///< For each operation a cycle
        double sram_mib_mm2 = 0;
        double path_mm2 = 0;    ///< For 256 B a cycle
        double network_mm2 = 0; ///< This and the next two are for each TB/s
        double dram_mm2 = 0;
        double host_link_mm2 = 0;
        double rest_mm2 = 0;
    } area;

    /// One AI Core's share of a chip-wide bandwidth, in whole bytes a cycle. Tiling code divides by it, so it is never
    /// 0.
    uint64_t per_core_cycle(double bytes_per_second) const {
        const auto bytes = static_cast<uint64_t>(bytes_per_second / clock_hz / cores.count);
        return bytes != 0 ? bytes : 1;
    }
};

} // namespace davsim::config
