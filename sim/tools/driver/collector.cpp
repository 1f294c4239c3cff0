#include "tools/driver/collector.h"

#include <algorithm>
#include <future>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/config/load.h"
#include "model/check/races.h"

namespace davsim::driver {
namespace {

isa::RunSettings run_settings_of(const config::Hardware& hardware, const RunOptions& options, bool names_soc) {
    isa::RunSettings settings{
        .chip = std::ranges::count(config::chip_names(), hardware.name) != 0 ? hardware.name : config::default_chip,
        .auto_sync = options.auto_sync,
        .timing_only = options.timing_only,
        .cold = options.cold,
        .warmup = options.warmup,
        .names_soc = names_soc};
    const std::vector<config::Setting> usual = config::settings_of(config::load_hardware(settings.chip));
    const std::vector<config::Setting> used = config::settings_of(hardware);
    for (size_t i = 0; i < used.size(); ++i) {
        if (used[i].value != usual[i].value && used[i].key != "calibrated") {
            settings.overrides.push_back(used[i].key + "=" + used[i].text);
        }
    }
    return settings;
}

} // namespace

Collector::Collector(const config::Hardware& hardware, const RunOptions& options, std::function<void()> keep_time_limit,
                     bool names_soc)
    : options_(options), keep_time_limit_(std::move(keep_time_limit)),
      simulation_(hardware, {.cold = options.cold,
                             .warmup = options.warmup,
                             .advice = options.advice,
                             .schedules = options.schedules,
                             .counters = options.counters,
                             .progress = [this](double done) {
                                 keep_time_limit_();
                                 options_.announce(fmt::format("timing {}: {:.0f} %", kernel_, 100 * done));
                             }}) {
    run_.chip = hardware.name;
    run_.advice_sought = options.advice;
    for (config::Setting& setting : config::settings_of(hardware)) {
        run_.hardware.push_back({std::move(setting.key), std::move(setting.text), std::move(setting.value)});
    }
    if (!options.record_file.empty()) {
        trace_.emplace(run_settings_of(hardware, options, names_soc));
    }
}

void Collector::add(const isa::HostEvent& event) {
    if (trace_) {
        trace_->write(event);
    }
    simulation_.host_event(event);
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

void Collector::add(const isa::Launch& launch) {
    kernel_ = launch.kernel;
    // Checking and timing only read the trace, so they run side by side.
    auto races = std::async(options_.check ? std::launch::async : std::launch::deferred, [&] {
        return options_.check ? check::find_races(launch, options_.auto_sync, keep_time_limit_)
                              : std::vector<results::Finding>{};
    });
    try {
        run_.launches.push_back(simulation_.launch(launch));
    } catch (const InputError& hang) {
        results::merge(run_.findings, {.kind = Fault::Deadlock, .message = hang.what()});
    }
    for (results::Finding& finding : races.get()) {
        results::merge(run_.findings, std::move(finding));
    }
    if (trace_) {
        trace_->write(launch);
    }
    options_.announce("");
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
    run_.values_skipped = options_.timing_only && !run_.launches.empty();
    simulation_.finish(run_, ending.host_sites);
    if (trace_) {
        write_file(options_.record_file, trace_->finish(ending));
    }
    return std::move(run_);
}

} // namespace davsim::driver
