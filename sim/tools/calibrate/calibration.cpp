#include "tools/calibrate/calibration.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "common/base/temporary_directory.h"
#include "tools/calibrate/fit.h"
#include "tools/validate/workers.h"

namespace davsim::calibrate {
namespace {

using validate::Case;

bool is_measured(const Case& one) { return one.measured.time_us || !one.measured.pipes.empty(); }

std::string commonest_chip(const std::vector<Case>& cases) {
    return std::ranges::max(cases, {},
                            [&](const Case& one) {
                                return std::ranges::count_if(cases, [&](const Case& other) {
                                    return other.chip == one.chip && is_measured(other);
                                });
                            })
        .chip;
}

/// An override that every case on the base has is taken to be true of the chip itself.
config::Hardware starting_chip(const std::string& base, const std::vector<Case>& cases,
                               const validate::PredictOptions& options) {
    std::optional<Case> common;
    for (const Case& one : cases) {
        if (one.chip == base && is_measured(one)) {
            common = common.value_or(one);
            std::erase_if(common->overrides,
                          [&](const std::string& text) { return std::ranges::count(one.overrides, text) == 0; });
        }
    }
    return config::load_hardware(base, validate::overrides_of(common.value_or(Case{}), options));
}

std::vector<config::Setting> changes_to(const std::string& base, const config::Hardware& start) {
    const std::vector<config::Setting> before = config::settings_of(config::load_hardware(base));
    std::vector<config::Setting> changes = config::settings_of(start);
    std::erase_if(changes, [&](const config::Setting& setting) {
        return setting.key == "calibrated" || setting.key.starts_with(config::time_range_section) ||
               std::ranges::find(before, setting.key, &config::Setting::key)->value == setting.value;
    });
    return changes;
}

/// Runs each program once. Gives the cases whose trace there now is.
std::vector<Specimen> specimens_of(const std::vector<Case>& cases, const std::vector<FitKey>& keys,
                                   const validate::PredictOptions& options,
                                   std::vector<validate::Prediction>& failures) {
    std::vector<Case> programs;
    for (const Case& one : cases) {
        if (!one.is_trace()) {
            // Only the trace is wanted, so the run needs no warm-up.
            programs.emplace_back(one).l2 = validate::L2Start::Inherited;
        }
    }
    const std::vector<validate::Prediction> runs = validate::predict(programs, options);
    std::vector<Specimen> specimens;
    auto next_run = runs.begin();
    for (const Case& one : cases) {
        const validate::Prediction* run = one.is_trace() ? nullptr : &*next_run++;
        if (run != nullptr && !run->failure.empty()) {
            failures.push_back(*run);
        } else {
            specimens.emplace_back(one, run != nullptr ? run->trace : one.inputs.front(),
                                   config::load_hardware(one.chip, validate::overrides_of(one, options)), keys);
        }
    }
    return specimens;
}

std::vector<Subject> timed_at_start(const std::vector<Specimen>& specimens, const validate::PredictOptions& options,
                                    std::vector<validate::Prediction>& failures) {
    const std::vector<validate::TaskResult> results = validate::run_forked(
        specimens.size(), options.jobs,
        [&](size_t index) {
            const validate::Retimer retimer = specimens[index].retimer();
            retimer.check(specimens[index].hardware());
            return nlohmann::json(retimer.time(specimens[index].hardware())).dump();
        },
        [&](size_t done) { options.progress(fmt::format("timing: {} of {} cases", done, specimens.size())); });
    std::vector<Subject> subjects;
    for (size_t index = 0; index < specimens.size(); ++index) {
        if (results[index].failed) {
            failures.push_back({.of = specimens[index].of(), .failure = results[index].text});
        } else {
            subjects.push_back({specimens[index], nlohmann::json::parse(results[index].text).get<validate::Timed>()});
        }
    }
    if (std::ranges::all_of(subjects, [](const Subject& subject) { return subject.specimen.of().blind; })) {
        throw InputError(failures.empty()
                             ? "no case is left to fit to: one needs a measured time, a chip of the base's "
                               "architecture, and a role that is not blind"
                             : fmt::format("no case could be timed; {}: {}", failures[0].of.id, failures[0].failure));
    }
    return subjects;
}

std::vector<KeyOutcome> key_outcomes(const std::vector<FitKey>& keys, const Fit& fit) {
    std::vector<KeyOutcome> outcomes;
    for (size_t key = 0; key < keys.size(); ++key) {
        const auto [is_determined, confounded_with] = fit.determined()[key];
        const size_t cases =
            std::ranges::count_if(fit.subjects(), [&](const Subject& subject) { return subject.depends_on(key); });
        outcomes.push_back({keys[key], fit.point()[key], cases,
                            is_determined          ? ""
                            : keys[key].start == 0 ? "0 cannot be scaled: give it a start with --set"
                            : confounded_with      ? "confounded with " + keys[*confounded_with].name
                                                   : "no measurable effect"});
    }
    return outcomes;
}

void add_errors(FamilyOutcome& family, const CaseOutcome& one) {
    const auto count = static_cast<double>(++family.cases);
    const auto add = [&](ErrorSummary& summary, double predicted_us) {
        const double size = std::abs(predicted_us / *one.fitted.of.measured.time_us - 1);
        summary = {summary.mean + (size - summary.mean) / count, std::max(summary.worst, size)};
    };
    add(family.start, one.start_us);
    add(family.fitted, *one.fitted.figures.time_us);
    add(family.left_out, one.left_out_us);
}

void summarise(Calibration& result) {
    std::vector<UnseenError> unseen;
    for (const CaseOutcome& one : result.cases) {
        const Case& known = one.fitted.of;
        if (!known.measured.time_us) {
            continue;
        }
        const auto family = std::ranges::find(result.families, known.family, &FamilyOutcome::family);
        add_errors(
            family != result.families.end() ? *family : result.families.emplace_back(FamilyOutcome{known.family}), one);
        add_errors(result.all, one);
        unseen.push_back({one.kind, *known.measured.time_us / one.left_out_us});
    }
    result.ranges = ranges_of(unseen);
}

} // namespace

Calibration calibrate(const std::vector<Case>& cases, const CalibrateOptions& options) {
    Calibration result{.base = options.base.empty() ? commonest_chip(cases) : options.base};
    const config::Hardware start = starting_chip(result.base, cases, options.run);
    result.base_changes = changes_to(result.base, start);
    const std::vector<FitKey> keys = fit_keys(result.base, start, options.keys);
    std::vector<Case> chosen;
    for (const Case& one : cases) {
        if (is_measured(one) &&
            config::load_hardware(one.chip, validate::overrides_of(one, options.run)).architecture ==
                start.architecture) {
            chosen.push_back(one);
        } else {
            result.skipped.push_back(one.id);
        }
    }

    const TemporaryDirectory traces;
    validate::PredictOptions run = options.run;
    run.trace_dir = traces.path();
    const std::vector<Subject> at_start =
        timed_at_start(specimens_of(chosen, keys, run, result.failures), run, result.failures);
    Fit fit(keys, at_start, run);
    result.rounds = fit.improve(options.rounds);
    result.keys = key_outcomes(keys, fit);
    const std::vector<validate::Timed> left_out = fit.left_out();
    for (size_t index = 0; index < at_start.size(); ++index) {
        const Subject& subject = fit.subjects()[index];
        result.cases.push_back({{.of = subject.specimen.of(), .figures = subject.timed.figures},
                                subject.timed.kind,
                                *at_start[index].timed.figures.time_us,
                                *left_out[index].figures.time_us});
    }
    summarise(result);
    return result;
}

} // namespace davsim::calibrate
