#include "model/analysis/simulation.h"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "common/base/units.h"
#include "model/analysis/advice/adviser.h"
#include "model/analysis/assumptions.h"
#include "model/analysis/counters.h"
#include "model/analysis/critical_path.h"
#include "model/analysis/explanation.h"
#include "model/analysis/figures.h"
#include "model/analysis/host_account.h"
#include "model/analysis/host_advice.h"
#include "model/analysis/schedule.h"
#include "model/timing/chip.h"

namespace davsim::analysis {

struct Simulation::State {
    timing::Chip chip;
    SimulationOptions options;
    HostAccount host;
    ScheduleBudget schedule_budget{};
    Adviser adviser{options.memory_limit};
    std::optional<results::LaunchFigures> unadvised{};
    std::optional<isa::InstructionId> flag_overflow{};
};

Simulation::Simulation(const config::Hardware& hardware, SimulationOptions options)
    : state_(std::make_unique<State>(State{timing::Chip(hardware), std::move(options), HostAccount(hardware)})) {}

Simulation::~Simulation() = default;

void Simulation::host_event(const isa::HostEvent& event) {
    state_->chip.observe(event);
    state_->host.add({event});
}

results::LaunchFigures Simulation::launch(const isa::Launch& launch) {
    const SimulationOptions& options = state_->options;
    // A warm-up leaves nothing behind but the lines in L2.
    const unsigned warmup = options.cold ? 0 : options.warmup;
    if (options.cold) {
        state_->chip.empty_l2();
    }
    // For progress, all trials of advice count as one pass.
    const bool tries_changes = options.advice && state_->adviser.wants_trials(launch);
    const double passes = static_cast<double>(warmup) + (tries_changes ? 2 : 1);
    uint64_t passes_done = 0;
    const timing::Progress progress = [&](double done) {
        if (options.progress) {
            options.progress((static_cast<double>(passes_done) + done) / passes);
        }
    };
    for (progress(0); passes_done < warmup; ++passes_done, progress(0)) {
        state_->chip.run(launch, progress);
    }
    const std::optional<timing::Chip> before = tries_changes ? std::optional(state_->chip) : std::nullopt;
    const timing::LaunchTiming timing =
        state_->chip.run(launch, progress,
                         {.observed = options.advice || options.schedules,
                          .schedule = options.schedules ? state_->schedule_budget.limits() : timing::ScheduleLimits{},
                          .counts_blocks = options.counters});
    ++passes_done;
    state_->flag_overflow = timing.flag_overflow;

    const config::Hardware& hardware = state_->chip.hardware();
    const Work work = work_of(hardware, launch);
    results::LaunchFigures figures = figures_of(hardware, launch, work, timing);
    const TimedLaunch timed{hardware, launch, work, timing, figures};
    figures.explanation = explanation_of(timed);
    if (timing.observation) {
        figures.explanation.critical_path = critical_path_of(timed);
        figures.confidence.assumptions = assumptions_of(timed);
    }
    if (timing.observation && options.schedules) {
        figures.schedule = std::make_shared<results::Schedule>(schedule_of(timed));
        state_->schedule_budget.spend(*figures.schedule);
    }
    if (options.counters) {
        figures.counters = std::make_shared<results::Counters>(counters_of(timed));
    }
    figures.start_us = state_->host.add({{.stream = launch.host_stream}, figures.time_us / 1e6}).time.begin * 1e6;
    if (timing.observation && options.advice && figures.explanation.at_limit.empty()) {
        state_->unadvised = figures;
        figures.explanation.advice = state_->adviser.advise(timed, before ? &*before : nullptr, progress);
        state_->unadvised.reset();
    }
    return figures;
}

std::optional<results::LaunchFigures> Simulation::take_unadvised() { return std::exchange(state_->unadvised, {}); }

std::optional<isa::InstructionId> Simulation::take_flag_overflow() { return std::exchange(state_->flag_overflow, {}); }

double Simulation::elapsed_seconds(const isa::HostEvent& read) const {
    return state_->host.timeline().elapsed_seconds(read);
}

void Simulation::finish(results::Run& run, std::span<const SourceLocation> host_sites) const {
    const HostAccount& host = state_->host;
    run.total_us = host.timeline().end() * 1e6;
    run.host = host.figures();
    if (state_->options.schedules) {
        run.host.spans = host.spans(run.launches, host_sites);
    }
    if (run.launches.empty()) {
        return;
    }
    const bool host_dominates = run.host.transfers_us + run.host.allocation_us > run.host.kernels_us;
    run.bound = host_dominates ? "host link"
                               : std::ranges::max_element(run.launches, {}, &results::LaunchFigures::time_us)->bound;
    const auto largest = std::ranges::max_element(run.host.parts, {}, &results::CauseTime::time_us);
    if (largest != run.host.parts.end()) {
        run.bound_reason =
            fmt::format("The largest share, {}, goes to {}.", format_percent(largest->share), largest->cause);
    }
    if (state_->options.advice) {
        run.advice = host_advice(state_->chip.hardware(), host, host_sites);
    }
}

} // namespace davsim::analysis
