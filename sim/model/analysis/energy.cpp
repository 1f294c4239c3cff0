// Energy from action counts, as in Accelergy: each product, byte and scalar cycle of a launch has a price in the
// hardware file, and the static power runs for the launch's time. A memory's price grows with the root of its size, and
// a wire's with the side of what it crosses. Within the cores, prices go with the square of the voltage that the clock
// needs.
#include "model/analysis/energy.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>

#include "common/base/names.h"
#include "common/base/units.h"
#include "common/config/die.h"
#include "model/analysis/throttling.h"
#include "model/timing/allocation_map.h"
#include "model/timing/costs.h"

namespace davsim::analysis {
namespace {

constexpr unsigned lane_bytes = 4;

double sram_byte_j(const config::Hardware& hardware, uint64_t size_bytes) {
    return hardware.energy.sram_j + hardware.energy.sram_root_j * std::sqrt(static_cast<double>(size_bytes) / MiB);
}

/// What lies beyond the cores, which keeps its own clock and voltage.
struct TrafficEnergy {
    double network_j = 0;
    double l2_j = 0;
    double dram_j = 0;
    double host_link_j = 0;

    double total_j() const { return network_j + l2_j + dram_j + host_link_j; }
};

/// Over the link, a byte is also read or written in the host's memory, which is not the chip's.
double host_byte_j(const config::Hardware& hardware) {
    return hardware.host.shares_memory ? hardware.energy.dram_j : hardware.energy.host_link_j;
}

TrafficEnergy energy_of(const config::Hardware& hardware, const config::Die& die,
                        const timing::MemoryTraffic& traffic) {
    const uint64_t dram_bytes = traffic.dram_read_bytes + traffic.owed_write_bytes;
    const uint64_t l2_bytes =
        traffic.read_hit_bytes + traffic.read_miss_bytes + traffic.write_hit_bytes + traffic.write_miss_bytes;
    const auto priced = [](uint64_t bytes, double byte_j) { return static_cast<double>(bytes) * byte_j; };
    return {priced(traffic.read_bytes + traffic.write_bytes, hardware.energy.wire_j * std::sqrt(die.total_mm2)),
            priced(l2_bytes, sram_byte_j(hardware, hardware.l2.size_bytes)), priced(dram_bytes, hardware.energy.dram_j),
            priced(traffic.host_read_bytes + traffic.host_write_bytes, host_byte_j(hardware))};
}

/// The energy within the cores, by part. Each charge returns what it added.
class CoreLedger {
public:
    CoreLedger(const config::Hardware& hardware, const config::Die& die)
        : hardware_(hardware), scale_(config::core_energy_scale(hardware, hardware.clock_hz)),
          path_byte_j_(hardware.energy.wire_j * std::sqrt(die.cores_mm2 / hardware.cores.count)) {
        for (size_t memory = index_of(Memory::Ub); memory < memory_count; ++memory) {
            memory_byte_j_[memory] = sram_byte_j(hardware, hardware.memory_bytes[memory]);
        }
    }

    double charge(const isa::Shape& shape, double count, double useful_cycles) {
        double added_j = 0;
        if (shape.opcode == isa::Opcode::Mmad) {
            const double products = static_cast<double>(shape.mmad.m) * shape.mmad.n * shape.mmad.k;
            added_j += add(cube_j_, count * products * product_j(shape.mmad));
        } else if (shape.opcode == isa::Opcode::Vector) {
            const double width_bytes =
                shape.function.empty() ? hardware_.vector.bytes_per_cycle : hardware_.registers.width * repeat_bytes;
            added_j += add(vector_j_, count * useful_cycles * width_bytes * hardware_.energy.vector_j);
        } else if (shape.opcode != isa::Opcode::Transfer) {
            return 0;
        } else if (const isa::TransferShape& transfer = shape.transfer; transfer.reformat != isa::Reformat::Fill) {
            added_j += add(path_j_[index_of(transfer.from)][index_of(transfer.to)],
                           count * static_cast<double>(transfer.bytes) * path_byte_j_);
        }
        for (const isa::Region& region : shape.regions) {
            added_j += access(region.memory, count * passes_over(region, shape) * static_cast<double>(region.bytes()));
        }
        return added_j;
    }

    /// A thread's access to global memory goes through the data cache, which is part of UB.
    double charge(const isa::WarpShape& shape, double lanes) {
        const double operations =
            1 + shape.operations +
            (shape.divisions * hardware_.simt.divide_cycles + shape.routines * hardware_.simt.routine_cycles) /
                std::max(1.0, hardware_.simt.issue_cycles);
        return add(vector_j_, lanes * operations * lane_bytes * hardware_.energy.vector_j) +
               access(Memory::Ub, lanes * shape.lane_bytes);
    }

    double scalar_j(timing::Tick busy) const { return timing::cycles_of(busy) * hardware_.energy.scalar_j * scale_; }

