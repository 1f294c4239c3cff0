#pragma once

#include "runtime/api/math/operands.h"

namespace davsim::ascendc {

/// The temporary space for each element: the factor, the rest of the exponent, and three registers of a Formula.
constexpr uint32_t integer_power_bytes = 5 * sizeof(int32_t);

/// For int32_t. It wraps, and a negative exponent gives 0 unless the base is 1 or -1.
void integer_power(const MathOperands& operands, Scratch scratch, uint64_t count);

} // namespace davsim::ascendc
