#include "tools/validate/predict.h"

#include <algorithm>
#include <list>
#include <thread>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "common/base/files.h"
#include "common/base/paths.h"
#include "common/base/process.h"
#include "common/base/processors.h"
#include "common/base/temporary_directory.h"
#include "common/base/text.h"
#include "common/config/load.h"
#include "tools/validate/retime.h"
#include "tools/validate/workers.h"

namespace davsim::validate {
namespace {

/// A program with its options, and the cases that are launches of it.
struct SharedRun {
    std::vector<std::string> options;
    std::vector<Prediction*> cases;
    std::filesystem::path trace;

    const Case& first() const { return cases.front()->of; }
};

std::vector<std::string> run_options_of(const Case& one, const PredictOptions& options) {
    std::vector<std::string> words(one.inputs.begin(), one.inputs.end());
    // Some of the measured kernels race, so the checker stays off.
    words.insert(words.end(), {"--no-check", "--no-advice", "--warmup", std::to_string(one.warmup())});
    std::error_code error;
    words.insert(words.end(), {"--hw", std::filesystem::is_regular_file(one.chip, error)
                                           ? std::filesystem::absolute(one.chip).string()
                                           : one.chip});
    // Threads always compute their values.
    if (!one.is_simt) {
        words.emplace_back("--timing-only");
    }
    if (one.runs_cold()) {
        words.emplace_back("--cold");
    }
    const auto add = [&](const char* option, const auto& values) {
        for (const auto& value : values) {
            words.insert(words.end(), {option, std::string(value)});
        }
    };
    add("-D", one.defines);
    add("-I", one.include_dirs);
    add("--param", one.parameters);
    add("--set", overrides_of(one, options));
    words.emplace_back("--");
    words.insert(words.end(), one.arguments.begin(), one.arguments.end());
    return words;
}

Figures figures_in(const nlohmann::json& launch) {
    Figures figures{.time_us = launch.at("time_us").get<double>()};
    for (const auto& [core, times] : launch.at("cores").items()) {
        if (times.is_null()) {
            continue;
        }
        const auto used = times.at("used").get<unsigned>();
        figures.pipes.push_back({core, whole_core, times.at("mean_us").get<double>(), false, used});
        for (const auto& [pipe, use] : launch.at("pipes").at(core).items()) {
            figures.pipes.push_back({core, pipe, use.at("busy_us").get<double>(), false, used});
        }
    }
    if (const nlohmann::json& rate = launch.at("l2").at("read_hit_rate"); !rate.is_null()) {
        figures.l2_read_hit_rate = rate.get<double>();
    }
    return figures;
}

class Worker {
public:
    explicit Worker(SharedRun run) : run_(std::move(run)), process_(command()) {}

    const std::string& id() const { return run_.first().id; }

    /// Fills in the predictions if the run has ended. A launch that completed counts, even if its program then fails.
    bool collect() {
        if (!process_.ends_within({})) {
            return false;
        }
        const Outcome outcome = process_.wait();
        const nlohmann::json launches = outcome.status <= 1 && std::filesystem::exists(report())
                                            ? nlohmann::json::parse(read_file(report())).at("launches")
                                            : nlohmann::json::array();
        for (Prediction* one : run_.cases) {
            one->cpu_seconds = outcome.cpu_seconds;
            one->peak_bytes = outcome.peak_bytes;
            one->trace = run_.trace;
            if (one->of.launch <= launches.size()) {
                one->figures = figures_in(launches.at(one->of.launch - 1));
            } else {
                one->failure = fmt::format("its run ended with status {}, before launch {} was complete\n{}",
                                           outcome.status, one->of.launch, trim(outcome.errors));
            }
        }
        return true;
    }

private:
    std::string report() const { return directory_.path() / "report.json"; }

    Command command() const {
        std::vector<std::string> words{install_prefix() / "bin" / "davsim", "run", "--json", report()};
        if (!run_.trace.empty()) {
            words.insert(words.end(), {"--record", run_.trace});
        }
        words.insert(words.end(), run_.options.begin(), run_.options.end());
        return {.arguments = std::move(words), .directory = run_.first().directory};
    }

    SharedRun run_;
    TemporaryDirectory directory_;
    Process process_;
};

void run_programs(const std::vector<Prediction*>& predictions, const PredictOptions& options) {
    std::vector<SharedRun> waiting;
    for (Prediction* one : predictions) {
        std::vector<std::string> words = run_options_of(one->of, options);
        auto run = std::ranges::find_if(waiting, [&](const SharedRun& known) {
            return known.options == words && known.first().directory == one->of.directory;
        });
        if (run == waiting.end()) {
            const std::string name = fmt::format("{}.dvt", waiting.size());
            run =
                waiting.insert(run, {std::move(words), {}, options.trace_dir.empty() ? "" : options.trace_dir / name});
        }
        run->cases.push_back(one);
    }
    // The longest start first, from the back, so that no processor idles at the end.
    std::ranges::sort(waiting, {}, [](const SharedRun& run) { return run.first().run_seconds; });

    const size_t count = waiting.size();
    const unsigned jobs = options.jobs != 0 ? options.jobs : usable_processors();
    std::list<Worker> workers;
    while (!waiting.empty() || !workers.empty()) {
        for (; !waiting.empty() && workers.size() < jobs; waiting.pop_back()) {
            workers.emplace_back(std::move(waiting.back()));
        }
        options.progress(fmt::format("{} of {} programs done; running {}", count - waiting.size() - workers.size(),
                                     count, workers.back().id()));
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
        workers.remove_if([](Worker& worker) { return worker.collect(); });
    }
}

void time_traces(const std::vector<Prediction*>& predictions, const PredictOptions& options) {
    const std::vector<TaskResult> results = run_forked(
        predictions.size(), options.jobs,
        [&](size_t index) {
            const Case& one = predictions[index]->of;
            const config::Hardware hardware = config::load_hardware(one.chip, overrides_of(one, options));
            const Retimer retimer(one, one.inputs.front());
            retimer.check(hardware);
            return nlohmann::json(retimer.time(hardware)).dump();
        },
        [&](size_t done) { options.progress(fmt::format("{} of {} traces done", done, predictions.size())); });
    for (size_t index = 0; index < results.size(); ++index) {
        Prediction& one = *predictions[index];
        one.cpu_seconds = results[index].cpu_seconds;
        one.peak_bytes = results[index].peak_bytes;
        if (results[index].failed) {
            one.failure = results[index].text;
        } else {
            one.figures = nlohmann::json::parse(results[index].text).get<Timed>().figures;
        }
    }
}

} // namespace

std::vector<std::string> overrides_of(const Case& one, const PredictOptions& options) {
    std::vector<std::string> overrides = one.overrides;
    overrides.insert(overrides.end(), options.overrides.begin(), options.overrides.end());
    return overrides;
}

std::vector<Prediction> predict(const std::vector<Case>& cases, const PredictOptions& options) {
    std::vector<Prediction> predictions;
    predictions.reserve(cases.size());
    std::vector<Prediction*> programs;
    std::vector<Prediction*> traces;
    for (const Case& one : cases) {
        config::load_hardware(one.chip, overrides_of(one, options));
        (one.is_trace() ? traces : programs).push_back(&predictions.emplace_back(Prediction{.of = one}));
    }
    run_programs(programs, options);
    time_traces(traces, options);
    return predictions;
}

} // namespace davsim::validate