    std::vector<results::EnergyPart> parts() const {
        std::vector<results::EnergyPart> parts{{"Cube", cube_j_}, {"Vector", vector_j_}};
        for (size_t from = 0; from < memory_count; ++from) {
            parts.push_back({label_of(static_cast<Memory>(from)), memory_j_[from]});
            for (size_t to = 0; to < memory_count; ++to) {
                if (path_j_[from][to] > 0) {
                    parts.push_back({label_of(static_cast<Memory>(from)) + " to " + label_of(static_cast<Memory>(to)),
                                     path_j_[from][to]});
                }
            }
        }
        return parts;
    }

private:
    double add(double& part_j, double nominal_j) const {
        part_j += nominal_j * scale_;
        return nominal_j * scale_;
    }

    double access(Memory memory, double bytes) {
        return add(memory_j_[index_of(memory)], bytes * memory_byte_j_[index_of(memory)]);
    }

    double product_j(const isa::MmadShape& mmad) const {
        const config::Hardware::Energy& energy = hardware_.energy;
        const unsigned bits = bits_of(mmad.type);
        const double dense_j = bits <= 8                 ? energy.cube_8bit_j * bits / 8
                               : bits == 16 || mmad.hf32 ? energy.cube_16bit_j
                                                         : energy.cube_32bit_j;
        return mmad.sparse ? dense_j / 2 : dense_j;
    }

    /// The Cube reads a fractal of one operand again for each fractal of the other that it meets.
    static double passes_over(const isa::Region& region, const isa::Shape& shape) {
        if (shape.opcode == isa::Opcode::Mmad && (region.memory == Memory::L0A || region.memory == Memory::L0B)) {
            return ceil_div<unsigned>(region.memory == Memory::L0A ? shape.mmad.n : shape.mmad.m, timing::fractal_side);
        }
        return region.access == isa::Access::ReadWrite ? 2 : 1;
    }

