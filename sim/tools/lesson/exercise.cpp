#include "tools/lesson/exercise.h"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/paths.h"
#include "common/base/text.h"

namespace davsim::lesson {
namespace {

namespace fs = std::filesystem;

std::string check_script(const Lesson& lesson) {
    return fmt::format(R"sh(#!/bin/sh
# Grades exercise.asc, or the file of this folder that you name. The status is 0 if it passes.
davsim={}
[ -x "$davsim" ] || davsim=davsim
cd "$(dirname "$0")" && exec "$davsim" lesson {} --check "${{1:-exercise.asc}}"
)sh",
                       shell_word(install_prefix() / "bin/davsim"), shell_word(lesson.address()));
}

std::string written_arguments(const Arguments& arguments) {
    std::string text;
    for (const auto& [name, number] : arguments) {
        text += fmt::format(" {}={}", name, number);
    }
    return text;
}

std::string task_text(const Lesson& lesson) {
    constexpr std::string_view heading = "## Exercise";
    const std::string page = read_file(lesson.folder / "README.md");
    const size_t begin = page.find(heading);
    const size_t end = page.find("<!-- exercise -->", begin);
    if (end == std::string::npos) {
        throw InputError(fmt::format("{} has no section '{}' that ends in <!-- exercise -->",
                                     (lesson.folder / "README.md").string(), heading));
    }
    std::string goals = "- The right result, with no findings\n";
    for (const Claim& goal : lesson.exercise.goals) {
        goals += fmt::format("- {}\n", goal.says);
    }
    std::string options = "--hw " + lesson.chips[0];
    for (const std::string& assignment : lesson.overrides) {
        options += " --set " + assignment;
    }
    if (!lesson.exercise.arguments.empty()) {
        options += " --" + written_arguments(lesson.exercise.arguments);
    }
    return fmt::format(R"(# {}: the exercise

{}

The goals:

{}
Edit `exercise.asc`, and leave the headers as they are. `solution.asc` is one answer: open it last.

```
davsim run exercise.asc {}
./check
```
)",
                       lesson.title, trim(page.substr(begin + heading.size(), end - begin - heading.size())), goals,
                       options);
}

/// The copy is one folder, so a header from another is included by its name alone.
std::string flattened(const Lesson& lesson, const fs::path& source) {
    std::string text = read_file(source);
    for (const fs::path& header : lesson.exercise.files) {
        const std::string from = '"' + header.lexically_relative(lesson.folder).string() + '"';
        if (const size_t at = text.find(from); at != std::string::npos) {
            text.replace(at, from.size(), '"' + header.filename().string() + '"');
        }
    }
    return text;
}

/// An editor may change the layout and the line ends.
std::string without_layout(std::string text) {
    std::erase_if(text, [](unsigned char c) { return std::isgraph(c) == 0; });
    return text;
}

/// The headers hold the data and the reference, so an answer is right only beside the lesson's own.
std::string changed_header(const Lesson& lesson, const fs::path& answer) {
    for (const fs::path& original : lesson.exercise.files) {
        const fs::path copy = answer.parent_path() / original.filename();
        if (fs::exists(copy) &&
            without_layout(flattened(lesson, copy)) != without_layout(flattened(lesson, original))) {
            return fmt::format("{} belongs to the check, and was changed. The original is {}", copy.string(),
                               original.string());
        }
    }
    return "";
}

bool is_named_in_goals(const Exercise& exercise, const std::string& version) {
    const auto names_it = [&](const Link& link) {
        return std::ranges::any_of(link.terms, [&](const Term& term) { return term.run.version == version; });
    };
    return std::ranges::any_of(exercise.goals,
                               [&](const Claim& goal) { return std::ranges::any_of(goal.links, names_it); });
}

} // namespace

void copy_exercise(const Lesson& lesson, const fs::path& folder) {
    std::map<fs::path, std::string> files{{folder / "README.md", task_text(lesson)},
                                          {folder / "exercise.asc", flattened(lesson, lesson.exercise.starter)},
                                          {folder / "solution.asc", flattened(lesson, lesson.exercise.solution)},
                                          {folder / "check", check_script(lesson)}};
    for (const fs::path& file : lesson.exercise.files) {
        files[folder / file.filename()] = flattened(lesson, file);
    }
    std::error_code error;
    for (const auto& [path, contents] : files) {
        if (fs::exists(fs::symlink_status(path, error))) {
            throw InputError(fmt::format("{} is there already: copy the exercise to a new folder", path.string()));
        }
    }
    if (fs::create_directories(folder, error); error) {
        throw InputError(fmt::format("cannot make {}: {}", folder.string(), error.message()));
    }
    for (const auto& [path, contents] : files) {
        write_file(path, contents);
    }
    fs::permissions(folder / "check", fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                    fs::perm_options::add, error);
}

bool Grading::passed() const { return fault.empty() && std::ranges::all_of(goals, &Verdict::holds); }

Grading grade(const Lesson& lesson, const fs::path& answer, const std::function<void(std::string_view)>& progress) {
    const Exercise& exercise = lesson.exercise;
    read_file(answer); // A missing answer is the first thing to say
    Grading grading{.chip = lesson.chips[0], .fault = changed_header(lesson, answer)};
    if (!grading.fault.empty()) {
        return grading;
    }
    // The name must not pass for an option.
    const fs::path file = answer.string().starts_with('-') ? "." / answer : answer;
    std::vector<Run> runs{{.name = {"yours"}, .file = file, .arguments = exercise.arguments}};
    for (const Arguments& arguments : exercise.cases) {
        runs.push_back({.name = {"yours with" + written_arguments(arguments)}, .file = file, .arguments = arguments});
    }
    const size_t own_runs = runs.size();
    for (const auto& [name, source] : {std::pair{"starter", exercise.starter}, {"solution", exercise.solution}}) {
        if (is_named_in_goals(exercise, name)) {
            runs.push_back({.name = {name}, .file = source, .arguments = exercise.arguments});
        }
    }
    perform(runs, lesson, {grading.chip, lesson.overrides, progress});

    for (size_t i = 0; i < own_runs; ++i) {
        if (!runs[i].fault.empty()) {
            const std::string arguments = written_arguments(runs[i].arguments);
            grading.fault =
                (arguments.empty() ? "" : fmt::format("With the arguments{}:\n", arguments)) + runs[i].fault;
            return grading;
        }
    }
    for (const Claim& goal : exercise.goals) {
        grading.goals.push_back(judge(goal, lesson, runs));
    }
    const bool limits_cores = std::ranges::any_of(
        exercise.goals, [](const Claim& goal) { return goal.formula.find("cores(yours)") != std::string::npos; });
    if (const std::optional<TopAdvice>& top = runs[0].reading.advice;
        top && !(limits_cores && top->rule == "idle-cores")) {
        grading.advice = top;
    }
    return grading;
}

} // namespace davsim::lesson
