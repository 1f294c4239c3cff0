// Each launch is checked for races and timed as it arrives, and then let go, so a long program's memory stays small.
// What else the program does goes to the host's timeline, and all of it to the trace, if one is recorded.
#include "tools/driver/collector.h"

#include <algorithm>
#include <future>
#include <utility>

#include <fmt/core.h>
#include <malloc.h>
#include <unistd.h>

#include "common/base/error.h"
#include "common/base/fatal_signals.h"
#include "common/base/files.h"
#include "common/config/key.h"
#include "common/isa/counts.h"
#include "model/check/flag_counters.h"

namespace davsim::driver {
namespace {

constexpr uint64_t host_events_between_looks = 4096;

/// Starting a thread costs more than checking a small launch.
bool is_worth_a_thread(const isa::Launch& launch) {
    constexpr size_t least_instructions = 500;
    return isa::instruction_count(launch) >= least_instructions || !launch.simt.blocks.empty();
}

isa::RunSettings run_settings_of(const config::Hardware& hardware, const RunOptions& options, bool names_soc,
                                 const std::string& compiler) {
    isa::RunSettings settings{
        .chip = std::ranges::count(config::chip_names(), hardware.name) != 0 ? hardware.name : config::default_chip,
        .auto_sync = options.auto_sync,
        .timing_only = options.timing_only,
        .cold = options.cold,
        .warmup = options.warmup,
        .names_soc = names_soc,
        .compiler = compiler};
    const std::vector<config::Setting> usual = config::settings_of(config::load_hardware(settings.chip));
    const std::vector<config::Setting> used = config::settings_of(hardware);
    // Ranges that the other changes took away come back if a re-timing undoes those.
    const bool has_ranges = std::ranges::any_of(hardware.time_ranges, [](auto range) { return range.high != 0; });
    for (size_t i = 0; i < used.size(); ++i) {
        if (used[i].value != usual[i].value && used[i].key != "calibrated" &&
            (has_ranges || !used[i].key.starts_with(config::time_range_section))) {
            settings.overrides.push_back(used[i].key + "=" + used[i].text);
        }
    }
    return settings;
}

} // namespace

Collector::Collector(const config::Hardware& hardware, const RunOptions& options, std::function<void()> keep_time_limit,
                     bool names_soc, const std::string& compiler)
    : options_(options), keep_time_limit_(std::move(keep_time_limit)),
      simulation_(hardware, {.cold = options.cold,
                             .warmup = options.warmup,
                             .advice = options.advice,
                             .critical_path = options.critical_path,
                             .schedules = options.schedules,
                             .counters = options.counters,
                             .memory_limit = options.memory_limit,
                             .repricing = options.repricing,
                             .progress =
                                 [this](double done) {
                                     keep_time_limit_();
                                     shows_progress_ = true;
                                     options_.announce(fmt::format("timing {}: {:.0f} %", kernel_, 100 * done));
                                 }}),
      resident_bytes_at_start_(resident_bytes()) {
    data_cache_ = {hardware.scalar.cache_bytes, hardware.scalar.cache_line_bytes};
    run_.chip = hardware.name;
    run_.compiler = compiler;
    run_.advice_sought = options.advice;
    for (config::Setting& setting : config::settings_of(hardware)) {
        run_.hardware.push_back({std::move(setting.key), std::move(setting.text), std::move(setting.value)});
    }
    if (!options.record_file.empty()) {
        trace_.emplace(run_settings_of(hardware, options, names_soc, compiler));
    }
}

void Collector::add(const isa::HostEvent& event) {
    if (trace_) {
        trace_->write(event);
    }
    simulation_.host_event(event);
    end_progress();
    has_grown_ = ++host_events_ % host_events_between_looks == 0;
}

void Collector::add(results::Finding finding) {
    if (trace_) {
        isa::Remark remark{finding.kind, finding.severity, finding.message, finding.fix, {}, finding.count};
        for (const results::FindingLocation& location : finding.locations) {
            remark.lines.push_back({location.source, location.note});
        }
        trace_->write(remark);
    }
    results::merge(run_.findings, std::move(finding));
}

void Collector::add_suspect(results::Finding finding) { results::merge(suspects_, std::move(finding)); }

void Collector::name_suspects() {
    const auto is_mismatch = [](const results::Finding& finding) { return finding.kind == Fault::Mismatch; };
    const bool failed = run_.program_status.value_or(0) != 0 || std::ranges::any_of(run_.findings, is_mismatch);
    if (!failed || options_.timing_only) {
        return;
    }
    const bool has_likelier_cause = std::ranges::any_of(run_.findings, [&](const results::Finding& finding) {
        return finding.severity == Severity::Error && !is_mismatch(finding);
    });
    for (results::Finding& suspect : std::exchange(suspects_, {})) {
        suspect.severity = has_likelier_cause ? Severity::Warning : Severity::Error;
        suspect.count = 1;
        add(std::move(suspect));
    }
}

void Collector::add(isa::Launch trace) {
    const std::shared_ptr<KnownLaunch> known = known_launches_.recognise(std::move(trace));
    const isa::Launch& launch = known->trace;
    const std::shared_ptr<const isa::Launch> shared(known, &launch);
    kernel_ = launch.kernel;
    has_grown_ = true;
    // Checking and timing only read the trace, so they run side by side. If one is stopped, the other still counts.
    const bool checks = options_.check && !known->races;
    auto checked = std::async(checks && is_worth_a_thread(launch) ? std::launch::async : std::launch::deferred, [&] {
        if (checks) {
            guarded(
                [&] { known->races = check::find_races(launch, options_.auto_sync, keep_time_limit_, data_cache_); });
        }
    });
    // A future holds an exception back until both have ended and their findings are kept.
    auto timed = std::async(std::launch::deferred, [&] { guarded([&] { time(shared); }); });
    timed.wait();
    checked.wait();
    std::vector<results::Finding> races = known->races.value_or(std::vector<results::Finding>());
    if (std::optional<results::LaunchFigures> figures = simulation_.take_unadvised()) {
        run_.launches.push_back(std::move(*figures));
        run_.advice_sought = false;
    }
    if (const std::optional<isa::InstructionId> wait = simulation_.take_flag_overflow()) {
        results::Finding overflow = check::flag_overflow(launch, *wait, Severity::Error);
        // The check has warned that it could happen.
        std::erase_if(races, [&](const results::Finding& warned) { return warned.kind == overflow.kind; });
        races.push_back(std::move(overflow));
    }
    for (results::Finding& finding : races) {
        results::merge(run_.findings, std::move(finding));
    }
    if (trace_) {
        trace_->write(launch);
    }
    timed.get();
    checked.get();
    end_progress();
}

void Collector::end_progress() {
    if (std::exchange(shows_progress_, false)) {
        options_.announce("");
    }
}

void Collector::time(const std::shared_ptr<const isa::Launch>& launch) {
    try {
        run_.launches.push_back(simulation_.launch(launch));
    } catch (const InputError& hang) {
        results::merge(run_.findings, {.kind = Fault::Deadlock, .message = hang.what()});
    }
}

uint64_t Collector::resident_bytes() {
    uint64_t mapped_pages = 0;
    uint64_t resident_pages = 0;
    memory_status_.seekg(0) >> mapped_pages >> resident_pages;
    return resident_pages * getpagesize();
}

bool Collector::has_room() {
    const MemoryLimit limit = options_.memory_limit;
    const auto fits = [&] {
        return resident_bytes() <= resident_bytes_at_start_ + limit.results_bytes() + simulation_.held_bytes();
    };
    if (!std::exchange(has_grown_, false) || fits()) {
        return true;
    }
    ::malloc_trim(0); // What the last trace took may be free, and not yet given back
    if (fits()) {
        return true;
    }
    add({.kind = Fault::Timeout,
         .message =
             fmt::format("the results of {} launches and {} other calls fill their share of the memory limit of "
                         "{}, and the program is still running",
                         format_count(run_.launches.size()), format_count(host_events_), format_bytes(limit.bytes)),
         .fix = "check that the host's loop ends; if it does, raise --memory-limit"});
    return false;
}

results::Run Collector::guard(const std::function<results::Run()>& collect) {
    results::Run run;
    try {
        guarded([&] { run = collect(); });
    } catch (const InputError&) {
        throw;
    } catch (const std::exception& fault) {
        add({.kind = Fault::Crash,
             .message = fmt::format("davsim itself failed, so this report ends early: {}", fault.what()),
             .fix = "this is a fault in davsim: please report it, with the program or a trace from --record"});
        try {
            guarded([&] { run = finish({.cut_short = true}); });
        } catch (const std::exception&) {
            run = std::move(run_);
        }
        throw OwnFault(fault.what(), std::move(run));
    }
    return run;
}

void Collector::note_out_of_time() {
    add({.kind = Fault::Timeout,
         .message = fmt::format("the time limit of {:g} s ran out while davsim was timing and checking {}",
                                options_.timeout_seconds, kernel_),
         .fix = "raise --timeout, or run a smaller problem"});
}

results::Run Collector::finish(const isa::Ending& ending) {
    if (ending.exited) {
        run_.program_status = ending.status;
    }
    name_suspects();
    run_.values_skipped = options_.timing_only && !run_.launches.empty();
    try {
        simulation_.finish(run_, ending.host_sites, ending.step_names);
    } catch (const OutOfTime&) {
        note_out_of_time();
        simulation_.finish(run_, ending.host_sites, ending.step_names);
    }
    end_progress();
    if (trace_) {
        write_file(options_.record_file, trace_->finish(ending));
    }
    return std::move(run_);
}

} // namespace davsim::driver
