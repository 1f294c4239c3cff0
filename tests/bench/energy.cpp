// What the account of energy adds to a timing pass. Both run in this process, since a run has no switch for it.
#include "model/analysis/energy.h"

#include <ctime>

#include "bench/workload.h"
#include "common/config/load.h"
#include "model/analysis/figures.h"
#include "model/timing/chip.h"
#include "support/trace_builder.h"

namespace davsim::bench {
namespace {

template <typename Work>
Cost least_cost_of(Work&& work) {
    double least_seconds = INFINITY;
    for (unsigned run = 0; run < repeats; ++run) {
        const std::clock_t start = std::clock();
        work();
        least_seconds = std::min(least_seconds, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
    }
    return {least_seconds, least_seconds, 0};
}

} // namespace

/// Small tiles give the most instructions for the least timing, and an observed pass has the energy by line too.
Result energy_account() {
    const config::Hardware hardware = config::load_hardware();
    const isa::Launch launch = test::tiled_add(48, 2000, 256, 2);
    timing::LaunchTiming timing;
    const Cost pass = least_cost_of([&] { timing = timing::Chip(hardware).run(launch, nullptr, {.observed = true}); });
    const analysis::Work work = analysis::work_of(hardware, launch);
    const results::LaunchFigures figures = analysis::figures_of(hardware, launch, work, timing);
    const Cost energy = least_cost_of([&] { analysis::energy_of({hardware, launch, work, timing, figures}); });
    return {energy, "the timing pass", pass, {{"% of the pass", 100 * energy.cpu_seconds / pass.cpu_seconds, 3}}};
}

} // namespace davsim::bench
