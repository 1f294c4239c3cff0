#include <algorithm>
#include <random>

#include "common/base/units.h"
#include "model/analysis/simulation.h"
#include "model/timing/round_chip.h"

namespace davsim::test {
namespace {

using analysis::Simulation;
using results::LaunchFigures;
using enum Pipe;

LaunchFigures on_default_chip(const isa::Launch& launch) { return Simulation(config::load_hardware()).launch(launch); }
LaunchFigures on_round_chip(const TraceBuilder& trace) { return Simulation(round_chip()).launch(trace.launch); }

results::PipeFigures pipe_of(const results::CoreFigures& cores, Pipe pipe) {
    return *std::ranges::find(cores.pipes, pipe, &results::PipeFigures::pipe);
}

/// Busy for `length` cycles.
isa::Shape local_copy(uint64_t length) { return transfer(Mte3, Memory::Ub, Memory::Ub, {(length - 10) * 256}); }

TEST_CASE("Reading four times hits in L2 as on the chip") {
    const auto hit_rate = [](uint32_t blocks, const MatrixTiles& matrix) {
        return on_default_chip(read_matrix(blocks, matrix)).l2.read_hit_rate.value();
    };
    CHECK(hit_rate(32, {32 * KiB, 2048, 1, 32 * KiB, 32 * KiB, 4}) == 0.75); // 64 MiB
    CHECK(hit_rate(48, {24576, 12288, 64, 2048, 24576, 4}) < 0.01);          // 288 MiB
    CHECK(hit_rate(48, {24576, 12288, 64, 2048, 24576 / 4, 4}) ==
          Approx(0.75).margin(0.001)); // A quarter of its columns
}

TEST_CASE("Double buffering raises overlap and lowers time") {
    const auto add = [](uint8_t buffers) {
        TraceBuilder trace;
        for (uint8_t id = 0; id < buffers; ++id) {
            trace.set(Mte3, Mte2, id);
        }
        for (uint64_t tile = 0; tile < 64; ++tile) {
            const uint8_t id = tile % buffers;
            trace.wait(Mte3, Mte2, id).add(load({32 * KiB}), {0, tile * 32 * KiB}).hand_over(Mte2, Vector, id);
            trace.add(vector_op(128)).hand_over(Vector, Mte3, id);
            trace.add(store({32 * KiB}), {GiB + tile * 32 * KiB}).set(Mte3, Mte2, id);
        }
        return on_default_chip(trace.launch);
    };
    const LaunchFigures one = add(1);
    const LaunchFigures two = add(2);
    CHECK(one.overlap == 0);
    CHECK(two.overlap > 0.6);
    CHECK(two.time_us < 0.7 * one.time_us);
}

TEST_CASE("Overlap is the share hidden of what could hide behind the busiest pipe") {
    CHECK_FALSE(on_round_chip(TraceBuilder().add(vector_op(80)).basic_blocks(50)).overlap);
    CHECK(on_round_chip(TraceBuilder().add(vector_op(80)).add(local_copy(40))).overlap == 1);
    CHECK(on_round_chip(TraceBuilder().add(vector_op(80)).barrier(Scalar).add(local_copy(40))).overlap == 0);

    TraceBuilder partly;
    for (int round = 0; round < 300; ++round) {
        partly.add(vector_op(80)).basic_blocks(90).add(local_copy(40)).barrier(Scalar);
    }
    CHECK(on_round_chip(partly).overlap == 0.25);

    // Terms are summed over cores, and pipes of different cores do not overlap each other.
    TraceBuilder cores(2);
    cores.on(0).add(vector_op(80)).add(local_copy(20));
    cores.on(1).add(vector_op(80)).barrier(Scalar).add(local_copy(60));
    CHECK(on_round_chip(cores).overlap == 0.25);
}

TEST_CASE("Busy times leave out waits, and are means over the cores of a kind") {
    TraceBuilder trace(1, KernelKind::Mixed1To2);
    trace.on(0).add(mmad(128, 256, 64));
    trace.on(1).add(local_copy(200)).hand_over(Mte3, Vector).add(vector_op(80));
    trace.on(2).add(vector_op(80));
    const LaunchFigures figures = on_round_chip(trace);
    CHECK(figures.cores_used == 3);
    CHECK(figures.instructions == 6);
    CHECK(figures.flops == 2 * 128 * 256 * 64 + 2 * 80 * 128);
    CHECK(figures.cycles == 572);
    CHECK(figures.time_us == Approx(0.572 + figures.overhead_us));
    CHECK(pipe_of(figures.cube_cores.value(), Cube).utilization == 1);

    const results::CoreFigures& vector = figures.vector_cores.value();
    CHECK(vector.used == 2);
    CHECK(vector.available == 48);
    CHECK(vector.shortest_us == Approx(0.1));
    CHECK(vector.longest_us == Approx(0.3));
    CHECK(pipe_of(vector, Vector).busy_us == Approx(0.1));
    CHECK(pipe_of(vector, Vector).utilization == 0.5);
    CHECK_FALSE(figures.l2.hit_rate);
}

TEST_CASE("Traffic is counted for each level and path, and hit rates leave out what bypasses L2") {
    TraceBuilder trace;
    trace.add(load({KiB})).add(load({4 * KiB})).add(bypassing(load({8 * KiB}))).barrier(Scalar).add(store({KiB}));
    trace.launch.high_water_bytes[index_of(Memory::Ub)] = 8 * KiB;
    const LaunchFigures figures = on_round_chip(trace);
    CHECK(figures.l2.read_hit_rate == 0.2);
    CHECK(figures.l2.write_hit_rate == 1);
    CHECK(figures.l2.hit_rate.value() == Approx(2 / 6.0));
    CHECK(figures.l2.traffic.bytes == 6 * KiB);
    CHECK(figures.dram.read_bytes == 12 * KiB);
    CHECK(figures.dram.write_bytes == 0);
    REQUIRE(figures.paths.size() == 2);
    CHECK(figures.paths[0].to == Memory::Ub);
    CHECK(figures.paths[0].traffic.bytes == 13 * KiB);
    CHECK(figures.paths[0].traffic.utilization == Approx(13.0 * KiB / 128 / figures.cycles));
    REQUIRE(figures.buffers.size() == 1);
    CHECK(figures.buffers[0].used_bytes == 8 * KiB);
}

TEST_CASE("L2 carries over between launches, but for what the host overwrites") {
    const isa::Launch read = TraceBuilder().add(load({4 * KiB})).launch;
    Simulation simulation(round_chip());
    const auto hit_rate = [&] { return simulation.launch(read).l2.hit_rate.value(); };
    simulation.host_event({.opcode = isa::HostOpcode::CopyToDevice, .bytes = 4 * KiB});
    CHECK(hit_rate() == 0);
    simulation.host_event({.opcode = isa::HostOpcode::CopyToHost, .bytes = 4 * KiB});
    CHECK(hit_rate() == 1);
    simulation.host_event({.opcode = isa::HostOpcode::CopyToDevice, .address = KiB, .bytes = KiB});
    CHECK(hit_rate() == 0.75);

    Simulation cold(round_chip(), {.cold = true});
    cold.launch(read);
    CHECK(cold.launch(read).l2.hit_rate == 0);

    Simulation warm(round_chip({"host.call=0ns"}), {.warmup = 2});
    const LaunchFigures warmed = warm.launch(read);
    CHECK(warmed.l2.hit_rate == 1);
    results::Run run;
    warm.finish(run);
    CHECK(run.total_us == Approx(warmed.time_us));
}

TEST_CASE("Progress rises through the warm-up to the launch that counts") {
    std::vector<double> seen;
    Simulation simulation(round_chip(), {.warmup = 1, .progress = [&](double done) { seen.push_back(done); }});
    simulation.launch(tiled_add(8, 2000, 2048, 2));
    CHECK(std::ranges::is_sorted(seen));
    CHECK((0.5 < seen.back() && seen.back() <= 1));
}

TEST_CASE("The bound names what limits the kernel") {
    const auto verdict = [](const isa::Launch& launch) {
        const LaunchFigures figures = on_default_chip(launch);
        return figures.bound + ": " + figures.bound_reason;
    };
    TraceBuilder conflicts;
    for (int i = 0; i < 200; ++i) {
        conflicts.add(dense_add(64), {0x10000, 0, 0x4000});
    }
    CHECK_THAT(verdict(tiled_add(48, 16, 32 * KiB, 2)), ContainsSubstring("memory: DRAM is busy"));
    CHECK_THAT(verdict(TraceBuilder().add(load({4 * MiB})).launch), ContainsSubstring("memory: MTE2"));
    CHECK_THAT(verdict(conflicts.launch), ContainsSubstring("compute: The Vector unit") && ContainsSubstring("bank"));
    CHECK_THAT(verdict(TraceBuilder(1, KernelKind::CubeOnly).add(mmad(1024, 1024, 1024)).launch),
               ContainsSubstring("compute: The Cube"));
    CHECK_THAT(verdict(TraceBuilder().basic_blocks(100000).launch), ContainsSubstring("scalar: "));
    CHECK_THAT(verdict(tiled_add(1, 200, 256, 1)), ContainsSubstring("latency: ") && ContainsSubstring("256 B"));
    CHECK_THAT(verdict(tiled_add(48, 1, 256, 1)), ContainsSubstring("latency: The kernel is so short"));
    CHECK(on_default_chip(TraceBuilder(0).launch).bound == "latency");
}

TEST_CASE("The timeline shows all of a short run on the busiest core") {
    TraceBuilder trace(2);
    trace.on(0).add(vector_op(1));
    trace.on(1).add(vector_op(145)).hand_over(Vector, Mte3).add(local_copy(475));
    const results::Timeline timeline = on_round_chip(trace).timelines.at(0);
    CHECK(timeline.core == 1);
    CHECK(timeline.begin_us == 0);
    CHECK(timeline.end_us == Approx(0.64));
    std::vector<float> expected(results::timeline_slices);
    std::fill_n(expected.begin(), 16, 1.0F);
    expected[16] = 0.5;
    CHECK(std::ranges::find(timeline.rows, Vector, &results::TimelineRow::pipe)->busy == expected);
}

TEST_CASE("The timeline shows a few rounds from the middle of a long run") {
    const LaunchFigures figures = on_default_chip(tiled_add(1, 2000, 8 * KiB, 1));
    const results::Timeline& timeline = figures.timelines.at(0);
    CHECK(timeline.begin_us == Approx(figures.time_us / 2).epsilon(0.02));
    CHECK((timeline.end_us - timeline.begin_us) / (figures.time_us / 2000) == Approx(6).margin(1));
    for (const results::TimelineRow& row : timeline.rows) {
        double share = 0;
        for (const float busy : row.busy) {
            share += busy / results::timeline_slices;
        }
        CHECK(share == Approx(pipe_of(*figures.vector_cores, row.pipe).utilization).margin(0.05));
    }
}

TEST_CASE("The same launch takes the same time on every fresh chip") {
    const isa::Launch launch = tiled_add(100, 10, 4 * KiB, 2);
    const LaunchFigures first = on_default_chip(launch);
    on_default_chip(tiled_add(7, 3, KiB, 1));
    const LaunchFigures second = on_default_chip(launch);
    CHECK(first.time_us == second.time_us);
    CHECK(first.overlap == second.overlap);
    CHECK(first.vector_cores->mean_us == second.vector_cores->mean_us);
}

TEST_CASE("Giving the same trace again gives what a copy of it would") {
    const char* l2_size = GENERATE("l2.size=192MiB", "l2.size=64KiB");
    const config::Hardware hardware = config::load_hardware(config::default_chip, {l2_size});
    std::vector<std::shared_ptr<const isa::Launch>> traces;
    for (isa::Launch launch : {tiled_add(2, 2, KiB, 1), tiled_add(4, 8, KiB, 2), tiled_add(1, 3, 16 * KiB, 2)}) {
        launch.kernel = std::to_string(traces.size());
        traces.push_back(std::make_shared<isa::Launch>(std::move(launch)));
    }
    Simulation sharing(hardware, {.advice = true});
    Simulation copying(hardware, {.advice = true});
    std::mt19937 random(1);
    size_t which = 0;
    for (int round = 0; round < 150; ++round) {
        which = random() % 3 == 0 ? random() % traces.size() : which;
        if (random() % 10 == 0) {
            const isa::HostEvent upload{.opcode = isa::HostOpcode::CopyToDevice, .bytes = KiB};
            sharing.host_event(upload);
            copying.host_event(upload);
        }
        const LaunchFigures shared = sharing.launch(traces[which]);
        const LaunchFigures copied = copying.launch(*traces[which]);
        REQUIRE(shared.time_us == copied.time_us);
        REQUIRE(shared.l2.read_hit_rate == copied.l2.read_hit_rate);
        REQUIRE(shared.energy.total_j == copied.energy.total_j);
        REQUIRE(shared.explanation.advice.size() == copied.explanation.advice.size());
    }
}

} // namespace
} // namespace davsim::test
