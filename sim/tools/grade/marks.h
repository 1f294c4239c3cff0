// The marks of a whole class.
#pragma once

#include "tools/grade/exam.h"

namespace davsim::grade {

struct Mark {
    std::filesystem::path file;
    bool passed = false;
    std::string reason{}; ///< Why not, on one line
};

/// On all processors. Whatever goes wrong with an answer is in its mark. `on_mark` is called on one thread at a time.
std::vector<Mark> mark_all(const lesson::Lesson& lesson, const Exam& exam,
                           const std::vector<std::filesystem::path>& answers, const std::function<void()>& on_mark);

/// Users' text as one line of UTF-8 that no terminal obeys. Other bytes read as \xNN.
std::string inert_line(std::string_view text);

std::string marks_csv(const std::vector<Mark>& marks);

} // namespace davsim::grade
