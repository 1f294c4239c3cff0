#include "common/base/names.h"
#include "common/base/units.h"
#include "common/results/counters.h"
#include "common/results/schedule.h"
#include "support/golden.h"
#include "tools/report/msprof.h"
#include "tools/report/perfetto.h"
#include "tools/report/samples.h"

namespace davsim::test {
namespace {

/// 1000 cycles at 1 GHz, in which a Cube core and a Vector core each move 2^30 bytes a second on one path.
results::Counters round_counters() {
    using enum Memory;
    constexpr uint64_t bytes = 1074;
    results::UnitCounters cube{
        .core = CoreKind::Cube, .cycles = 1000, .cube = {.flops = 8192}, .l2_hits = {3, 0}, .l2_misses = {1, 4}};
    cube.pipes[index_of(Pipe::Cube)] = {500, 250, 100, 2};
    cube.pipes[index_of(Pipe::Fixpipe)] = {250, 0, 0, 1, bytes};
    cube.cube.by_type[index_of(results::Arithmetic::Float16)] = {400, 2};
    cube.path_bytes[index_of(L0C)][index_of(Global)] = bytes;
    cube.operand_bytes[index_of(L0A)].read = 2 * bytes;
    results::UnitCounters vector{.sub_block = 1, .cycles = 1000, .bank_conflict_cycles = 50, .vector = {.flops = 64}};
    vector.pipes[index_of(Pipe::Scalar)] = {100, 700};
    vector.pipes[index_of(Pipe::Mte2)] = {500, 125, 200, 4, bytes};
    vector.vector.by_type[index_of(results::Arithmetic::Float32)] = {300, 1};
    vector.path_bytes[index_of(Global)][index_of(Ub)] = bytes;
    vector.scalar_ub_bytes.written = bytes;
    results::Counters counters{.units = {cube, vector}, .clock_hz = 1e9};
    counters.path_bytes_per_cycle[index_of(L0C)][index_of(Global)] = 4;
    counters.path_bytes_per_cycle[index_of(Global)][index_of(Ub)] = 1;
    return counters;
}

TEST_CASE("the profiler's tables have its columns and units, and NA for the rest") {
    results::LaunchFigures launch = mixed_launch();
    launch.kernel = "=k<half, \"a\">";
    launch.time_us = 1;
    launch.blocks = 1;
    launch.counters = std::make_shared<results::Counters>(round_counters());
    std::string all;
    for (const auto& [name, text] : report::msprof_files(launch)) {
        all.append("# ").append(name).append("\n").append(text);
    }
    check_golden("tools/report/golden/msprof.txt", all);
}

TEST_CASE("a trace has slices that do not overlap, flows between them, and counters") {
    results::LaunchFigures launch = scheduled_launch(2, 2);
    results::Schedule schedule = *launch.schedule;
    schedule.tracks[0].work[0].end_us = 1.25;
    schedule.operations[1].name = "\"Add\"\xff";
    schedule.left_out = 1234;
    launch.schedule = std::make_shared<results::Schedule>(schedule);
    results::Run run = run_of({launch, idle_launch()});
    run.host.spans = {{results::HostLane::ToDevice, "pinned copy", 0, MiB, 0, 100, {"main.cpp", 9}},
                      {results::HostLane::Device, "add", 2, 0, 100, 103}};
    check_golden("tools/report/golden/trace.json", report::perfetto_text(run));
}

TEST_CASE("in the trace, launches that overlap have their own rows of critical path and bandwidth") {
    CHECK_THAT(report::perfetto_text(side_by_side()), ContainsSubstring("Pipe, stream 1") &&
                                                          ContainsSubstring("Pipe, stream 2") &&
                                                          ContainsSubstring("DRAM, stream 2"));
}

} // namespace
} // namespace davsim::test
