// What `davsim lesson` prints and writes.
#pragma once

#include "tools/lesson/exercise.h"
#include "tools/report/style.h"

namespace davsim::lesson {

std::string list_text(const std::vector<Lesson>& lessons, report::Style style);
std::string results_text(const Results& results, report::Style style);
std::string grading_text(const Grading& grading, report::Style style);

std::string list_json(const std::vector<Lesson>& lessons);
std::string results_json(const Results& results);
std::string grading_json(const Grading& grading);

} // namespace davsim::lesson
