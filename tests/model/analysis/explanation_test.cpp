// The critical path, the schedule and the figures that explain a launch.
#include <algorithm>
#include <numeric>
#include <random>
#include <utility>

#include "common/base/units.h"
#include "common/results/schedule.h"
#include "model/analysis/simulation.h"
#include "model/timing/round_chip.h"

namespace davsim::test {
namespace {

using analysis::Simulation;
using results::LaunchFigures;
using enum Pipe;

isa::Shape at_line(uint32_t line, isa::Shape shape) {
    shape.site = line;
    return shape;
}

LaunchFigures explained(isa::Launch launch, const config::Hardware& hardware = round_chip()) {
    for (uint32_t line = 0; line < 10; ++line) {
        launch.sites.push_back({"kernel.asc", line});
    }
    return Simulation(hardware, {.schedules = true}).launch(launch);
}

/// In nanoseconds, which are the round chip's cycles.
double time_of(const std::vector<results::CauseTime>& causes, const std::string& cause) {
    const auto found = std::ranges::find(causes, cause, &results::CauseTime::cause);
    return found == causes.end() ? 0 : found->time_us * 1000;
}

const results::LineTime& line_of(const LaunchFigures& figures, uint32_t line) {
    return *std::ranges::find(figures.explanation.critical_path.lines, SourceLocation{"kernel.asc", line},
                              &results::LineTime::source);
}

double total_us(const std::vector<results::CauseTime>& causes) {
    double sum = 0;
    for (const results::CauseTime& cause : causes) {
        sum += cause.time_us;
    }
    return sum;
}

void add_cube_step(TraceBuilder& trace, std::mt19937& random) {
    isa::Shape product = mmad(64, 16 * (1 + random() % 8), 64);
    isa::Shape out = transfer(Fixpipe, Memory::L0C, Memory::Global, {4 * KiB});
    const bool unit_flag = random() % 2 == 0;
    product.mmad.unit_flag = out.transfer.unit_flag = unit_flag ? isa::UnitFlag::Last : isa::UnitFlag::Off;
    trace.add(transfer(Mte2, Memory::Global, Memory::L1, {2 * KiB}), {0, random() % 64 * KiB}).hand_over(Mte2, Mte1);
    trace.add(transfer(Mte1, Memory::L1, Memory::L0A, {2 * KiB})).hand_over(Mte1, Cube).add(product);
    if (!unit_flag) {
        trace.hand_over(Cube, Fixpipe);
    }
    trace.add(out, {MiB, 0});
}

void add_vector_step(TraceBuilder& trace, uint32_t stream, std::mt19937& random) {
    const std::array pipes{Scalar, Mte2, Vector, Mte3};
    const uint64_t address = random() % 4096 * 96;
    const uint64_t issued = trace.launch.streams[stream].instructions.size();
    const size_t from = random() % 4;
    switch (random() % 10) {
    case 0: trace.add(load({32 + random() % 8 * 512}), {0, address}); break;
    case 1: trace.add(store({32 + random() % 8 * 512}), {address}); break;
    case 2:
        trace.add(dense_add(1 + random() % 40), {0, random() % 8 * 256, 0x4000}, {TraceBuilder::one_round, 1, 1});
        break;
    case 3: trace.barrier(pipes[from]); break;
    case 4: trace.basic_blocks(random() % 50); break;
    case 5: trace.add(scalar_access(Memory::Global, isa::Access::Read), {address, 1 + random() % 3, 64}); break;
    case 6:
        trace.add(plain(isa::Opcode::Depend), {stream, issued - 1 - random() % std::min<uint64_t>(issued, 5)});
        break;
    case 7:
        for (const uint32_t shape = trace.intern(vector_op(9)); random() % 32 != 0;) {
            trace.add(shape);
        }
        break;
    default: trace.hand_over(pipes[from], pipes[(from + 1 + random() % 3) % 4]);
    }
}

/// Mixed blocks, whose cores meet now and then.
isa::Launch random_launch(unsigned seed, uint32_t blocks, unsigned steps) {
    std::mt19937 random(seed);
    TraceBuilder trace(blocks, KernelKind::Mixed1To1);
    for (uint32_t block = 0; block < blocks; ++block) {
        trace.on(2 * block + 1).basic_blocks(1);
        for (unsigned step = 0; step < steps; ++step) {
            add_vector_step(trace.on(2 * block + 1), 2 * block + 1, random);
            if (random() % 8 != 0) {
                continue;
            }
            add_cube_step(trace.on(2 * block), random);
            const uint64_t rendezvous = trace.launch.rendezvous_arrivals.size();
            const uint32_t sender = random() % 2;
            trace.launch.rendezvous_arrivals.push_back(1);
            trace.on(2 * block + sender).add(plain(isa::Opcode::Arrive, sender == 0 ? Fixpipe : Mte3), {rendezvous});
            trace.on(2 * block + 1 - sender).add(plain(isa::Opcode::Await), {rendezvous});
        }
    }
    for (size_t shape = 0; shape < trace.launch.shapes.size(); ++shape) {
        trace.launch.shapes[shape].site = shape % 10;
    }
    return std::move(trace.launch);
}

TEST_CASE("The critical path follows what was waited for, and leaves out what hid behind it") {
    TraceBuilder trace;
    trace.add(at_line(1, load({1024}))).add(at_line(2, vector_op(10))).hand_over(Mte2, Vector);
    trace.add(at_line(3, vector_op(80)));
    const LaunchFigures figures = explained(trace.launch, round_chip({"sync.flag=7"}));
    CHECK(time_of(line_of(figures, 1).causes, "MTE2 transfer") == about(8));
    CHECK(time_of(line_of(figures, 1).causes, "memory latency") == about(296));
    CHECK(line_of(figures, 2).critical_us == 0);
    CHECK(line_of(figures, 2).busy_us[index_of(Vector)] == Approx(0.03));
    CHECK(time_of(line_of(figures, 3).causes, "Vector work") == about(80));
    CHECK(time_of(line_of(figures, 3).causes, "Vector start-up") == about(20));
    CHECK(time_of(figures.explanation.critical_path.causes, "flag latency") == about(7));

    const results::Schedule& schedule = *figures.schedule;
    const auto& vector = std::ranges::find(schedule.tracks, Vector, &results::Track::pipe)->work;
    REQUIRE(vector.size() == 2);
    CHECK((!vector[0].critical && vector[1].critical));
    CHECK(schedule.operations[vector[1].operation].source.line == 3);
    REQUIRE(schedule.dependencies.size() == 1);
    CHECK(schedule.tracks[schedule.dependencies[0].from.track].pipe == Mte2);
    CHECK(schedule.dependencies[0].to.time_us == vector[1].begin_us);
    CHECK(schedule.dependencies[0].critical);

    const auto& stalls = std::ranges::find(schedule.tracks, Vector, &results::Track::pipe)->stalls;
    REQUIRE(stalls.size() == 1);
    CHECK(stalls[0].end_us == vector[1].begin_us);
    const results::StallCause& cause = schedule.stall_causes.at(stalls[0].cause);
    CHECK(cause.reason == "flag from MTE2");
    CHECK(schedule.operations.at(cause.work.value()).source.line == 1);
    CHECK((cause.waiter && cause.signal));
}

TEST_CASE("The critical path crosses full queues, cores, and the blocks of a seat") {
    TraceBuilder queue;
    for (int i = 0; i < 4; ++i) {
        queue.add(at_line(1, vector_op(80)));
    }
    queue.add(at_line(2, plain(isa::Opcode::ScalarWork)), {1000, 0, TraceBuilder::one_round});
    const LaunchFigures queued = explained(queue.launch, round_chip({"sync.queue_depth=1"}));
    CHECK(line_of(queued, 1).critical_us == Approx(0.2));
    CHECK(line_of(queued, 2).critical_us == Approx(1));

    TraceBuilder cores(2);
    cores.launch.rendezvous_arrivals = {1};
    cores.on(0).add(at_line(1, vector_op(30))).barrier(Scalar).add(plain(isa::Opcode::Await), {0});
    cores.add(at_line(2, vector_op(40)));
    cores.on(1).add(at_line(3, vector_op(80))).add(plain(isa::Opcode::Arrive, Vector), {0});
    const LaunchFigures met = explained(cores.launch);
    CHECK(line_of(met, 1).critical_us == 0);
    CHECK(line_of(met, 2).critical_us == Approx(0.06));
    CHECK(line_of(met, 3).critical_us == Approx(0.1));
    CHECK(time_of(met.explanation.critical_path.causes, "cross-core latency") == about(50));

    TraceBuilder blocks(3);
    blocks.on(0).add(at_line(1, vector_op(90))).on(1).add(at_line(2, vector_op(30)));
    blocks.on(2).add(at_line(3, vector_op(80)));
    const LaunchFigures seated = explained(blocks.launch, round_chip({"cores.count=1"}));
    CHECK(line_of(seated, 1).critical_us == 0);
    CHECK(line_of(seated, 2).critical_us == Approx(0.05));
    CHECK(line_of(seated, 3).critical_us == Approx(0.1));
}

TEST_CASE("On any trace the critical path adds up to the time, and observing changes nothing") {
    const unsigned seed = GENERATE(range(0U, 24U));
    CAPTURE(seed);
    const config::Hardware hardware =
        config::load_hardware(seed % 3 == 0 ? "ascend910a" : "ascend910b1", {"cores.count=3", "sync.queue_depth=6"});
    // The long ones are pruned many times.
    const isa::Launch launch = random_launch(seed, 1 + seed % 7, seed < 22 ? 200 : 8000);
    const LaunchFigures figures = explained(launch, hardware);
    CHECK(figures.time_us == Simulation(hardware).launch(launch).time_us);

    const timing::LaunchTiming summed = timing::Chip(hardware).run(launch, nullptr, {.observed = true});
    const timing::LaunchTiming ordered =
        timing::Chip(hardware).run(launch, nullptr, {.observed = true, .schedule = {UINT32_MAX, 8}});
    timing::Tick sum = 0;
    for (const timing::PathShare& share : summed.observation->critical_path) {
        sum += share.ticks;
    }
    CHECK(sum == summed.duration);
    CHECK(std::ranges::equal(summed.observation->critical_path, ordered.observation->critical_path,
                             [](const auto& a, const auto& b) { return a.shape == b.shape && a.ticks == b.ticks; }));

    // Where the path changes tracks there is no gap, and nothing on it is longer than the work that it names.
    double reached_us = 0;
    size_t gaps = 0;
    for (const results::CriticalStretch& stretch : figures.schedule->critical_path) {
        gaps += stretch.begin_us != std::exchange(reached_us, stretch.end_us) ? 1 : 0;
    }
    CHECK(gaps == 0);
    CHECK(reached_us == figures.schedule->duration_us);
    const double flag_ticks = hardware.sync.flag_cycles * timing::ticks_per_cycle;
    CHECK(std::ranges::all_of(ordered.observation->schedule.handovers, [&](const auto& handover) {
        return handover.from_track / pipe_count != handover.to_track / pipe_count ||
               handover.time.end - handover.time.begin == flag_ticks;
    }));

    const results::CriticalPath& path = figures.explanation.critical_path;
    double lines_us = 0;
    for (const results::LineTime& line : path.lines) {
        lines_us += total_us(line.causes);
    }
    CHECK(lines_us == Approx(figures.time_us).epsilon(1e-12));
    CHECK(total_us(path.causes) == Approx(figures.time_us).epsilon(1e-12));

    for (const results::PipeStalls& stalls : figures.explanation.stalls) {
        const results::CoreFigures& cores =
            *(stalls.core == CoreKind::Cube ? figures.cube_cores : figures.vector_cores);
        const double busy_us = std::ranges::find(cores.pipes, stalls.pipe, &results::PipeFigures::pipe)->busy_us;
        CHECK(busy_us + total_us(stalls.reasons) == Approx(cores.mean_us));
    }
}

TEST_CASE("A schedule past its limit keeps the start on every core, and counts the rest") {
    const isa::Launch launch = tiled_add(4, 500, 2 * KiB, 2);
    const timing::LaunchTiming timing =
        timing::Chip(config::load_hardware()).run(launch, nullptr, {.observed = true, .schedule = {1000, 16}});
    const timing::RecordedSchedule& schedule = timing.observation->schedule;
    CHECK(schedule.work.size() <= 1000);
    CHECK(schedule.left_out +
              std::ranges::count(schedule.work, false, &timing::RecordedSchedule::Work::is_scalar_code) ==
          4 * 500 * 4);
    for (uint32_t core = 0; core < 4; ++core) {
        const uint32_t track = timing::track_of(core, Vector);
        CHECK(std::ranges::count(schedule.work, track, &timing::RecordedSchedule::Work::track) > 5);
        const std::vector<float>& busy = schedule.busy_ticks[track];
        CHECK(std::accumulate(busy.begin(), busy.end(), 0.0) ==
              Approx(timing.cores[core].pipes[index_of(Vector)].busy));
    }
    CHECK(std::accumulate(schedule.dram_bytes.begin(), schedule.dram_bytes.end(), 0.0) ==
          Approx(2 * 4 * 500 * 2 * KiB));
}

TEST_CASE("Stalls name the pipe that was waited for") {
    TraceBuilder trace;
    trace.add(vector_op(80)).hand_over(Vector, Mte3).add(store({128}));
    const std::vector<results::PipeStalls> stalls = explained(trace.launch).explanation.stalls;
    CHECK(time_of(std::ranges::find(stalls, Mte3, &results::PipeStalls::pipe)->reasons, "flag from V") == about(100));
    CHECK(time_of(std::ranges::find(stalls, Vector, &results::PipeStalls::pipe)->reasons, "no work left") ==
          about(100));
}

TEST_CASE("Each tensor has its own traffic and hit rates") {
    TraceBuilder trace;
    trace.launch.allocations = {{0, 4 * KiB, false, "x"}, {MiB, KiB, false, "unused"}, {2 * MiB, KiB, false, ""}};
    for (int pass = 0; pass < 4; ++pass) {
        trace.add(load({4 * KiB}));
    }
    trace.add(store({100}), {2 * MiB});
    const std::vector<results::TensorFigures> tensors =
        Simulation(round_chip()).launch(trace.launch).explanation.tensors;
    REQUIRE(tensors.size() == 2);
    CHECK(tensors[0].name == "x");
    CHECK(tensors[0].read_bytes == 16 * KiB);
    CHECK(tensors[0].dram_read_bytes == 4 * KiB);
    CHECK(tensors[0].read_hit_rate == 0.75);
    CHECK_FALSE(tensors[0].write_hit_rate);
    CHECK(tensors[1].name == "allocation 3");
    CHECK(tensors[1].write_bytes == 100);
}

TEST_CASE("The roofline, the grades and the limit follow what bounds the launch") {
    Simulation simulation(config::load_hardware(), {.cold = true});
    isa::Launch add = tiled_add(48, 16, 32 * KiB, 2);
    for (uint64_t tensor = 0; tensor < 3; ++tensor) {
        add.allocations.push_back({tensor * 24 * MiB, 24 * MiB});
    }
    const results::Explanation streaming = simulation.launch(add).explanation;
    CHECK(streaming.roofline->unit == Vector);
    CHECK(streaming.roofline->peak_flops_per_second == Approx(48 * 128 * 1.85e9));
    CHECK(streaming.roofline->dram.flops_per_byte == 0.25);
    CHECK(streaming.roofline->l2.flops_per_byte.value() == Approx(1 / 6.0));
    REQUIRE(streaming.grades.size() == 1);
    CHECK(streaming.grades[0].figure + " " + streaming.grades[0].grade == "bandwidth use excellent");
    CHECK_THAT(streaming.at_limit, ContainsSubstring("DRAM"));

    const auto products = [&](uint32_t blocks, DataType type) {
        TraceBuilder trace(blocks, KernelKind::CubeOnly);
        for (uint32_t block = 0; block < blocks; ++block) {
            trace.on(block).add(mmad(1024, 1024, 1024, type));
        }
        return simulation.launch(trace.launch).explanation;
    };
    const results::Explanation full = products(24, DataType::F16);
    CHECK(full.roofline->peak_flops_per_second == Approx(24 * 8192 * 1.85e9));
    CHECK(full.grades.at(0).figure + " " + full.grades[0].grade == "compute utilisation excellent");
    CHECK_THAT(full.at_limit, ContainsSubstring("Cubes"));
    const results::Explanation few = products(8, DataType::I8);
    CHECK(few.roofline->peak_flops_per_second == Approx(2 * 24 * 8192 * 1.85e9));
    CHECK(few.grades.at(0).grade == "needs work");
    CHECK(few.at_limit.empty());
}

} // namespace
} // namespace davsim::test
