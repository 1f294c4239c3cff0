// Checks of the operands of high-level functions.
#pragma once

#include <initializer_list>

#include "ascendc/math.h"
#include "runtime/api/math/formula.h"

namespace davsim::ascendc {

/// Stops with an `unsupported` finding unless Atlas A2 has `function` for this type.
void require_type(const char* function, DataType type, std::initializer_list<DataType> supported);
/// Stops with a `misaligned` finding unless rows of this many elements fill whole blocks.
void require_whole_blocks(const char* function, const char* parameter, uint64_t elements, DataType type);

double value_of(const MathOperand& scalar);
/// A tensor from element `first` on, or a scalar in every lane, as a value of type `working`.
Value read_source(Formula& formula, const MathOperand& source, DataType working, uint64_t first = 0);

} // namespace davsim::ascendc
