#include "tools/report/samples.h"

#include "common/base/units.h"
#include "common/results/schedule.h"

namespace davsim::test {
namespace {

using namespace results;

Traffic traffic_in(double time_us, uint64_t bytes, double peak) {
    const double rate = static_cast<double>(bytes) * 1e6 / time_us;
    return {bytes, rate, peak, rate / peak};
}

/// Repeats a pattern of tenths, in which 'F' is a full slice.
TimelineRow row_of(Pipe pipe, std::string_view pattern) {
    TimelineRow row{pipe, {}};
    for (unsigned slice = 0; slice < timeline_slices; ++slice) {
        const char cell = pattern[slice % pattern.size()];
        row.busy.push_back(cell == 'F' ? 1 : static_cast<float>(cell - '0') / 10);
    }
    return row;
}

Explanation some_explanation() {
    return {
        .critical_path =
            {{{"MTE2 transfer", 6, 0.6}, {"Vector work", 2.5, 0.25}, {"launch", 1, 0.1}, {"flag latency", 0.5, 0.05}},
             {{{"src/k.asc", 2}, 512, {0, 0, 0, 0, 6}, 6, {{"MTE2 transfer", 6, 0.6}}, 0.6},
              {{"src/k.asc", 3}, 256, {1, 2}, 3, {{"Vector work", 2.5, 0.25}, {"flag latency", 0.5, 0.05}}, 0.3},
              {{}, 0, {}, 1, {{"launch", 1, 0.1}}, 0.1},
              {{"src/k.asc", 4}, 256, {0, 0, 0, 0, 0, 4}, 0, {}}}},
        .stalls = {{CoreKind::Vector, Pipe::Vector, {{"flag", 5, 0.625}, {"not issued", 1, 0.125}}}},
        .roofline = Roofline{Pipe::Vector, 1e11, 2e13, {"DRAM", 1.6e12, 0.25, 0.25}, {"L2", 6e12}, std::nullopt, 0.25},
        .tensors = {{"x", 4 * MiB, 4 * MiB, 0, 3 * MiB, 0.25, std::nullopt, 4e-4}},
        .grades = {{"bandwidth use", 0.25, "needs work"}},
        .advice = {{"idle-cores", "8 of 48 cores work.", "Launch 48 blocks.", 6, true, {}},
                   {"double-buffer",
                    "The pipes take turns, because each queue has one buffer, and this message needs a second line.",
                    "Give each queue two buffers.",
                    1.5,
                    false,
                    {{"src/k.asc", 1}, {"src/k.asc", 2}}},
                   {"barrier", "A barrier drains all pipes.", "Use a flag.", 1.25, false, {{"src/k.asc", 4}}},
                   {"bank-conflict", "Two operands share a bank.", "Pad one.", 1.125, false, {{"src/k.asc", 3}}}},
    };
}

} // namespace

LaunchFigures vector_launch() {
    return {
        .kernel = "add",
        .blocks = 8,
        .cores_used = 8,
        .instructions = 2560,
        .flops = 1'000'000,
        .flops_per_second = 1e6 / 9e-6,
        .time_us = 10,
        .cycles = 16'650,
        .overhead_us = 1,
        .bound = "memory",
        .bound_reason = "MTE2 is busy 75 % of the time.",
        .vector_cores =
            CoreFigures{
                8,
                48,
                7,
                8,
                9,
                {{Pipe::Scalar, 1, 0.125}, {Pipe::Vector, 2, 0.25}, {Pipe::Mte2, 6, 0.75}, {Pipe::Mte3, 4, 0.5}},
                {{0, 7, {1, 2, 0, 0, 5, 4}}, {3, 9, {1, 2, 0, 0, 7, 4}}},
                8.0 / 9},
        .overlap = 0.875,
        .l2 = {traffic_in(10, 6 * MiB, 6e12), 0.25, 1, 0.5},
        .dram = {traffic_in(10, 4 * MiB, 1.6e12), 3 * MiB, MiB},
        .paths = {{Memory::Global, Memory::Ub, traffic_in(10, 4 * MiB, 2e12)},
                  {Memory::Ub, Memory::Global, traffic_in(10, 2 * MiB, 1.25e12)}},
        .buffers = {{Memory::Ub,
                     96 * KiB,
                     192 * KiB,
                     {{0, 64 * KiB, 1, {"src/k.asc", 1}, 0}, {64 * KiB, 32 * KiB, 0, {}, 1}},
                     {{"inputs", {"src/k.asc", 1}, 1, 1, 64 * KiB}, {"", {}, 0, 1, 32 * KiB}},
                     0.5}},
        .timelines = {{CoreKind::Vector,
                       3,
                       2,
                       6,
                       {row_of(Pipe::Scalar, "10000000"), row_of(Pipe::Vector, "000000FF"),
                        row_of(Pipe::Mte2, "FFFFFF00"), row_of(Pipe::Mte3, "5FFF5000")}}},
        .energy = {2e-3,
                   1e-3,
                   200,
                   {{"static", 1e-3, 0.5}, {"DRAM", 7.5e-4, 0.375}, {"GM to UB", 2.5e-4, 0.125}},
                   {{{}, 1e-3, 0.5}, {{"src/k.asc", 2}, 1e-3, 0.5}},
                   Throttling{150, 1.2e9, 14}},
        .confidence = {"memory", TimeRange{8, 12.5}, {{"l2.bandwidth", 0.75}}},
        .explanation = some_explanation(),
    };
}

LaunchFigures mixed_launch() {
    return {
        .kernel = "matmul_with_an_activation<half, float, true>",
        .blocks = 24,
        .cores_used = 72,
        .instructions = 1'234'567,
        .flops = 500'000'000'000,
        .flops_per_second = 5e11 / 1995e-6,
        .time_us = 2000,
        .cycles = 3'690'750,
        .overhead_us = 5,
        .bound = "compute",
        .bound_reason = "The Cube is busy 90 % of the time, and this reason is so long that it needs a second line.",
        .vector_cores =
            CoreFigures{
                48,
                48,
                1000,
                1500,
                1995,
                {{Pipe::Scalar, 15, 0.01}, {Pipe::Vector, 150, 0.1}, {Pipe::Mte2, 300, 0.2}, {Pipe::Mte3, 0, 0}},
                {},
                1500.0 / 1995},
        .cube_cores = CoreFigures{24,
                                  24,
                                  1900,
                                  1900,
                                  1900,
                                  {{Pipe::Scalar, 380, 0.2},
                                   {Pipe::Cube, 1710, 0.9},
                                   {Pipe::Mte1, 950, 0.5},
                                   {Pipe::Mte2, 1900, 1},
                                   {Pipe::Mte3, 0, 0},
                                   {Pipe::Fixpipe, 190, 0.1}}},
        .overlap = 1,
        .l2 = {traffic_in(2000, 3 * GiB, 6e12), 0.96875, std::nullopt, 0.96875},
        .dram = {traffic_in(2000, 96 * MiB, 1.6e12), 96 * MiB, 0},
        .paths = {{Memory::Global, Memory::L1, traffic_in(2000, 3 * GiB, 10e12)},
                  {Memory::L1, Memory::L0A, traffic_in(2000, 4 * GiB, 10e12)},
                  {Memory::L1, Memory::FixBuffer, traffic_in(2000, 512, 1e12)}},
        .buffers = {{Memory::L1, 384 * KiB, 512 * KiB, {}, {}, 0.75}, {Memory::L0C, 128 * KiB, 128 * KiB, {}, {}, 1}},
        .timelines = {{CoreKind::Cube,
                       0,
                       100,
                       120,
                       {row_of(Pipe::Cube, "FFFFFFF2"), row_of(Pipe::Fixpipe, "00000008"), row_of(Pipe::Mte3, "0")}},
                      {CoreKind::Vector, 1, 100, 120, {row_of(Pipe::Vector, "80000000")}}},
        .explanation = {.grades = {{"compute utilisation", 0.9, "excellent"}, {"L2 hit rate", 0.75, "fair"}},
                        .at_limit = "The Cube works at 90 % of its peak: no change to this kernel can gain much."},
    };
}

LaunchFigures idle_launch() {
    return {.kernel = "idle",
            .blocks = 1,
            .cores_used = 1,
            .time_us = 0.5,
            .overhead_us = 0.5,
            .bound = "latency",
            .bound_reason = "The kernel does nothing.",
            .vector_cores = CoreFigures{1, 48, 0, 0, 0, {{Pipe::Scalar, 0, 0}}},
            .l2 = {traffic_in(0.5, 0, 6e12)},
            .dram = {traffic_in(0.5, 0, 1.6e12)}};
}

LaunchFigures scheduled_launch(uint32_t cores, uint32_t rounds) {
    Schedule schedule{.duration_us = static_cast<double>(rounds),
                      .operations = {{"DataCopy", {"src/k.asc", 2}, 4096},
                                     {"Add", {"src/k.asc", 3}},
                                     {"WaitFlag", {"src/k.asc", 5}},
                                     {"SetFlag", {"src/k.asc", 6}}},
                      .bandwidth = {{"DRAM", 1.6e12, {4e11, 4e11, 8e11, 0}}},
                      .stall_causes = {{"flag from MTE2", 2, 3, 0}}};
    for (uint32_t core = 0; core < cores; ++core) {
        Track loads{CoreKind::Vector, core, Pipe::Mte2, {}, std::vector(256, 0.6F)};
        Track adds{CoreKind::Vector, core, Pipe::Vector, {}, std::vector(256, 0.3F)};
        const bool critical = core == 1;
        for (uint32_t round = 0; round < rounds; ++round) {
            const double at = round;
            loads.work.push_back({at, at + 0.6, 0, critical});
            adds.work.push_back({at + 0.7, at + 1, 1, critical});
            adds.stalls.push_back({at, at + 0.7, 0});
            schedule.dependencies.push_back({{2 * core, at + 0.6}, {2 * core + 1, at + 0.7}, critical});
            if (critical) {
                schedule.critical_path.push_back({2 * core, at, at + 0.6});
                schedule.critical_path.push_back({2 * core + 1, at + 0.6, at + 1});
            }
        }
        schedule.tracks.push_back(std::move(loads));
        schedule.tracks.push_back(std::move(adds));
    }
    LaunchFigures launch = vector_launch();
    launch.start_us = 100;
    launch.schedule = std::make_shared<Schedule>(std::move(schedule));
    return launch;
}

Run side_by_side() {
    Run run = run_of({scheduled_launch(2, 2), scheduled_launch(2, 2)});
    for (const uint32_t index : {0, 1}) {
        LaunchFigures& launch = run.launches[index];
        launch.stream = index + 1;
        launch.beside = {1 - index};
        launch.start_us = 100 + 2 * index;
        launch.time_us = 5;
        launch.alone_us = 4;
    }
    return run;
}

std::vector<Finding> some_findings() {
    return {
        {Fault::Leak, Severity::Warning, "a tensor is never freed", "", {{{"gone.asc", 7}, ""}}},
        {Fault::Race,
         Severity::Error,
         "V reads UB while MTE2 writes it",
         "set and wait for MTE2_V between them",
         {{{"k.asc", 3}, ""}, {{"k.asc", 2}, "the write"}},
         48'000},
        {Fault::Crash, Severity::Error, "the program was killed", "", {}},
    };
}

Run run_of(std::vector<LaunchFigures> launches) {
    return {.chip = "chip",
            .hardware = {{"name", "chip", std::string("chip")},
                         {"clock", "1850 MHz", 1.85e9},
                         {"l2.size", "192 MiB", int64_t{192 * MiB}},
                         {"l2.ways", "16", int64_t{16}}},
            .program_status = 0,
            .total_us = 2500,
            .host = {2000,
                     375,
                     125,
                     0,
                     4 * MiB,
                     2 * MiB,
                     {{"kernels", 2000, 0.8}, {"transfers", 375, 0.15}, {"allocation", 125, 0.05}}},
            .bound = "compute",
            .bound_reason = "The largest share, 80 %, goes to kernels.",
            .advice = {{"host-transfer", "Each call allocates.", "Allocate once.", 1.05, false, {{"main.cpp", 9}}}},
            .launches = std::move(launches),
            .energy_j = 0.5,
            .static_power_w = 100,
            .area = {300, {{"Cube", 100}, {"host link", 200}}},
            .launches_us = 2100,
            .gaps_us = 90};
}

} // namespace davsim::test