    const config::Hardware& hardware_;
    double scale_;
    double path_byte_j_;
    std::array<double, memory_count> memory_byte_j_{}; ///< 0 for global memory
    double cube_j_ = 0;
    double vector_j_ = 0;
    std::array<double, memory_count> memory_j_{};
    std::array<std::array<double, memory_count>, memory_count> path_j_{};
};

/// By warp shape, the lanes that were active in all its instructions.
std::vector<uint64_t> active_lanes_of(const isa::SimtTrace& simt) {
    std::vector<uint64_t> lanes(simt.shapes.size());
    for (const isa::ThreadBlock& block : simt.blocks) {
        for (const isa::WarpInstruction& instruction : block.instructions) {
            lanes[instruction.shape] += std::popcount(instruction.lanes);
        }
    }
    return lanes;
}

/// The bytes of global memory that a launch's instructions move, by allocation and then by site.
using BytesBySite = std::vector<std::vector<uint64_t>>;

BytesBySite global_bytes_by_site(const isa::Launch& launch) {
    const timing::AllocationMap allocations(launch.allocations);
    BytesBySite bytes(launch.allocations.size() + 1);
    const auto add = [&](uint64_t address, uint32_t site, uint64_t moved) {
        std::vector<uint64_t>& by_site = bytes[allocations.find(address)];
        by_site.resize(std::max<size_t>(by_site.size(), site + 1));
        by_site[site] += moved;
    };
    std::vector<const isa::Region*> global_regions;
    for (const isa::Shape& shape : launch.shapes) {
        const auto region = std::ranges::find(shape.regions, Memory::Global, &isa::Region::memory);
        global_regions.push_back(region == shape.regions.end() ? nullptr : &*region);
    }
    for (const isa::Stream& stream : launch.streams) {
        for (const isa::Instruction& instruction : stream.instructions) {
            if (const isa::Region* region = global_regions[instruction.shape]) {
                const isa::Shape& shape = launch.shapes[instruction.shape];
                add(instruction.addresses[region->operand] + region->offset_bytes, shape.site,
                    (shape.opcode == isa::Opcode::ScalarAccess ? isa::region_of(shape, instruction) : *region).bytes());
            }
        }
    }
    for (const isa::ThreadBlock& block : launch.simt.blocks) {
        for (const isa::WarpInstruction& instruction : block.instructions) {
            const isa::WarpShape& shape = launch.simt.shapes[instruction.shape];
            if (isa::is_access(shape.opcode) && shape.memory == Memory::Global) {
                add(instruction.address(), shape.site, uint64_t{shape.lane_bytes} * std::popcount(instruction.lanes));
            }
        }
    }
    return bytes;
}

/// The lines that move a tensor share its energy beyond the cores, by their bytes.
void charge_traffic(const TimedLaunch& timed, const config::Die& die, std::map<uint32_t, double>& site_j) {
    const BytesBySite bytes = global_bytes_by_site(timed.launch);
    for (size_t allocation = 0; allocation < timed.timing.allocations.size(); ++allocation) {
        const std::vector<uint64_t>& by_site = bytes[allocation];
        const double byte_j = energy_of(timed.hardware, die, timed.timing.allocations[allocation]).total_j() /
                              std::accumulate(by_site.begin(), by_site.end(), 0.0);
        for (uint32_t site = 0; site < by_site.size(); ++site) {
            if (by_site[site] != 0) {
                site_j[site] += static_cast<double>(by_site[site]) * byte_j;
            }
        }
    }
}

template <typename Item>
void rank(std::vector<Item>& items, double total_j) {
    std::erase_if(items, [](const Item& item) { return !(item.energy_j > 0); });
    std::ranges::stable_sort(items, std::greater{}, &Item::energy_j);
    for (Item& item : items) {
        item.share = item.energy_j / total_j;
    }
}

std::vector<results::LineEnergy> lines_of(const TimedLaunch& timed, const std::map<uint32_t, double>& site_j,
                                          double total_j) {
    std::map<SourceLocation, double> line_j{{{}, total_j}};
    for (const auto& [site, energy_j] : site_j) {
        line_j[timed.source_at(site)] += energy_j;
        line_j[{}] -= energy_j;
    }
    std::vector<results::LineEnergy> lines;
    lines.reserve(line_j.size());
    for (const auto& [source, energy_j] : line_j) {
        lines.push_back({source, energy_j});
    }
    rank(lines, total_j);
    return lines;
}

double sum_of(const std::vector<results::EnergyPart>& parts) {
    return std::accumulate(parts.begin(), parts.end(), 0.0,
                           [](double sum_j, const results::EnergyPart& part) { return sum_j + part.energy_j; });
}

} // namespace

results::Energy energy_of(const TimedLaunch& timed) {
    const config::Hardware& hardware = timed.hardware;
    const isa::Launch& launch = timed.launch;
    const config::Die die = config::die_of(hardware);
    CoreLedger cores(hardware, die);
    std::map<uint32_t, double> site_j;
    for (size_t shape = 0; shape < launch.shapes.size(); ++shape) {
        site_j[launch.shapes[shape].site] +=
            cores.charge(launch.shapes[shape], static_cast<double>(timed.work.shape_counts[shape]),
                         timed.work.shape_useful_cycles[shape]);
    }
    const std::vector<uint64_t> lanes = active_lanes_of(launch.simt);
    for (size_t shape = 0; shape < lanes.size(); ++shape) {
        const isa::WarpShape& warp = launch.simt.shapes[shape];
        site_j[warp.site] += cores.charge(warp, static_cast<double>(lanes[shape]));
    }
    timing::Tick scalar_busy = 0;
    for (const timing::CoreTiming& core : timed.timing.cores) {
        scalar_busy += core.pipes[index_of(Pipe::Scalar)].busy;
    }

    const double seconds = timed.figures.time_us / 1e6;
    results::Energy energy{.static_j = config::static_power_w(hardware, die, hardware.clock_hz) * seconds,
                           .parts = cores.parts()};
    energy.parts.push_back({"scalar", cores.scalar_j(scalar_busy)});
    const double cores_j = sum_of(energy.parts);
    const TrafficEnergy traffic = energy_of(hardware, die, timed.timing.memory);
    energy.parts.insert(energy.parts.end(), {{"network", traffic.network_j},
                                             {"L2", traffic.l2_j},
                                             {"DRAM", traffic.dram_j},
                                             {"host link", traffic.host_link_j},
                                             {"static", energy.static_j}});
    energy.total_j = sum_of(energy.parts);
    energy.power_w = seconds > 0 ? energy.total_j / seconds : 0;
    rank(energy.parts, energy.total_j);
    if (hardware.power.cap_w > 0 && energy.power_w > hardware.power.cap_w) {
        energy.throttling = throttling_of(timed, cores_j, traffic.total_j());
    }
    if (timed.timing.observation) {
        for (size_t shape = 0; shape < timed.timing.observation->shapes.size(); ++shape) {
            const std::array<timing::Tick, 2>& busy = timed.timing.observation->shapes[shape].scalar_busy;
            site_j[launch.shapes[shape].site] += cores.scalar_j(busy[0] + busy[1]);
        }
        charge_traffic(timed, die, site_j);
        energy.lines = lines_of(timed, site_j, energy.total_j);
    }
    return energy;
}

double traffic_energy_j(const config::Hardware& hardware, const timing::MemoryTraffic& traffic) {
    return energy_of(hardware, config::die_of(hardware), traffic).total_j();
}

void add_chip_costs(const config::Hardware& hardware, results::Run& run) {
    const config::Die die = config::die_of(hardware);
    run.area = {die.total_mm2};
    for (const auto& [name, area_mm2] : die.parts) {
        run.area.parts.push_back({name, area_mm2});
    }
    run.static_power_w = config::static_power_w(hardware, die, hardware.clock_hz);
    const auto copied_bytes = static_cast<double>(run.host.to_device_bytes + run.host.to_host_bytes);
    run.energy_j =
        run.static_power_w * run.total_us / 1e6 + copied_bytes * (host_byte_j(hardware) + hardware.energy.dram_j);
    for (const results::LaunchFigures& launch : run.launches) {
        run.energy_j += launch.energy.total_j - launch.energy.static_j;
    }
}

} // namespace davsim::analysis
