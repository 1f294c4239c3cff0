// Vector instructions that take their scalar from UB, for a library that passes a value on without looking at it.
// A `load` needs a defined value. Here a scalar that is undefined, or was skipped, only makes the results so too.
#pragma once

#include "davsim/intrinsics/vector.h"

namespace davsim {

/// As `elementwise`, for an operation with at most one source. The time of the fetch is the caller's to add.
DAVSIM_EXPORT_AS(Vector)
void elementwise_with_scalar_at(const Arithmetic& arithmetic, const Lanes& lanes, const Strided& d, const Strided& a,
                                Address scalar);

/// As `select_scalar`, with the scalar that `load_compare_register` has fetched.
DAVSIM_EXPORT_AS(Vector)
void select_register_scalar(DataType type, const Lanes& lanes, const Strided& d, Address bits, const Strided& a);

} // namespace davsim
