// What the chip's architecture has, for a library whose calls differ by it.
#pragma once

#include "davsim/features.h"
#include "davsim/intrinsics/core.h"

namespace davsim {

DAVSIM_EXPORT_AS(Query) bool chip_has(Feature feature);
DAVSIM_EXPORT_AS(Query) bool chip_has_path(Memory from, Memory to);

/// The architecture's number, as in __NPU_ARCH__, and its name in an operator's definition, such as "ascend910b".
DAVSIM_EXPORT_AS(Query) uint32_t chip_architecture_number();
DAVSIM_EXPORT const char* chip_compute_unit();

/// The first words of a message that lists the types which a call takes. On Atlas A2 the limit is the chip's, but on a
/// later chip it may be only davsim's.
DAVSIM_EXPORT const char* whose_limit();

/// Stops with "<what> on <the architecture> is not supported" unless the chip has the feature.
DAVSIM_EXPORT_AS(Query) void require_feature(Feature feature, const char* what, const char* fix = "");

} // namespace davsim
