#include "driver/collector.h"

#include <future>

#include <fmt/core.h>

#include "base/error.h"
#include "check/races.h"
#include "config/load.h"

namespace davsim::driver {

Collector::Collector(const config::Hardware& hardware, const RunOptions& options, std::function<void()> keep_time_limit)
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
    for (config::Setting& setting : config::settings_of(hardware)) {
        run_.hardware.push_back({std::move(setting.key), std::move(setting.text), std::move(setting.value)});
    }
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
        add({.kind = Fault::Deadlock, .message = hang.what()});
    }
    for (results::Finding& finding : races.get()) {
        add(std::move(finding));
    }
    options_.announce("");
}

void Collector::note_out_of_time() {
    add({.kind = Fault::Timeout,
         .message = fmt::format("the time limit of {:g} s ran out while davsim was timing and checking {}",
                                options_.timeout_seconds, kernel_),
         .fix = "raise --timeout, or run a smaller problem"});
}

results::Run Collector::finish(std::optional<int> program_status, std::span<const SourceLocation> host_sites) {
    run_.program_status = program_status;
    simulation_.finish(run_, host_sites);
    return std::move(run_);
}

} // namespace davsim::driver
