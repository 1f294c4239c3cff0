// A lesson's exercise: the student's copy of it, and its grading.
#pragma once

#include "tools/lesson/runs.h"

namespace davsim::lesson {

/// Writes the task, the starter as exercise.asc, the solution and a script that grades. Overwrites nothing.
void copy_exercise(const Lesson& lesson, const std::filesystem::path& folder);

struct Grading {
    std::string chip;
    std::string fault; ///< Why the answer is not right. The goals are then not judged.
    std::vector<Verdict> goals;
    std::optional<TopAdvice> advice;

    bool passed() const;
};

/// On the lesson's first chip, for which its goals are set.
Grading grade(const Lesson& lesson, const std::filesystem::path& answer,
              const std::function<void(std::string_view)>& progress);

} // namespace davsim::lesson
