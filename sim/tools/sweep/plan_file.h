// A plan as YAML. docs/sweeps.md gives the format.
#pragma once

#include "tools/sweep/plan.h"

namespace davsim::sweep {

bool is_yaml(const std::string& input);

/// Takes a file, or the name of a plan that comes with davsim. The hardware and kernel that `plan` has stay.
void add_plan_file(Plan& plan, const std::string& name_or_file);

} // namespace davsim::sweep
