// A lesson's exercise: the student's copy of it, and the grade of an answer.
#pragma once

#include "tools/lesson/runs.h"

namespace davsim::lesson {

/// The contents of files, by their names.
using Sources = std::map<std::string, std::string>;

/// The copy is one folder, so it includes a header from another by its name alone.
std::string flattened(const Lesson& lesson, std::string source);
/// As the copy has them.
Sources headers_of(const Lesson& lesson);

/// Writes the task, the starter as exercise.asc, its headers and a script that checks it. Overwrites nothing.
void copy_exercise(const Lesson& lesson, const std::filesystem::path& folder, bool with_solution);

struct Grading {
    std::string chip;
    std::string fault; ///< Why the answer is not right. The goals are then not judged.
    bool compiles = true;
    std::vector<Verdict> goals;
    std::optional<TopAdvice> advice;
    std::vector<std::string> notes;

    bool passed() const;
};

} // namespace davsim::lesson
