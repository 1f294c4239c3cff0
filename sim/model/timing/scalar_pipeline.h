// What a piece of the kernel's own C++ costs the scalar unit.
//
// The compiler is taken to have scheduled it well. So it lasts as long as its longest chain of operations that need one
// another, or as starting all of them takes, whichever is more. One segment does not overlap the next.
#pragma once

#include "common/config/hardware.h"
#include "common/isa/scalar_code.h"

namespace davsim::timing {

double segment_cycles(const config::Hardware::Scalar& scalar, const isa::CodeSegment& segment);

} // namespace davsim::timing
