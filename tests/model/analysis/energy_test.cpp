// Energy and area: by hand on a chip with round prices, and beside what is known of real chips.
#include <numeric>

#include "common/base/units.h"
#include "common/config/die.h"
#include "common/config/key.h"
#include "model/analysis/simulation.h"
#include "model/timing/round_chip.h"

namespace davsim::test {
namespace {

using analysis::Simulation;
using results::LaunchFigures;

/// Its cores run at the nominal voltage, and every price is 0 but those given.
config::Hardware priced(const std::vector<std::string>& prices) {
    std::vector<std::string> settings{"voltage.floor=1V", "voltage.nominal=1V", "voltage.knee=1GHz"};
    for (const config::Setting& setting : config::settings_of({})) {
        if (setting.key.starts_with("energy.") || setting.key.starts_with("power.")) {
            settings.push_back(setting.key + "=" + setting.text);
        }
    }
    settings.insert(settings.end(), prices.begin(), prices.end());
    return round_chip(settings);
}

double picojoules(const LaunchFigures& figures, const std::string& part) {
    const auto found = std::ranges::find(figures.energy.parts, part, &results::EnergyPart::name);
    return found == figures.energy.parts.end() ? 0 : found->energy_j * 1e12;
}

template <typename Item>
double sum_j(const std::vector<Item>& items) {
    return std::accumulate(items.begin(), items.end(), 0.0,
                           [](double sum, const Item& one) { return sum + one.energy_j; });
}

isa::Launch products(uint32_t blocks, unsigned count, DataType type = DataType::F16) {
    TraceBuilder trace(blocks, KernelKind::CubeOnly);
    isa::Shape shape = mmad(128, 256, 64, type);
    shape.regions.push_back({Memory::L0A, isa::Access::Read, 1, 0, uint64_t{128} * 64 * bits_of(type) / 8});
    const uint32_t product = trace.intern(shape);
    for (uint32_t block = 0; block < blocks; ++block) {
        for (unsigned i = 0; i < count; ++i) {
            trace.on(block).add(product);
        }
    }
    return trace.launch;
}

isa::Launch stores(unsigned rounds, uint64_t first_address = 0) {
    TraceBuilder trace;
    for (unsigned i = 0; i < rounds * 16; ++i) {
        trace.add(store({4 * KiB}), {first_address + i % 16 * 4 * KiB, 0});
    }
    return trace.launch;
}

} // namespace

TEST_CASE("a product costs its multiply-adds by their width, and an operand once for each fractal of the other") {
    const config::Hardware chip =
        priced({"energy.cube_8bit=1pJ", "energy.cube_16bit=3pJ", "energy.cube_32bit=7pJ", "energy.sram=1pJ"});
    const auto [type, price] = GENERATE(table<DataType, double>(
        {{DataType::I4, 0.5}, {DataType::I8, 1}, {DataType::F16, 3}, {DataType::Bf16, 3}, {DataType::F32, 7}}));
    const LaunchFigures figures = Simulation(chip, {}).launch(products(2, 5, type));
    CHECK(picojoules(figures, "Cube") == Approx(10 * 128 * 256 * 64 * price));
    CHECK(picojoules(figures, "L0A") == Approx(10.0 * 128 * 64 * bits_of(type) / 8 * 16));
    CHECK(picojoules(figures, "L0C") == Approx(10 * 128 * 256 * 4));
}

TEST_CASE("a wider Vector unit does the same work for the same energy, and a slow function costs its passes") {
    const auto vector_pj = [](isa::VectorCost cost, const std::string& width) {
        TraceBuilder trace;
        trace.add(vector_op(10, cost, DataType::F32));
        const config::Hardware chip = priced({"energy.vector=2pJ", "vector.throughput=" + width});
        return picojoules(Simulation(chip, {}).launch(trace.launch), "Vector");
    };
    CHECK(vector_pj(isa::VectorCost::Add, "256") == Approx(10 * 256 * 2));
    CHECK(vector_pj(isa::VectorCost::Add, "1024") == Approx(10 * 256 * 2));
    CHECK(vector_pj(isa::VectorCost::Exp, "256") == Approx(2 * 10 * 256 * 2));
}

TEST_CASE("a memory of four times the size costs twice as much beyond its fixed price") {
    const auto ub_pj = [](const std::string& size) {
        const config::Hardware chip = priced({"energy.sram=1pJ", "energy.sram_root=2pJ", "ub.size=" + size});
        return picojoules(Simulation(chip, {}).launch(stores(1)), "UB") / (64 * KiB);
    };
    CHECK(ub_pj("256KiB") == Approx(2));
    CHECK(ub_pj("1MiB") == Approx(3));
}

TEST_CASE("each dirty line is charged one write-back, to the launch that wrote it") {
    SECTION("in an L2 that holds it, however often it is written") {
        Simulation simulation(priced({"energy.dram=1pJ"}), {});
        for (const unsigned rounds : {3U, 1U}) {
            const LaunchFigures figures = simulation.launch(stores(rounds));
            CHECK(figures.dram.write_bytes == 0);
            CHECK(figures.dram.held_write_bytes == 64 * KiB);
            CHECK(picojoules(figures, "DRAM") == Approx(64 * KiB));
        }
    }
    SECTION("in one that evicts it, and another launch's lines too") {
        Simulation simulation(priced({"energy.dram=1pJ", "l2.size=16KiB"}), {});
        CHECK(picojoules(simulation.launch(stores(3)), "DRAM") == Approx(3 * 64 * KiB));
        const LaunchFigures next = simulation.launch(stores(1, MiB));
        CHECK(next.dram.write_bytes == 64 * KiB);
        CHECK(next.dram.held_write_bytes == 0);
        CHECK(picojoules(next, "DRAM") == Approx(64 * KiB));
    }
}

TEST_CASE("the cores' energy goes with the square of the voltage that the clock needs, and DRAM's does not") {
    const auto at = [](const std::string& clock) {
        const config::Hardware chip =
            priced({"energy.sram=1pJ", "energy.dram=1pJ", "voltage.per_ghz=0.5V", "clock=" + clock});
        const LaunchFigures figures = Simulation(chip, {}).launch(stores(1));
        CHECK(picojoules(figures, "DRAM") == Approx(64 * KiB));
        return picojoules(figures, "UB") / (64 * KiB);
    };
    CHECK(at("500MHz") == Approx(1));
    CHECK(at("1GHz") == Approx(1));
    CHECK(at("3GHz") == Approx(4));
}

TEST_CASE("parts and lines add up, and a line pays for the tensors that it moves") {
    TraceBuilder trace;
    trace.launch.sites = {{"kernel.asc", 1}, {"kernel.asc", 2}};
    trace.launch.allocations = {{0, MiB, false, "near"}, {MiB, MiB, true, "far"}};
    isa::Shape second = load({4 * KiB});
    second.site = 1;
    trace.add(load({4 * KiB}), {0, 0}).add(second, {0, 4 * KiB}).add(second, {0, MiB});
    const config::Hardware chip = priced({"energy.dram=1pJ", "energy.host_link=10pJ", "power.rest=1mW"});
    const LaunchFigures figures = Simulation(chip, {.schedules = true}).launch(trace.launch);
    const results::Energy& energy = figures.energy;
    CHECK(energy.static_j * 1e9 == Approx(figures.time_us));
    CHECK(energy.power_w == Approx(energy.total_j / figures.time_us * 1e6));
    CHECK(sum_j(energy.parts) == Approx(energy.total_j));
    CHECK(sum_j(energy.lines) == Approx(energy.total_j));
    REQUIRE(energy.lines.size() == 3);
    CHECK(energy.lines[0].source.line == 2);
    CHECK(energy.lines[0].energy_j * 1e12 == Approx(11 * 4 * KiB));
    CHECK(energy.lines[1].energy_j * 1e12 == Approx(4 * KiB));
    CHECK(figures.explanation.tensors.at(0).energy_j * 1e12 == Approx(8 * KiB));
    CHECK(figures.explanation.tensors.at(1).energy_j * 1e12 == Approx(40 * KiB));
}

TEST_CASE("a launch over the power cap gets the highest clock that fits, and the time there") {
    const isa::Launch launch = products(24, 200);
    const auto run = [&](const std::vector<std::string>& settings) {
        return Simulation(config::load_hardware(config::default_chip, settings), {}).launch(launch);
    };
    CHECK_FALSE(run({"power.cap=0W"}).energy.throttling);
    CHECK_FALSE(run({"power.cap=1000W"}).energy.throttling);
    CHECK(run({"power.cap=50W"}).energy.throttling.value().clock_hz == 0);

    const results::Throttling throttling = run({"power.cap=200W"}).energy.throttling.value();
    const LaunchFigures slowed = run({"clock=" + std::to_string(throttling.clock_hz) + "Hz"});
    CHECK(slowed.time_us == Approx(throttling.time_us).epsilon(0.02));
    CHECK(slowed.energy.power_w == Approx(200).epsilon(0.02));
}

TEST_CASE("more of any resource never lowers the area") {
    config::Hardware chip = config::load_hardware();
    const double area_mm2 = config::die_of(chip).total_mm2;
    unsigned costly = 0;
    for (const config::Key& key : config::keys_of(chip).rows) {
        if (const std::optional<double> value = key.number()) {
            CAPTURE(key.name);
            key.set_number(2 * *value);
            CHECK(config::die_of(chip).total_mm2 >= area_mm2);
            costly += config::die_of(chip).total_mm2 > area_mm2 ? 1 : 0;
            key.set_number(*value);
        }
    }
    CHECK(costly >= 30);
}

TEST_CASE("chips idle within what their owners read, and their dies have the published areas") {
    const auto [name, low_w, high_w] =
        GENERATE(table<std::string, double, double>({{"ascend910a", 66, 71},
                                                     {"ascend910b1", 88, 101},
                                                     {"ascend910b3", 89.7, 94.5},
                                                     {"ascend910b4", 81.4, 83.9},
                                                     {"ascend950pr", 187, 215},
                                                     {"ascend310b1", 8.9, 10.7},
                                                     {"ascend310b4", 7.2 * 0.95, 7.2 * 1.05},
                                                     {"ascend910_9391", 162.6 / 2 * 0.95, 162.6 / 2 * 1.05}}));
    const config::Hardware chip = config::load_hardware(name);
    const double static_w = config::static_power_w(chip, config::die_of(chip), chip.clock_hz);
    CAPTURE(name, static_w);
    CHECK((low_w <= static_w && static_w <= high_w));
    CHECK(config::die_of(config::load_hardware("ascend910a")).total_mm2 == Approx(456).epsilon(0.05));
    CHECK(config::die_of(config::load_hardware("ascend910b1")).total_mm2 == Approx(665.6).epsilon(0.05));
}

} // namespace davsim::test
