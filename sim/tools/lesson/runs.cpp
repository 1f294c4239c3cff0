#include "tools/lesson/runs.h"

#include <algorithm>
#include <set>
#include <stdexcept>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/file_ledger.h"
#include "common/base/files.h"
#include "common/base/paths.h"
#include "common/base/process.h"
#include "common/base/temporary_directory.h"
#include "common/base/text.h"
#include "common/config/load.h"

namespace davsim::lesson {
namespace {

constexpr int status_of_wrong_program = 1;
constexpr int status_of_refusal = 2;

Command command_for(const Run& run, const RunSettings& settings, const std::filesystem::path& report) {
    std::vector<std::string> words{
        install_prefix() / "bin/davsim", "run", run.file, "--hw", settings.chip, "--json", report};
    for (const std::string& assignment : settings.overrides) {
        words.insert(words.end(), {"--set", assignment});
    }
    if (!run.setting.empty()) {
        words.insert(words.end(), {"--set", run.setting});
    }
    if (!run.name.sweep.empty()) {
        words.emplace_back("--no-advice");
    } else if (settings.keeps_pages) {
        words.insert(words.end(), {"--html", report.string() + ".html"});
    }
    words.emplace_back("--");
    std::ranges::move(words_of(run.arguments), std::back_inserter(words));
    return {.arguments = std::move(words)};
}

/// `host::compare` gives its verdicts in lines that start with PASS or FAIL.
std::string lines_starting(const std::string& output, const std::string& word) {
    const std::string text = "\n" + output;
    std::string lines;
    for (size_t at = 0; (at = text.find("\n" + word, at)) != std::string::npos; ++at) {
        lines += text.substr(at + 1, text.find('\n', at + 1) - at);
    }
    return lines;
}

void collect(Run& run, const Lesson& lesson, const Outcome& outcome, const std::filesystem::path& report) {
    if (outcome.status > status_of_wrong_program) {
        const std::string cause = fmt::format("cannot run {}:\n{}", run.label(), trim(outcome.errors));
        if (outcome.status == status_of_refusal) {
            throw InputError(cause);
        }
        throw std::runtime_error(cause);
    }
    run.report = read_file(report);
    if (const std::string page = report.string() + ".html"; std::filesystem::exists(page)) {
        run.page = read_file(page);
    }
    run.reading = read_figures(lesson.figures, lesson.headline, run.report, outcome.output);
    run.fault = fault_of(run.reading, outcome.status == 0, outcome.output, outcome.errors);
    if (run.fault.empty() && run.reading.value("launches") == 0) {
        run.fault = "the program launched no kernel";
    }
}

/// The versions come first and in their order, which the tables rely on.
std::vector<Run> plan_runs(const Lesson& lesson) {
    std::vector<Run> runs;
    runs.reserve(lesson.versions.size());
    for (const Version& version : lesson.versions) {
        runs.push_back({.name = {version.name}, .file = version.file, .arguments = version.arguments});
    }
    for (const Sweep& sweep : lesson.sweeps) {
        for (const std::string& value : sweep.values) {
            for (const std::string& version : sweep.versions) {
                Run point = *find_run(runs, {version});
                point.name = {version, sweep.name, value};
                for (const auto& [name, number] : sweep.arguments) {
                    point.arguments[name] = number;
                }
                if (sweep.hardware_key.empty()) {
                    point.arguments[sweep.name] = value;
                } else {
                    point.setting = fmt::format("{}={}", sweep.hardware_key, value);
                }
                runs.push_back(std::move(point));
            }
        }
    }
    return runs;
}

/// Fills in each run's results.
void perform(std::vector<Run>& runs, const Lesson& lesson, const RunSettings& settings) {
    // The first run of each source compiles it, so the others wait for the second round and find it in the cache.
    std::vector<Run*> rounds[2];
    std::set<std::filesystem::path> sources;
    for (Run& run : runs) {
        note_input(run.file);
        rounds[sources.insert(run.file).second ? 0 : 1].push_back(&run);
    }
    const TemporaryDirectory reports;
    const auto report_of = [&](const Run* run) { return reports.path() / std::to_string(run - runs.data()); };
    size_t done = 0;
    for (const std::vector<Run*>& round : rounds) {
        std::vector<Command> commands;
        commands.reserve(round.size());
        for (const Run* run : round) {
            commands.push_back(command_for(*run, settings, report_of(run)));
        }
        const std::vector<Outcome> outcomes = run_processes(commands, [&] {
            if (settings.progress) {
                settings.progress(fmt::format("{}: {} of {} runs done", lesson.name, ++done, runs.size()));
            }
        });
        for (size_t i = 0; i < round.size(); ++i) {
            collect(*round[i], lesson, outcomes[i], report_of(round[i]));
        }
    }
}

} // namespace

std::string fault_of(const Reading& reading, bool succeeded, const std::string& output, const std::string& errors) {
    const std::string failures = lines_starting(output, "FAIL ");
    if (!succeeded || !failures.empty() || !reading.finding_kinds.empty()) {
        const std::string said(trim(failures + errors));
        return said.empty() ? "the program failed" : said;
    }
    return lines_starting(output, "PASS ").empty() ? "the program did not check its result" : "";
}

std::string Run::label() const {
    return name.sweep.empty() ? name.version : fmt::format("{} at {}={}", name.version, name.sweep, name.value);
}

const Run* find_run(const std::vector<Run>& runs, const RunName& name) {
    const auto found = std::ranges::find(runs, name, &Run::name);
    return found == runs.end() ? nullptr : &*found;
}

Verdict judge(const Claim& claim, const Lesson& lesson, const std::vector<Run>& runs) {
    return judge(claim, [&](const Term& term) -> std::optional<Measure> {
        const Run& run = *find_run(runs, term.run);
        const std::optional<double> value = run.reading.value(term.figure);
        if (!value || (!run.fault.empty() && !run.has_no_room())) {
            return std::nullopt;
        }
        return Measure{*value, lesson.figure(term.figure).format};
    });
}

std::vector<const Run*> Results::faulty_runs() const {
    std::vector<const Run*> faulty;
    for (const Run& run : runs) {
        if (!run.fault.empty() && (run.name.sweep.empty() || !run.has_no_room())) {
            faulty.push_back(&run);
        }
    }
    return faulty;
}

Results run_lesson(Lesson lesson, RunSettings settings, bool with_sweeps) {
    if (settings.chip.empty()) {
        settings.chip = lesson.chips[0];
        settings.overrides.insert(settings.overrides.begin(), lesson.overrides.begin(), lesson.overrides.end());
    }
    const std::string chip = config::load_hardware(settings.chip, settings.overrides).name;
    if (!with_sweeps) {
        lesson.sweeps.clear();
        const auto is_swept = [](const Term& term) { return !term.run.sweep.empty(); };
        std::erase_if(lesson.claims, [&](const Claim& claim) { return claim.has_term(is_swept); });
    }
    Results results{.lesson = lesson, .chip = chip, .runs = plan_runs(lesson)};
    if (!settings.overrides.empty()) {
        results.chip += " with " + join(settings.overrides, ", ");
    }
    perform(results.runs, lesson, settings);

    for (const Claim& claim : lesson.claims) {
        if (claim.chip == lesson.chips[0] || claim.chip == chip) {
            results.verdicts.push_back(judge(claim, lesson, results.runs));
        }
    }
    return results;
}

} // namespace davsim::lesson
