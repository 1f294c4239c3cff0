// What the chip's architecture has, for a library whose calls differ by it.
#pragma once

#include "davsim/features.h"
#include "davsim/intrinsics/core.h"

namespace davsim {

DAVSIM_EXPORT_AS(Query) bool chip_has(Feature feature);
DAVSIM_EXPORT_AS(Query) bool chip_has_path(Memory from, Memory to);

/// As __NPU_ARCH__ has it, and as an operator's definition has it: "ascend910b".
DAVSIM_EXPORT_AS(Query) uint32_t chip_architecture_number();
DAVSIM_EXPORT const char* chip_compute_unit();

/// Opens the sentence that says which types a call takes: a limit of Atlas A2's is only davsim's on a later chip.
DAVSIM_EXPORT const char* whose_limit();

/// Stops with "<what> on <the architecture> is not supported" unless the chip has the feature.
DAVSIM_EXPORT_AS(Query) void require_feature(Feature feature, const char* what, const char* fix = "");

} // namespace davsim
