// The area is a sum of parts, each a key under `area` scaled by the part's size or width. The cores' voltage is flat up
// to a knee in the clock, and rises linearly beyond it. docs/energy.md gives the sources.
#include "common/config/die.h"

#include <algorithm>

#include "common/base/names.h"
#include "common/base/units.h"

namespace davsim::config {
namespace {

constexpr double terabyte = 1e12;

// The sizes that the keys under `area` are for.
constexpr double reference_cube_macs = 4096;
constexpr double reference_width_bytes = 256;

/// The widths of one AI Core's paths, in bytes a cycle.
double path_widths(const Hardware& hardware) {
    const Hardware::Paths& paths = hardware.paths;
    return hardware.cores.vectors_per_cube *
               (paths.gm_to_ub + paths.ub_to_gm + paths.ub_to_ub + paths.ub_to_l1 + paths.l1_to_ub + paths.l0c_to_ub) +
           paths.gm_to_l1 + paths.l1_to_gm + paths.l1_to_l0a + paths.l1_to_l0b + paths.l1_to_tables + paths.l0c_read +
           paths.fixpipe_write + paths.reformat + hardware.l1_banks.bytes_per_cycle;
}

} // namespace

Die die_of(const Hardware& hardware) {
    const Hardware::Area& area = hardware.area;
    const double vectors = hardware.cores.vectors_per_cube;
    const double scalars = hardware.cores.layout == CoreLayout::Unified ? 1 : 1 + vectors;
    const auto sram_mm2 = [&](uint64_t bytes) { return static_cast<double>(bytes) / MiB * area.sram_mib_mm2; };

    Die die;
    const auto add = [&](std::string name, double mm2) {
        die.parts.push_back({std::move(name), mm2});
        die.total_mm2 += mm2;
    };
    const auto add_to_each_core = [&](std::string name, double mm2) {
        add(std::move(name), hardware.cores.count * mm2);
    };
    add_to_each_core("Cube", area.cube_mm2 * hardware.cube.macs_per_cycle / reference_cube_macs);
    add_to_each_core("Vector", vectors * area.vector_mm2 * hardware.vector.bytes_per_cycle / reference_width_bytes);
    add_to_each_core("scalar",
                     scalars * (area.scalar_mm2 * hardware.scalar.width +
                                sram_mm2(hardware.scalar.cache_bytes + hardware.instruction_cache.size_bytes)));
    for (size_t index = index_of(Memory::Ub); index < memory_count; ++index) {
        const auto memory = static_cast<Memory>(index);
        add_to_each_core(label_of(memory),
                         (memory == Memory::Ub ? vectors : 1) * sram_mm2(hardware.memory_bytes[index]));
    }
    add_to_each_core("paths", area.path_mm2 * path_widths(hardware) / reference_width_bytes);
    die.cores_mm2 = die.total_mm2;

    add("L2", sram_mm2(hardware.l2.size_bytes));
    add("network", area.network_mm2 * hardware.l2.bytes_per_second / terabyte);
    add("DRAM", area.dram_mm2 * hardware.dram.bytes_per_second / terabyte);
    add("host link", hardware.host.shares_memory ? 0 : area.host_link_mm2 * hardware.host.bytes_per_second / terabyte);
    add("rest", area.rest_mm2);
    return die;
}

double core_energy_scale(const Hardware& hardware, double clock_hz) {
    const Hardware::Voltage& curve = hardware.voltage;
    const double volts = curve.floor_v + curve.per_ghz_v * std::max(0.0, clock_hz - curve.knee_hz) / 1e9;
    return volts * volts / (curve.nominal_v * curve.nominal_v);
}

double static_power_w(const Hardware& hardware, const Die& die, double clock_hz) {
    const Hardware::Power& power = hardware.power;
    const double leaking_mm2 = die.cores_mm2 * core_energy_scale(hardware, clock_hz) + die.total_mm2 - die.cores_mm2;
    return power.leakage_w * leaking_mm2 + power.dram_w * hardware.dram.bytes_per_second / terabyte + power.rest_w;
}

} // namespace davsim::config
