// The functions that the Vector unit has no instruction for, as formulas on floats.
#pragma once

#include "runtime/api/math/formula.h"

namespace davsim::ascendc::approximations {

// For arguments up to 65504 in size.
Value sin(Value x);
Value cos(Value x);
Value tan(Value x);

Value asin(Value x);
Value acos(Value x);
Value atan(Value x);
Value sinh(Value x);
Value cosh(Value x);
Value tanh(Value x);
Value asinh(Value x);
Value acosh(Value x);
Value atanh(Value x);
Value erf(Value x);
Value erfc(Value x);
Value lgamma(Value x);
Value digamma(Value x);

/// exp of the whole part, times the series of the fraction up to the power `degree`.
Value exp_by_series(Value x, int degree);
Value power(Value base, Value exponent);
/// Exact for quotients of up to 11 bits for each round.
Value fmod(Value dividend, Value divisor, int rounds);

} // namespace davsim::ascendc::approximations
