// Launches on different streams, against what theory gives for the cores and the memory that they share.
#include <algorithm>
#include <map>
#include <random>

#include "common/base/units.h"
#include "common/results/schedule.h"
#include "model/analysis/simulation.h"
#include "model/timing/round_chip.h"

namespace davsim::test {
namespace {

using isa::HostOpcode;
using Indices = std::vector<uint32_t>;

/// Four AI Cores, so eight Vector cores. DRAM moves 16 B in a nanosecond, and calls are free.
class Streams {
public:
    explicit Streams(std::vector<std::string> changes = {},
                     analysis::SimulationOptions options = {.advice = true, .schedules = true})
        : simulation(chip_with(std::move(changes)), std::move(options)) {}

    Streams& launch(uint32_t stream, isa::Launch trace) {
        trace.host_stream = stream;
        run_.launches.push_back(simulation.launch(std::move(trace)));
        return *this;
    }
    Streams& call(const isa::HostEvent& event) {
        simulation.host_event(event);
        return *this;
    }
    Streams& record(uint32_t stream, uint32_t event) {
        return call({.opcode = HostOpcode::RecordEvent, .stream = stream, .event = event});
    }
    Streams& wait(uint32_t stream, uint32_t event) {
        return call({.opcode = HostOpcode::WaitForEvent, .stream = stream, .event = event});
    }
    double us_between(uint32_t first, uint32_t last) {
        const isa::HostEvent read{.opcode = HostOpcode::ReadElapsed, .event = last, .source = first};
        return call(read).simulation.elapsed_seconds(read) * 1e6;
    }
    results::Run finish() {
        simulation.finish(run_);
        return run_;
    }

    analysis::Simulation simulation;

private:
    static config::Hardware chip_with(std::vector<std::string> changes) {
        changes.insert(changes.begin(), {"cores.count=4", "dram.bandwidth=16GB/s", "host.call=0ns", "host.latency=0ns",
                                         "host.bandwidth=1GB/s", "launch.overhead=0ns", "launch.per_core=0ns"});
        return round_chip(changes);
    }

