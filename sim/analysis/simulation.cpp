#include "analysis/simulation.h"

#include <utility>

#include "analysis/figures.h"
#include "timing/chip.h"

namespace davsim::analysis {

struct Simulation::State {
    timing::Chip chip;
    SimulationOptions options;
    double total_us = 0;
};

Simulation::Simulation(const config::Hardware& hardware, SimulationOptions options)
    : state_(std::make_unique<State>(State{timing::Chip(hardware), std::move(options)})) {}

Simulation::~Simulation() = default;

void Simulation::host_event(const isa::HostEvent& event) { state_->total_us += state_->chip.run(event) * 1e6; }

results::LaunchFigures Simulation::launch(const isa::Launch& launch) {
    const SimulationOptions& options = state_->options;
    if (options.cold) {
        state_->chip.empty_l2();
    }
    const uint64_t passes = uint64_t{options.warmup} + 1;
    timing::LaunchTiming timing;
    for (uint64_t pass = 0; pass < passes; ++pass) {
        const timing::Progress progress = [&](double done) {
            if (options.progress) {
                options.progress((static_cast<double>(pass) + done) / static_cast<double>(passes));
            }
        };
        progress(0);
        timing = state_->chip.run(launch, progress);
    }
    results::LaunchFigures figures = figures_of(state_->chip.hardware(), launch, timing);
    state_->total_us += figures.time_us;
    return figures;
}

double Simulation::total_us() const { return state_->total_us; }

} // namespace davsim::analysis
