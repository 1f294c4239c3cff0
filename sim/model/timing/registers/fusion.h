// What the vendor's compiler makes of consecutive calls on tensors when it is told to fuse them.
#pragma once

#include "common/config/hardware.h"
#include "common/isa/trace.h"
#include "model/timing/what_if.h"

namespace davsim::timing {

/// Gives each call that gains by fusing its share of the fused loop's cycles. Without registers, none does.
WhatIf with_fused_calls(const config::Hardware& hardware, const isa::Launch& launch, WhatIf what_if = {});

} // namespace davsim::timing