    results::Run run_;
};

isa::Launch computing(uint32_t blocks, uint64_t us_each, KernelKind kind = KernelKind::VectorOnly) {
    TraceBuilder trace(blocks, kind);
    for (uint32_t stream = 0; stream < trace.launch.streams.size(); ++stream) {
        trace.on(stream).basic_blocks(1000 * us_each);
    }
    return trace.launch;
}

constexpr uint64_t tensor_bytes = 1600 * KiB;
constexpr double tensor_us = tensor_bytes / 16e3;

/// Four blocks read a tensor from end to end.
isa::Launch reading(uint64_t tensor) {
    TraceBuilder trace(4);
    const uint32_t tile = trace.intern(load({16 * KiB}));
    for (uint64_t number = 0; number < 100; ++number) {
        trace.on(number % 4).add(tile, {0, tensor * tensor_bytes + number * 16 * KiB});
    }
    trace.launch.allocations = {{tensor * tensor_bytes, tensor_bytes}};
    return trace.launch;
}

Approx near(double us) { return Approx(us).margin(0.01); }

TEST_CASE("Two kernels that compute on half of the chip take the time of one") {
    const results::Run run = Streams().launch(1, computing(4, 100)).launch(2, computing(4, 100)).finish();
    CHECK(run.total_us == near(100));
    CHECK(run.host.kernels_us == near(100));
    CHECK(run.launches[0].beside == Indices{1});
    CHECK(run.launches[1].beside == Indices{0});
    CHECK(run.launches[1].alone_us.value() == near(100));
    CHECK(run.launches[1].vector_cores->each.front().index == 4);
}

TEST_CASE("A launch that overlaps another claims no range from measurements") {
    const auto has_range = [](uint32_t second_stream) {
        analysis::Simulation simulation(config::load_hardware());
        isa::Launch trace = computing(1, 100);
        results::Run run{.launches = {simulation.launch(trace)}};
        trace.host_stream = second_stream;
        run.launches.push_back(simulation.launch(trace));
        simulation.finish(run);
        return run.launches[0].confidence.time_range.has_value();
    };
    CHECK(has_range(0));
    CHECK(!has_range(1));
}

TEST_CASE("One stream, or an event between two, puts kernels in a row") {
    Streams ordered;
    ordered.launch(1, computing(4, 100)).record(1, 1).wait(2, 1).launch(2, computing(4, 100));
    for (const results::Run& run :
         {ordered.finish(), Streams().launch(1, computing(4, 100)).launch(1, computing(4, 100)).finish()}) {
        CHECK(run.total_us == near(200));
        CHECK(run.launches[1].start_us == near(100));
        CHECK(run.launches[1].beside.empty());
        CHECK(!run.launches[1].alone_us);
    }
}

TEST_CASE("Kernels overlap as far as the kinds of their cores allow") {
    using enum KernelKind;
    const auto total_us = [](KernelKind first, KernelKind second, std::vector<std::string> changes = {}) {
        return Streams(std::move(changes))
            .launch(1, computing(4, 100, first))
            .launch(2, computing(4, 100, second))
            .finish()
            .total_us;
    };
    CHECK(total_us(CubeOnly, VectorOnly) == near(100));
    CHECK(total_us(CubeOnly, CubeOnly) == near(200));
    CHECK(total_us(Mixed1To1, VectorOnly) == near(100));
    CHECK(total_us(Mixed1To2, VectorOnly) == near(200));
    CHECK(total_us(CubeOnly, Mixed1To2) == near(200));
    CHECK(total_us(CubeOnly, VectorOnly, {"cores.layout=unified", "cores.vectors_per_cube=1"}) == near(200));
}

TEST_CASE("The blocks of a later launch take cores as they come free") {
    // Two cores run six blocks by 120 us. The last two get cores at 100 us.
    const results::Run run = Streams().launch(1, computing(6, 100)).launch(2, computing(8, 40)).finish();
    const results::LaunchFigures& later = run.launches[1];
    CHECK(run.launches[0].time_us == near(100));
    CHECK(later.time_us == near(140));
    CHECK(later.cores_used == 4);
    CHECK(later.alone_us.value() == near(40));
    const std::vector<results::CauseTime>& causes = later.explanation.critical_path.causes;
    CHECK(causes.at(0).cause == "cores in other use");
    CHECK(causes.at(0).time_us == near(100));
    CHECK(causes.at(1).time_us == near(40));
}

TEST_CASE("A launch whose blocks wait for one another gets all its cores at once, and is not overtaken") {
    isa::Launch together = computing(8, 40);
    together.needs_all_resident = true;
    const results::Run run =
        Streams().launch(1, computing(1, 100)).launch(2, together).launch(3, computing(1, 10)).finish();
    CHECK(run.launches[1].start_us == near(100));
    CHECK(run.launches[1].time_us == near(40));
    CHECK(run.launches[1].beside.empty());
    CHECK(run.launches[2].start_us == near(140));
}

TEST_CASE("The overhead of a launch passes while another has the cores") {
    const results::Run run =
        Streams({"launch.overhead=5us"}).launch(1, computing(8, 100)).launch(2, computing(8, 100)).finish();
    CHECK(run.total_us == near(205));
    CHECK(run.launches[1].start_us == near(100));
    CHECK(run.launches[1].time_us == near(105));
}

TEST_CASE("Two kernels that are bound by DRAM take the sum of their times") {
    const results::Run run = Streams().launch(1, reading(0)).launch(2, reading(1)).finish();
    CHECK(run.total_us == Approx(2 * tensor_us).epsilon(0.01));
    for (const results::LaunchFigures& launch : run.launches) {
        CHECK(launch.time_us == Approx(2 * tensor_us).epsilon(0.02));
        CHECK(launch.alone_us.value() == Approx(tensor_us).epsilon(0.01));
        CHECK(launch.dram.read_bytes == tensor_bytes);
        CHECK_THAT(launch.bound_reason, ContainsSubstring("DRAM is busy"));
    }
}

TEST_CASE("A launch that begins late has its bandwidth on its own clock") {
    const results::Run run =
        Streams().launch(1, computing(1, 500)).launch(2, computing(1, 300)).launch(2, reading(0)).finish();
    CHECK(run.launches[2].start_us == near(300));
    const std::vector<float>& dram = run.launches[2].schedule->bandwidth.at(0).bytes_per_second;
    CHECK(dram.at(dram.size() / 2) == Approx(16e9).epsilon(0.05));
}

TEST_CASE("A launch beside one that needs nothing of its own takes the cycles that it takes alone") {
    const isa::Launch add = tiled_add(11, 6, 4 * KiB, 2);
    Streams program({"launch.block_start=300ns", "dram.channels=4"});
    program.launch(1, computing(4, 500, KernelKind::CubeOnly)).launch(2, computing(1, 7)).launch(2, add);
    const results::LaunchFigures beside = program.finish().launches[2];
    CHECK(beside.beside == Indices{0});
    CHECK(beside.time_us == beside.alone_us.value());
}

TEST_CASE("Two kernels that read one tensor fetch it once") {
    const results::Run run = Streams().launch(1, reading(0)).launch(2, reading(0)).finish();
    CHECK(run.launches[0].dram.read_bytes + run.launches[1].dram.read_bytes == tensor_bytes);
    CHECK(run.total_us == Approx(tensor_us).epsilon(0.02));
}

TEST_CASE("Overlapping launches find in L2 what earlier ones and the host left, and leave it for later ones") {
    const auto overwrite = [](uint64_t tensor, uint32_t stream) -> isa::HostEvent {
        return {HostOpcode::CopyToDevice, true, true, stream, 0, 0, tensor * tensor_bytes, 0, tensor_bytes};
    };
    const isa::HostEvent synchronize{.opcode = HostOpcode::SynchronizeAll};
    const unsigned between = GENERATE(0, 300);
    Streams program({}, {});
    program.launch(1, reading(0)).launch(1, reading(1));
    for (unsigned launch = 0; launch < between; ++launch) {
        program.launch(1, computing(1, 1));
    }
    program.call(overwrite(1, 1)).call(synchronize);
    program.launch(1, reading(0)).launch(2, reading(1)).launch(3, reading(2)).call(synchronize);
    // The second of these copies has not begun when the next launch is called.
    program.call(overwrite(3, 1)).call(overwrite(2, 1)).launch(1, reading(1)).launch(1, reading(2));
    std::vector<double> hit_rates;
    const results::Run run = program.finish();
    for (const results::LaunchFigures& launch : std::span(run.launches).last(5)) {
        hit_rates.push_back(launch.l2.hit_rate.value());
    }
    CHECK(hit_rates == std::vector<double>{1, 0, 0, 1, 0});
}

TEST_CASE("Overlapping launches are cold or warm as asked") {
    const auto hit_rate = [](analysis::SimulationOptions options) {
        Streams program({}, std::move(options));
        program.launch(1, computing(1, 500)).launch(2, reading(0)).launch(2, reading(0));
        const results::Run run = program.finish();
        return std::pair(run.launches[1].l2.hit_rate.value(), run.launches[2].l2.hit_rate.value());
    };
    CHECK(hit_rate({}) == std::pair(0.0, 1.0));
    CHECK(hit_rate({.cold = true}) == std::pair(0.0, 0.0));
    CHECK(hit_rate({.warmup = 1}) == std::pair(1.0, 1.0));
}

TEST_CASE("Events give the times of overlapping kernels, and the host can queue more beside one that still runs") {
    Streams program;
    program.record(1, 1).launch(1, reading(0)).record(1, 2).launch(2, reading(1)).launch(2, computing(4, 500));
    const double first_us = program.us_between(1, 2);
    CHECK(first_us == Approx(2 * tensor_us).epsilon(0.02));
    program.launch(1, computing(4, 50)).record(1, 3);
    CHECK(program.us_between(2, 3) == near(50));
    const results::Run run = program.finish();
    CHECK(run.launches[0].time_us == near(first_us));
    CHECK(std::ranges::count(run.launches[2].beside, 3) == 1);
    CHECK(run.total_us == Approx(2 * tensor_us + 500).epsilon(0.01));
}

TEST_CASE("A copy that the host waits for does not wait for the default stream") {
    Streams program;
    program.launch(0, computing(1, 100)).call({.opcode = HostOpcode::CopyToHost, .pinned = true, .bytes = 30'000});
    CHECK(program.finish().total_us == near(100));
}

TEST_CASE("Few traces are held, and a launch that starts late for that reason is named") {
    Streams program({}, {});
    const isa::Launch small = computing(1, 1);
    program.launch(1, small);
    const uint64_t bytes_of_one = program.simulation.held_bytes();
    for (int launch = 1; launch < 2000; ++launch) {
        program.launch(1, small);
    }
    CHECK(program.simulation.held_bytes() <= 1200 * bytes_of_one);
    const bool overlaps = GENERATE(false, true);
    const results::Run run = program.launch(overlaps ? 2 : 1, small).finish();
    CHECK(run.total_us == near(overlaps ? 2000 : 2001));
    REQUIRE(run.findings.size() == (overlaps ? 1 : 0));
    if (overlaps) {
        CHECK_THAT(run.findings[0].message, ContainsSubstring("launch 2001 starts later"));
    }
}

TEST_CASE("Traces beyond their share of the memory limit are let go at once") {
    Streams program({}, {.memory_limit = {16 * KiB}});
    CHECK(program.launch(1, reading(0)).simulation.held_bytes() == 0);
    const results::Run run = program.launch(2, reading(1)).finish();
    CHECK(run.launches[1].start_us == near(run.launches[0].time_us));
    CHECK(run.findings.size() == 1);
}

TEST_CASE("If timing them together is stopped, the run can still be finished") {
    bool stops = false;
    Streams program({}, {.progress = [&](double) {
                        if (stops) {
                            throw std::runtime_error("stopped");
                        }
                    }});
    program.launch(1, computing(1, 100)).launch(2, computing(1, 10)).launch(2, computing(1, 100));
    stops = true;
    REQUIRE_THROWS_WITH(program.finish(), "stopped");
    // The two that had not ended at 10 us take turns.
    CHECK(program.finish().total_us == near(210));
}

TEST_CASE("In random programs, streams keep their order and no core has two launches at once") {
    std::mt19937 random(GENERATE(1, 2, 3, 4, 5));
    Streams program({"launch.overhead=2us", "host.call=3us"});
    std::vector<std::vector<size_t>> earlier; // By launch: those that must end first
    std::array<std::vector<size_t>, 4> on_stream;
    for (uint32_t event = 1; event <= 60; ++event) {
        const uint32_t stream = random() % 4;
        if (const uint32_t other = random() % 16; other < 4 && other != stream) {
            program.record(other, event).wait(stream, event);
            on_stream[stream].insert(on_stream[stream].end(), on_stream[other].begin(), on_stream[other].end());
        } else if (other == 4) {
            program.call({.opcode = HostOpcode::Synchronize, .stream = stream});
        }
        const uint32_t blocks = random() % 12;
        const uint64_t us_each = 1 + random() % 20;
        isa::Launch trace = computing(blocks, us_each, static_cast<KernelKind>(random() % 4));
        trace.needs_all_resident = blocks <= 4 && random() % 2 == 0;
        program.launch(stream, trace);
        earlier.push_back(on_stream[stream]);
        on_stream[stream] = {earlier.size() - 1};
    }
    const results::Run run = program.finish();
    std::map<std::pair<CoreKind, uint32_t>, std::map<double, double>> taken;
    for (size_t index = 0; index < run.launches.size(); ++index) {
        const results::LaunchFigures& launch = run.launches[index];
        for (const size_t before : earlier[index]) {
            CHECK(run.launches[before].start_us + run.launches[before].time_us <= launch.start_us + 1e-6);
        }
        if (launch.blocks == 0) {
            continue;
        }
        const double origin_us = launch.start_us + launch.overhead_us;
        for (const results::Track& track : launch.schedule->tracks) {
            for (const results::ScheduledWork& work : track.work) {
                taken[{track.core_kind, track.core}][origin_us + work.begin_us] = origin_us + work.end_us;
            }
        }
    }
    for (const auto& [core, spans] : taken) {
        const auto collide = [](const auto& one, const auto& next) { return one.second > next.first + 1e-6; };
        CHECK(std::ranges::adjacent_find(spans, collide) == spans.end());
    }
    CHECK(std::ranges::count_if(run.launches, [](const auto& launch) { return launch.beside.size() > 1; }) > 0);
}

} // namespace
} // namespace davsim::test
