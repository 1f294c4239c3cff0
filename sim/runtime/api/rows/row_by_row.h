// The two normalisations that the vendor's library runs with a few instructions for each row.
#pragma once

#include "ascendc/rows/normalize.h"
#include "runtime/api/rows/needs.h"

namespace davsim::ascendc::rowwise {

/// The form that gives the variance.
void layer_norm(const NormOperands& operands, Scratch scratch, const NormPlan& plan, float epsilon);
void rms_norm(const NormOperands& operands, Scratch scratch, const NormPlan& plan, float epsilon);

} // namespace davsim::ascendc::rowwise
