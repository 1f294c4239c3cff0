// Each launch is timed alone as soon as it comes, explained, and given its advice. It then joins the host's timeline,
// where `SideBySide` times it again if it overlaps others. `finish` puts those later figures in place of the first, and
// adds what concerns the whole program.
#include "model/analysis/simulation.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "common/base/units.h"
#include "model/analysis/advice/adviser.h"
#include "model/analysis/assumptions.h"
#include "model/analysis/counters.h"
#include "model/analysis/critical_path.h"
#include "model/analysis/energy.h"
#include "model/analysis/explanation.h"
#include "model/analysis/figures.h"
#include "model/analysis/host_account.h"
#include "model/analysis/host_advice.h"
#include "model/analysis/schedule.h"
#include "model/analysis/sequence.h"
#include "model/analysis/side_by_side.h"

namespace davsim::analysis {

constexpr size_t most_steady_launches = 64;

struct Simulation::State {
    State(const config::Hardware& hardware, SimulationOptions given) : chip(hardware), options(std::move(given)) {}

    unsigned warmup() const { return options.cold ? 0 : options.warmup; }
    /// Empties the caches for a cold launch, or warms them by running it. `progress` counts those passes.
    void prepare(timing::Chip& target, const isa::Launch& launch, bool is_alone,
                 const timing::Progress& progress) const;
    timing::Pass pass(const ScheduleBudget& budget) const;
    results::LaunchFigures figures_and_explanation(const isa::Launch& launch, const Work& work,
                                                   const timing::LaunchTiming& timing, ScheduleBudget& budget) const;
    std::vector<double> repriced_j(const TimedLaunch& timed) const;
    void report(double done) const {
        if (options.progress) {
            options.progress(done);
        }
    }
    void place_on_timeline(results::Run& run);

    struct Retimed {
        results::LaunchFigures figures;
        std::vector<size_t> beside;
        std::vector<double> repriced_j;
    };

    struct Alone {
        std::shared_ptr<const isa::Launch> trace;
        timing::LaunchTiming timing;
        Work work;
        results::LaunchFigures figures;
    };
    /// Null unless the launch would now run exactly as it did before. It then counts as run.
    std::shared_ptr<const Alone> repeat(const isa::Launch& launch);
    std::shared_ptr<const Alone> time_alone(const std::shared_ptr<const isa::Launch>& trace,
                                            const timing::Progress& progress);
    bool has_code_on_cores(const isa::Launch& launch) {
        return chip.code().place_of(launch.kernel, chip.hardware().instruction_cache.size_bytes) ==
               timing::CodePlace::Cores;
    }

