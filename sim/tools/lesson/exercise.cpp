#include "tools/lesson/exercise.h"

#include <algorithm>

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/paths.h"
#include "common/base/text.h"

namespace davsim::lesson {
namespace {

namespace fs = std::filesystem;

std::string check_script(const std::string& address) {
    return fmt::format(R"sh(#!/bin/sh
# Grades exercise.asc, or the file of this folder that you name. The status is 0 if it passes.
davsim={}
[ -x "$davsim" ] || davsim=davsim
cd "$(dirname "$0")" && exec "$davsim" lesson {} --check "${{1:-exercise.asc}}"
)sh",
                       shell_word(install_prefix() / "bin/davsim"), shell_word(address));
}

/// The copy's README.md, which takes the task from the lesson's own page.
std::string task_text(const Lesson& lesson, bool with_solution) {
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
    std::string options = "--hw " + shell_word(lesson.chips[0]);
    for (const std::string& assignment : lesson.overrides) {
        options += " --set " + shell_word(assignment);
    }
    options += lesson.exercise.arguments.empty() ? "" : " --";
    for (const std::string& argument : words_of(lesson.exercise.arguments)) {
        options += " " + shell_word(argument);
    }
    return fmt::format(R"(# {}: the exercise

{}

The goals:

{}
Edit `exercise.asc`, and leave the headers as they are. It is the only file to hand in.{}
The check runs your kernels on inputs that your `main` never sees, so only kernels can work on them.

```
davsim run exercise.asc {}
./check
```
)",
                       lesson.title, trim(page.substr(begin + heading.size(), end - begin - heading.size())), goals,
                       with_solution ? " `solution.asc` is one answer: open it last." : "", options);
}

/// Students do not have a teacher's own lesson, so their copy gets what `--check` needs of it: the starter, the
/// headers, and a lesson.yaml without the versions, which would give the answer away.
Sources lesson_for_students(const Lesson& lesson) {
    if (lesson.exercise.goals_name("solution")) {
        throw InputError("a goal compares with the solution, so students could not check their answers without it. "
                         "Compare with the starter, or with a number");
    }
    Sources files = headers_of(lesson);
    YAML::Node root = YAML::LoadFile(lesson.folder / "lesson.yaml");
    for (const char* key : {"columns", "sweeps", "claims"}) {
        root.remove(key);
    }
    root["versions"] = YAML::Load("[{name: starter, file: starter.asc, change: The exercise's starter}]");
    YAML::Node exercise = root["exercise"];
    exercise.remove("solution");
    exercise.remove("files");
    for (const auto& file : files) {
        exercise["files"].push_back(file.first);
    }
    exercise["starter"] = "starter.asc";
    files["starter.asc"] = flattened(lesson, read_file(lesson.exercise.starter));
    files["lesson.yaml"] = YAML::Dump(root) + "\n";
    return files;
}

} // namespace

std::string flattened(const Lesson& lesson, std::string source) {
    for (const fs::path& header : lesson.exercise.files) {
        source = replaced(std::move(source), '"' + header.lexically_relative(lesson.folder).string() + '"',
                          '"' + header.filename().string() + '"');
    }
    return source;
}

Sources headers_of(const Lesson& lesson) {
    Sources headers;
    for (const fs::path& file : lesson.exercise.files) {
        headers[file.filename()] = flattened(lesson, read_file(file));
    }
    return headers;
}

void copy_exercise(const Lesson& lesson, const fs::path& folder, bool with_solution) {
    with_solution = with_solution && !lesson.exercise.solution.empty();
    Sources files = headers_of(lesson);
    files["README.md"] = task_text(lesson, with_solution);
    files["exercise.asc"] = flattened(lesson, read_file(lesson.exercise.starter));
    std::string address = lesson.address();
    if (with_solution) {
        files["solution.asc"] = flattened(lesson, read_file(lesson.exercise.solution));
    } else if (address != lesson.name) {
        address = ".lesson";
        for (auto& [name, contents] : lesson_for_students(lesson)) {
            files[fs::path(address) / name] = std::move(contents);
        }
    }
    files["check"] = check_script(address);

    // All names are checked first, so that a refusal leaves no half of a copy.
    std::error_code error;
    for (const auto& [name, contents] : files) {
        if (fs::exists(fs::symlink_status(folder / name, error))) {
            throw InputError(
                fmt::format("{} is there already: copy the exercise to a new folder", (folder / name).string()));
        }
    }
    for (const auto& [name, contents] : files) {
        if (fs::create_directories((folder / name).parent_path(), error); error) {
            throw InputError(fmt::format("cannot make {}: {}", folder.string(), error.message()));
        }
        write_file(folder / name, contents);
    }
    fs::permissions(folder / "check", fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                    fs::perm_options::add, error);
}

bool Grading::passed() const { return fault.empty() && std::ranges::all_of(goals, &Verdict::holds); }

} // namespace davsim::lesson
