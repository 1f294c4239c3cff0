// The launch with loads that are issued a round ahead.
#pragma once

#include "model/analysis/advice/rule.h"

namespace davsim::analysis {

/// Each of the loads is issued right after the last one of its line was. Their buffers are left as they are.
isa::Launch with_early_loads(const isa::Launch& launch, const Shapes& loads);

} // namespace davsim::analysis