    timing::Chip chip;
    SimulationOptions options;
    ScheduleBudget alone_budget;
    ScheduleBudget retimed_budget;
    std::map<size_t, Retimed> retimed; ///< By step
    SideBySide streams{
        chip,
        options.memory_limit.pending_traces_bytes(),
        {.prepare =
             [this](timing::Chip& target, const isa::Launch& launch, bool is_alone) {
                 prepare(target, launch, is_alone, [this](double passes) { report(passes / (warmup() + 1)); });
             },
         .pass = [this] { return pass(retimed_budget); },
         .retimed =
             [this](const isa::Launch& launch, const timing::Dispatcher::Ended& ended) {
                 const Work work = work_of(chip.hardware(), launch);
                 Retimed& again = retimed[ended.id] = {
                     figures_and_explanation(launch, work, ended.timing, retimed_budget), ended.beside};
                 again.repriced_j = repriced_j({chip.hardware(), launch, work, ended.timing, again.figures});
             },
         .progress = options.progress}};
    Adviser adviser{options.memory_limit};
    std::optional<results::LaunchFigures> unadvised;
    std::optional<isa::InstructionId> flag_overflow;
    /// The launches that found their code on the cores, and found and left L2 with the contents `steady_contents`.
    std::map<const isa::Launch*, std::shared_ptr<const Alone>> steady;
    uint64_t steady_contents = 0;
};

std::shared_ptr<const Simulation::State::Alone> Simulation::State::repeat(const isa::Launch& launch) {
    const auto known = steady.find(&launch);
    if (known == steady.end() || chip.l2().contents_id() != steady_contents || !has_code_on_cores(launch)) {
        return nullptr;
    }
    chip.code().ran(launch.kernel, 0);
    return known->second;
}

std::shared_ptr<const Simulation::State::Alone>
Simulation::State::time_alone(const std::shared_ptr<const isa::Launch>& trace, const timing::Progress& progress) {
    const uint64_t contents = chip.l2().contents_id();
    // Each schedule comes out of a budget, so no two need be alike.
    const bool may_repeat = has_code_on_cores(*trace) && !options.schedules;
    const auto alone = std::make_shared<Alone>(
        Alone{trace, chip.run(*trace, progress, pass(alone_budget)), work_of(chip.hardware(), *trace), {}});
    alone->figures = figures_and_explanation(*trace, alone->work, alone->timing, alone_budget);

    if (chip.l2().contents_id() != steady_contents) {
        steady_contents = chip.l2().contents_id();
        steady.clear();
    }
    // No caller can give a trace again that it has let go.
    std::erase_if(steady, [](const auto& entry) { return entry.second->trace.use_count() == 1; });
    if (may_repeat && contents == steady_contents && steady.size() < most_steady_launches) {
        steady[trace.get()] = alone;
    }
    return alone;
}

void Simulation::State::prepare(timing::Chip& target, const isa::Launch& launch, bool is_alone,
                                const timing::Progress& progress) const {
    if (options.cold && is_alone) {
        target.empty_caches();
    } else if (options.cold) {
        for (const isa::Allocation& allocation : launch.allocations) {
            target.l2().invalidate(allocation.address, allocation.bytes);
        }
    }
    progress(0);
    for (unsigned passes = 0; passes < warmup(); progress(++passes)) {
        target.run(launch, [&](double done) { progress(passes + done); });
    }
}

timing::Pass Simulation::State::pass(const ScheduleBudget& budget) const {
    return {.observed = options.advice || options.critical_path || options.schedules,
            .schedule = options.schedules ? budget.limits() : timing::ScheduleLimits{},
            .counts_blocks = options.counters};
}

results::LaunchFigures Simulation::State::figures_and_explanation(const isa::Launch& launch, const Work& work,
                                                                  const timing::LaunchTiming& timing,
                                                                  ScheduleBudget& budget) const {
    const config::Hardware& hardware = chip.hardware();
    results::LaunchFigures figures = figures_of(hardware, launch, work, timing);
    const TimedLaunch timed{hardware, launch, work, timing, figures};
    figures.energy = energy_of(timed);
    figures.explanation = explanation_of(timed);
    if (timing.observation) {
        figures.explanation.critical_path = critical_path_of(timed);
        figures.confidence.assumptions = assumptions_of(timed);
    }
    if (timing.observation && options.schedules) {
        figures.schedule = std::make_shared<results::Schedule>(schedule_of(timed));
        budget.spend(*figures.schedule);
    }
    if (options.counters) {
        figures.counters = std::make_shared<results::Counters>(counters_of(timed));
    }
    return figures;
}

std::vector<double> Simulation::State::repriced_j(const TimedLaunch& timed) const {
    std::vector<double> energies_j;
    if (options.repricing != nullptr) {
        for (const config::Hardware& other : options.repricing->chips) {
            energies_j.push_back(energy_of({other, timed.launch, timed.work, timed.timing, timed.figures}).total_j);
        }
    }
    return energies_j;
}

void Simulation::State::place_on_timeline(results::Run& run) {
    const std::vector<HostStep>& steps = streams.timeline().steps();
    std::vector<size_t> launch_steps;
    for (size_t step = 0; step < steps.size(); ++step) {
        if (steps[step].launch_seconds) {
            launch_steps.push_back(step);
        }
    }
    const auto index_of_step = [&](size_t step) -> uint32_t {
        return std::ranges::lower_bound(launch_steps, step) - launch_steps.begin();
    };
    for (size_t index = 0; index < std::min(launch_steps.size(), run.launches.size()); ++index) {
        results::LaunchFigures& figures = run.launches[index];
        if (auto again = retimed.extract(launch_steps[index])) {
            results::LaunchFigures alone = std::exchange(figures, std::move(again.mapped().figures));
            figures.explanation.advice = std::move(alone.explanation.advice);
            figures.explanation.at_limit = std::move(alone.explanation.at_limit);
            std::ranges::transform(again.mapped().beside, std::back_inserter(figures.beside), index_of_step);
            std::ranges::sort(figures.beside);
            if (options.repricing != nullptr) {
                options.repricing->launch_j.at(index) = std::move(again.mapped().repriced_j);
            }
            if (!figures.beside.empty()) {
                figures.alone_us = alone.time_us;
                figures.confidence.time_range.reset(); // Ranges come from kernels that were measured alone
            }
        }
        figures.start_us = steps[launch_steps[index]].time.begin * 1e6;
    }
    if (const std::optional<size_t> late = streams.first_held_back()) {
        results::merge(
            run.findings,
            {.kind = Fault::Unsupported,
             .severity = Severity::Warning,
             .message = fmt::format("launch {} starts later than it could: it would overlap launches that were queued "
                                    "before the last {} or the last {} of traces, and davsim keeps no more",
                                    index_of_step(*late) + 1, format_count(SideBySide::most_launches_held),
                                    format_bytes(options.memory_limit.pending_traces_bytes())),
             .fix = "queue on the streams in turn; for large launches, raise --memory-limit"});
    }
}

Simulation::Simulation(const config::Hardware& hardware, SimulationOptions options)
    : state_(std::make_unique<State>(hardware, std::move(options))) {
    if (state_->options.repricing != nullptr) {
        state_->options.repricing->launch_j.clear();
    }
}

Simulation::~Simulation() = default;

void Simulation::host_event(const isa::HostEvent& event) {
    state_->chip.observe(event);
    state_->streams.timeline().add({event});
}

results::LaunchFigures Simulation::launch(const std::shared_ptr<const isa::Launch>& trace) {
    State& state = *state_;
    const isa::Launch& launch = *trace;
    // For progress, all trials of advice count as one pass.
    const bool tries_changes = state.options.advice && state.adviser.wants_trials(launch);
    const double passes = state.warmup() + (tries_changes ? 2 : 1);
    const auto progress_after = [&](double passes_done) -> timing::Progress {
        return [&state, passes, passes_done](double done) { state.report((passes_done + done) / passes); };
    };
    state.streams.expect_launch();
    state.prepare(state.chip, launch, true, progress_after(0));
    std::shared_ptr<const State::Alone> alone = state.repeat(launch);
    const std::optional<timing::Chip> copy = tries_changes && !alone ? std::optional(state.chip) : std::nullopt;
    const timing::Chip* before = copy ? &*copy : tries_changes ? &state.chip : nullptr;
    if (!alone) {
        alone = state.time_alone(trace, progress_after(state.warmup()));
    }
    const timing::LaunchTiming& timing = alone->timing;
    const Work& work = alone->work;
    state.flag_overflow = timing.flag_overflow;

    results::LaunchFigures& figures = state.unadvised.emplace(alone->figures);
    if (state.options.repricing != nullptr) {
        state.options.repricing->launch_j.push_back(
            state.repriced_j({state.chip.hardware(), launch, work, timing, figures}));
    }
    state.streams.add(trace, figures.time_us / 1e6);
    if (timing.observation && state.options.advice && figures.explanation.at_limit.empty()) {
        figures.explanation.advice = state.adviser.advise({state.chip.hardware(), launch, work, timing, figures},
                                                          before, progress_after(state.warmup() + 1.0));
    }
    return take_unadvised().value();
}

uint64_t Simulation::held_bytes() const { return state_->streams.held_bytes(); }

std::optional<results::LaunchFigures> Simulation::take_unadvised() { return std::exchange(state_->unadvised, {}); }

std::optional<isa::InstructionId> Simulation::take_flag_overflow() { return std::exchange(state_->flag_overflow, {}); }

double Simulation::elapsed_seconds(const isa::HostEvent& read) const {
    return state_->streams.timeline().elapsed_seconds(read);
}

void Simulation::finish(results::Run& run, std::span<const SourceLocation> host_sites,
                        std::span<const std::string> step_names) {
    timing::HostTimeline& timeline = state_->streams.timeline();
    timeline.finish();
    state_->place_on_timeline(run);
    const HostAccount host(timeline);
    run.total_us = timeline.end() * 1e6;
    run.host = host.figures();
    add_chip_costs(state_->chip.hardware(), run);
    if (state_->options.schedules) {
        run.host.spans = host.spans(run.launches, host_sites);
    }
    if (run.launches.empty()) {
        return;
    }
    for (size_t index = 0; index < std::min(step_names.size(), run.launches.size()); ++index) {
        run.launches[index].step = step_names[index];
    }
    add_sequence_figures(run);
    const bool host_dominates = run.host.transfers_us + run.host.allocation_us > run.host.kernels_us;
    run.bound = host_dominates ? "host link"
                               : std::ranges::max_element(run.launches, {}, &results::LaunchFigures::time_us)->bound;
    const auto largest = std::ranges::max_element(run.host.parts, {}, &results::CauseTime::time_us);
    if (largest != run.host.parts.end()) {
        run.bound_reason =
            fmt::format("The largest share, {}, goes to {}.", format_percent(largest->share), largest->cause);
    }
    if (state_->options.advice) {
        // The host of a launch file's steps is not the user's to change.
        run.advice = step_names.empty() ? host_advice(state_->chip.hardware(), timeline, host_sites)
                                        : std::vector<results::Advice>();
        std::ranges::move(fusion_advice(state_->chip.hardware(), run, timeline), std::back_inserter(run.advice));
    }
}

} // namespace davsim::analysis
