// The side of a fractal, for code that computes with signed numbers.
#pragma once

#include "davsim/intrinsics/cube.h"

namespace davsim {

constexpr int64_t fractal_rows = fractal_side;

} // namespace davsim
