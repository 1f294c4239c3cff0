// The `davsim run` command that repeats a point, for a POSIX shell.
#pragma once

#include <string>

#include "tools/sweep/plan.h"

namespace davsim::sweep {

/// What a group's commands share. The options of a setting go between the two.
struct CommandFrame {
    std::string start;
    std::string end;
};
CommandFrame command_frame(const Plan& plan, uint32_t group);

/// Each with a space before it.
std::string options_of_step(const Plan& plan, uint32_t group, size_t axis, size_t step);

std::string run_command(const Plan& plan, uint32_t group, uint32_t setting);

} // namespace davsim::sweep
