#include "tools/validate/predict.h"

#include <algorithm>
#include <list>
#include <set>
#include <thread>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "common/base/file_ledger.h"
#include "common/base/files.h"
#include "common/base/paths.h"
#include "common/base/process.h"
#include "common/base/processors.h"
#include "common/base/temporary_directory.h"
#include "common/base/text.h"
#include "common/config/load.h"

namespace davsim::validate {
namespace {

Command command_for(const Case& one, const std::vector<std::string>& overrides, const std::string& report) {
    // Some of the measured kernels race, so the checker stays off.
    std::vector<std::string> arguments{install_prefix() / "bin" / "davsim", "run", one.twin, "--no-check",
                                       "--no-advice"};
    // Threads always compute their values.
    if (!one.is_simt) {
        arguments.emplace_back("--timing-only");
    }
    const auto add = [&](const char* option, const std::string& value) {
        arguments.insert(arguments.end(), {option, value});
    };
    add("--hw", one.chip);
    add("--warmup", one.warm ? "1" : "0");
    add("--json", report);
    for (const std::string& define : one.defines) {
        add("-D", define);
    }
    for (const std::string& assignment : overrides) {
        add("--set", assignment);
    }
    arguments.emplace_back("--");
    arguments.insert(arguments.end(), one.arguments.begin(), one.arguments.end());
    return {.arguments = std::move(arguments)};
}

Figures figures_in(const nlohmann::json& launch) {
    Figures figures{.time_us = launch.at("time_us").get<double>()};
    for (const auto& [core, times] : launch.at("cores").items()) {
        if (times.is_null()) {
            continue;
        }
        figures.pipes.push_back({core, whole_core, times.at("mean_us").get<double>()});
        for (const auto& [pipe, use] : launch.at("pipes").at(core).items()) {
            figures.pipes.push_back({core, pipe, use.at("busy_us").get<double>()});
        }
    }
    if (const nlohmann::json& rate = launch.at("l2").at("read_hit_rate"); !rate.is_null()) {
        figures.l2_read_hit_rate = rate.get<double>();
    }
    return figures;
}

class Worker {
public:
    Worker(Prediction& prediction, const std::vector<std::string>& overrides)
        : prediction_(prediction), process_(command_for(prediction.of, overrides, report())) {}

    const std::string& id() const { return prediction_.of.id; }

    /// Fills in the prediction if the run has ended.
    bool collect() {
        if (!process_.ends_within({})) {
            return false;
        }
        const Outcome outcome = process_.wait();
        prediction_.cpu_seconds = outcome.cpu_seconds;
        prediction_.peak_bytes = outcome.peak_bytes;
        if (outcome.status == 0) {
            prediction_.figures = figures_in(nlohmann::json::parse(read_file(report())).at("launches").at(0));
        } else {
            prediction_.failure = fmt::format("its run ended with status {}\n{}", outcome.status, trim(outcome.errors));
        }
        return true;
    }

private:
    std::string report() const { return directory_.path() / "report.json"; }

    Prediction& prediction_;
    TemporaryDirectory directory_;
    Process process_;
};

} // namespace

std::vector<Prediction> predict(const std::vector<Case>& cases, const PredictOptions& options) {
    std::vector<Prediction> predictions;
    predictions.reserve(cases.size());
    std::vector<Prediction*> waiting;
    std::set<std::string> chips;
    for (const Case& one : cases) {
        note_input(one.twin);
        if (chips.insert(one.chip).second) {
            config::load_hardware(one.chip, options.overrides);
        }
        waiting.push_back(&predictions.emplace_back(Prediction{.of = one}));
    }
    // The longest start first, from the back, so that no processor idles at the end.
    std::ranges::sort(waiting, {}, [](const Prediction* one) { return one->of.run_seconds; });

    const unsigned jobs = options.jobs != 0 ? options.jobs : usable_processors();
    std::list<Worker> workers;
    while (!waiting.empty() || !workers.empty()) {
        for (; !waiting.empty() && workers.size() < jobs; waiting.pop_back()) {
            workers.emplace_back(*waiting.back(), options.overrides);
        }
        if (options.progress) {
            options.progress(fmt::format("{} of {} cases done; running {}",
                                         cases.size() - waiting.size() - workers.size(), cases.size(),
                                         workers.back().id()));
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
        workers.remove_if([](Worker& worker) { return worker.collect(); });
    }
    return predictions;
}

} // namespace davsim::validate
