// What a piece of the kernel's own C++ costs the scalar unit, which is a pipeline that issues in order.
//
// The compiler is taken to have scheduled it well, so each operation starts as soon as those that it needs have ended.
// Only loads and stores of elements keep their order, since the compiler cannot tell whether they overlap. The
// segment ends when its last result is there, and when all its operations have been issued and its jump is done.
// One segment does not overlap the next.
#pragma once

#include "common/config/hardware.h"
#include "common/isa/scalar_code.h"

namespace davsim::timing {

/// From one load or store of an element to the next.
inline double access_cycles(const config::Hardware::Scalar& scalar, bool is_store) {
    return is_store ? scalar.access_cycles : scalar.latency.simple;
}

/// The cycles of one run of a segment. The time of its loads and stores of elements is left out, because their
/// ScalarAccess instructions are charged for it.
double segment_cycles(const config::Hardware::Scalar& scalar, const isa::CodeSegment& segment);

} // namespace davsim::timing
