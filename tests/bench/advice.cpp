// What analysis and advice cost beside a plain timing pass, measured in this process.
#include <algorithm>
#include <chrono>
#include <ctime>
#include <stdexcept>

#include "bench/workload.h"
#include "common/config/load.h"
#include "model/analysis/critical_path.h"
#include "model/analysis/figures.h"
#include "model/analysis/simulation.h"
#include "model/timing/chip.h"
#include "support/trace_builder.h"

namespace davsim::bench {
namespace {

Cost least_cost_of(const std::function<void()>& action) {
    Cost least{1e9, 1e9};
    for (unsigned repeat = 0; repeat < repeats; ++repeat) {
        const auto wall = std::chrono::steady_clock::now();
        const std::clock_t cpu = std::clock();
        action();
        least.cpu_seconds = std::min(least.cpu_seconds, static_cast<double>(std::clock() - cpu) / CLOCKS_PER_SEC);
        least.wall_seconds = std::min(least.wall_seconds,
                                      std::chrono::duration<double>(std::chrono::steady_clock::now() - wall).count());
    }
    return least;
}

} // namespace

Result analysis_and_advice() {
    const config::Hardware hardware = config::load_hardware();
    // Small, misaligned tiles in single buffers: the most instructions for the least other work, and three things to
    // try.
    isa::Launch launch = test::tiled_add(8, 10'000, 1000, 1);
    for (uint32_t shape = 0; shape < launch.shapes.size(); ++shape) {
        launch.shapes[shape].site = shape;
    }
    const auto analyse = [&] {
        const timing::LaunchTiming timing = timing::Chip(hardware).run(launch, nullptr, {.observed = true});
        const analysis::Work work = analysis::work_of(hardware, launch);
        analysis::critical_path_of(
            {hardware, launch, work, timing, analysis::figures_of(hardware, launch, work, timing)});
    };
    const auto advise = [&] {
        // The trials share the second half of the progress.
        double reached = 0;
        analysis::Simulation(hardware, {.advice = true, .progress = [&](double done) { reached = done; }})
            .launch(launch);
        if (reached < 0.9) {
            throw std::runtime_error("the launch no longer gets three trials");
        }
    };
    const Cost plain = least_cost_of([&] { analysis::Simulation(hardware).launch(launch); });
    const Cost analysed = least_cost_of(analyse);
    const Cost advised = least_cost_of(advise);
    return {advised,
            "one timing pass",
            plain,
            {{"more passes for the analysis", analysed.cpu_seconds / plain.cpu_seconds - 1, 1},
             {"more passes for the advice", (advised.cpu_seconds - analysed.cpu_seconds) / plain.cpu_seconds, 3}}};
}

} // namespace davsim::bench
