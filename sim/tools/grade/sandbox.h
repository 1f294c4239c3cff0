// Performs a step of grading within limits, and in a sandbox of bubblewrap's that holds only davsim and the compilers.
#pragma once

#include "tools/grade/step.h"
#include "tools/grade/watch.h"

namespace davsim::grade {

struct Confinement {
    bool is_sandboxed = true;
    Limits limits{};
};

/// A step that breaks a limit or dies has a refusal that says so. Any thread may call it.
Reply perform_step(Request request, const Confinement& confinement);

/// Empty if the sandbox works on this machine.
std::string why_no_sandbox();

} // namespace davsim::grade
