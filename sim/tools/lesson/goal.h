// A goal's verdict, for a student.
#pragma once

#include "tools/lesson/runs.h"

namespace davsim::lesson {

/// As `judge`, with its explanation: "Kernel time: yours is 12.3 us, and must be under 11.1 us. ..."
Verdict judge_goal(const Claim& goal, const Lesson& lesson, const std::vector<Run>& runs);

} // namespace davsim::lesson
