// Sweeps of the 512 x 512 x 512 GEMM, in tiles of 128 x 256 x 64, and of the suite.
#include <fmt/core.h>

#include "bench/workload.h"
#include "common/base/files.h"
#include "common/base/units.h"

namespace davsim::bench {
namespace {

constexpr unsigned swept_points = 1000;

/// A hundred points for each DRAM latency, from an empty directory.
Cost sweep_cost(const std::string& input, unsigned points, unsigned jobs, unsigned runs = repeats) {
    write_file("plan.yaml", fmt::format("vary:\n"
                                        "  l2.size: {{from: 1 MiB, to: 512 MiB, factor: 2}}\n"
                                        "  dram.bandwidth: {{from: 200 GB/s, to: 2 TB/s, step: 200 GB/s}}\n"
                                        "  dram.latency: {{from: 10 ns, to: {} ns, step: 10 ns}}\n",
                                        points / 10));
    return measure(davsim({"sweep", input, "--plan", "plan.yaml", "-o", "out", "--jobs", std::to_string(jobs)}), runs,
                   [] { std::filesystem::remove_all("out"); });
}

} // namespace

Result sweep_points() {
    measure(davsim({"build", example("gemm.asc")}), 1);
    const Cost cost = sweep_cost(example("gemm.asc"), swept_points, 2);
    const Cost one = measure(davsim({"run", example("gemm.asc"), "--no-advice"}), repeats);
    return {cost, "one davsim run", one, {{"s", cost.wall_seconds, 10}}};
}

Result sweep_workers() {
    measure(davsim({"build", example("gemm.asc")}), 1);
    const Cost two = sweep_cost(example("gemm.asc"), swept_points, 2);
    const Cost one = sweep_cost(example("gemm.asc"), swept_points, 1);
    return {two, "one worker", one, {{"times the baseline (1 / 1.6)", two.wall_seconds / one.wall_seconds, 1 / 1.6}}};
}

/// From the trace, since the memory of an execution would hide any growth.
Result sweep_memory() {
    const std::string trace = test::source_dir() / "traces/gemm.dvt";
    const Cost many = sweep_cost(trace, 10 * swept_points, 2, 1);
    const Cost few = sweep_cost(trace, swept_points, 2, 1);
    return {many,
            "a tenth of the points",
            few,
            {{"times the baseline's memory", double(many.peak_bytes) / double(few.peak_bytes), 1.2}}};
}

/// Judging finished points anew: the front, the effects, the table and the page.
Result sweep_front() {
    const auto cost_of = [](unsigned prices) {
        write_file("plan.yaml", fmt::format("vary:\n"
                                            "  clock: {{from: 400 MHz, to: 2200 MHz, step: 200 MHz}}\n"
                                            "  dram.bandwidth: {{from: 25 GB/s, to: 2 TB/s, factor: 1.6}}\n"
                                            "  energy.dram: {{from: 1 pJ, to: {} pJ, step: 1 pJ}}\n"
                                            "  area.sram: {{from: 0.1 mm2, to: 1 mm2, step: 0.1 mm2}}\n",
                                            prices));
        const Command command =
            davsim({"sweep", test::source_dir() / "traces/gemm.dvt", "--plan", "plan.yaml", "-o", "out"});
        measure(command, 1);
        return measure(command, 1);
    };
    const Cost few = cost_of(10);
    return growth(few, cost_of(100));
}

/// 168 chips for each of its six operators, of which 56 points need an execution. The baseline compiles them.
Result sweep_suite() {
    const auto cost_of = [](const std::vector<std::string>& keys, unsigned runs) {
        Command command = davsim({"sweep", "--plan", "suite", "-o", "out", "--jobs", "2"});
        for (const std::string& key : keys) {
            command.arguments.insert(command.arguments.end(), {"--vary", key});
        }
        return measure(command, runs, [] { std::filesystem::remove_all("out"); });
    };
    const Cost one_chip = cost_of({"cores.count=24"}, 2);
    const Cost cost = cost_of({"cores.count=12,24,36,48", "ub.size=96KiB,192KiB,384KiB", "l2.size=24MiB,192MiB",
                               "dram.bandwidth=0.4TB/s,0.6TB/s,0.8TB/s,1.2TB/s,1.6TB/s,2.4TB/s,3.2TB/s"},
                              1);
    return {cost, "one chip", one_chip, {{"s", cost.wall_seconds, 60}}};
}

} // namespace davsim::bench
