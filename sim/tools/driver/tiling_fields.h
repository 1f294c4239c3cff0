// An operator's tiling as named fields, for the report.
#pragma once

#include "common/results/tiling.h"
#include "compiler/compile/program.h"
#include "davsim/operator_call.h"

namespace davsim::driver {

/// A plan's tiling, field by field. The struct is the one that the host code wrote it through. If that only copied
/// bytes, it is the host's one struct of that size that the kernel names. Other bytes are given as "(words)" of 32
/// bits.
results::Tiling tiling_of(const operators::Plan& plan, const compile::Program& host, const compile::Program& kernel);

} // namespace davsim::driver
