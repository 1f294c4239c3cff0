// What `davsim lesson --json` writes. The lesson's web page is drawn from the same results.
#include <algorithm>

#include "tools/lesson/output.h"
#include "tools/lesson/tables.h"
#include "tools/report/json_value.h"

namespace davsim::lesson {
namespace {

using report::Json;
using report::or_null;

constexpr int lesson_json_format = 1;

std::string file_text(const Json& json) { return report::dumped(json, 2) + "\n"; }

Json verdicts_json(const std::vector<Verdict>& verdicts) {
    Json list = Json::array();
    for (const auto& [says, formula, chip, holds, measured, explanation] : verdicts) {
        list.push_back(
            {{"says", says}, {"formula", formula}, {"chip", chip}, {"holds", holds}, {"measured", measured}});
        if (!explanation.empty()) {
            list.back()["explanation"] = explanation;
        }
    }
    return list;
}

Json lesson_json(const Lesson& lesson) {
    const std::filesystem::path& solution = lesson.exercise.solution;
    Json goals = Json::array();
    std::ranges::transform(lesson.exercise.goals, std::back_inserter(goals), &Claim::says);
    return {{"name", lesson.name},
            {"title", lesson.title},
            {"summary", lesson.summary},
            {"chips", lesson.chips},
            {"exercise",
             {{"starter", lesson.exercise.starter.lexically_relative(lesson.folder).string()},
              {"solution", solution.empty() ? Json() : Json(solution.lexically_relative(lesson.folder).string())},
              {"goals", goals}}}};
}

Json figure_json(const Figure& figure) {
    constexpr std::array formats{"number", "count", "bytes", "percent", "time", "flops", "energy", "power", "word"};
    return {{"name", figure.name}, {"title", figure.title}, {"format", formats.at(static_cast<size_t>(figure.format))}};
}

Json advice_json(const std::optional<TopAdvice>& advice) {
    return advice ? Json{{"rule", advice->rule},
                         {"message", advice->message},
                         {"fix", advice->fix},
                         {"speedup", advice->speedup}}
                  : Json();
}

Json version_json(const Results& results, const Version& version) {
    const Run& run = *find_run(results.runs, {version.name});
    return {{"name", version.name},
            {"change", version.change},
            {"file", version.file.lexically_relative(results.lesson.folder).string()},
            {"arguments", version.arguments},
            {"right", run.fault.empty()},
            {"speedup", or_null(speedup_of(results, run))},
            {"figures", run.reading.values},
            {"top_advice", advice_json(run.reading.advice)},
            {"report", Json::parse(run.report)}};
}

Json sweep_json(const Results& results, const Sweep& sweep) {
    Json plots = Json::array();
    for (const std::string& name : sweep.figures) {
        const Figure& figure = results.lesson.figure(name);
        Json series = Json::array();
        for (const std::string& version : sweep.versions) {
            Json values = Json::array();
            for (const std::string& value : sweep.values) {
                const Run& run = *find_run(results.runs, {version, sweep.name, value});
                values.push_back(run.fault.empty() ? or_null(run.reading.value(name)) : Json());
            }
            series.push_back({{"version", version}, {"values", values}});
        }
        plots.push_back(
            {{"figure", figure_json(figure)}, {"series", series}, {"table", sweep_table(results, sweep, figure)}});
    }
    return {{"name", sweep.name}, {"title", sweep.title}, {"values", sweep.values}, {"plots", plots}};
}

} // namespace

std::string list_json(const std::vector<Lesson>& lessons) {
    Json list = Json::array();
    std::ranges::transform(lessons, std::back_inserter(list), lesson_json);
    return file_text({{"format", lesson_json_format}, {"lessons", list}});
}

std::string results_json(const Results& results) {
    const Lesson& lesson = results.lesson;
    Json versions = Json::array();
    for (const Version& version : lesson.versions) {
        versions.push_back(version_json(results, version));
    }
    Json sweeps = Json::array();
    for (const Sweep& sweep : lesson.sweeps) {
        sweeps.push_back(sweep_json(results, sweep));
    }
    return file_text({{"format", lesson_json_format},
                      {"lesson", lesson_json(lesson)},
                      {"chip", results.chip},
                      {"headline", figure_json(lesson.figure(lesson.headline))},
                      {"table", versions_table(results)},
                      {"claims", verdicts_json(results.verdicts)},
                      {"sweeps", sweeps},
                      {"versions", versions}});
}

std::string grading_json(const Grading& grading) {
    return file_text({{"format", lesson_json_format},
                      {"chip", grading.chip},
                      {"passed", grading.passed()},
                      {"right", grading.fault.empty()},
                      {"fault", report::text_or_null(grading.fault)},
                      {"goals", verdicts_json(grading.goals)},
                      {"notes", grading.notes}});
}

} // namespace davsim::lesson
