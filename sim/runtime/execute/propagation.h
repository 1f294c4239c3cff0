// Which results of an instruction depend on the undefined bytes that it reads. It knows no operation's arithmetic:
// it applies the instruction with different fillers in those bytes, and sees which elements change.
#pragma once

#include "runtime/execute/footprint.h"

namespace davsim::execute {

/// A bit for each lane of the compare register.
using CompareBits = std::array<uint64_t, 2>;

bool writes_compare_register(const isa::Shape& shape);
bool may_read_compare_register(const isa::Shape& shape);

/// Applies the instruction, with the same values as if nothing were checked, and marks what it writes.
/// `undefined_lanes` are those of the compare register, before the instruction and after it.
/// True if the sum or extremum that it leaves in a Vector register is undefined too.
bool apply_to_undefined(const Issued& instruction, const Footprint& footprint, const UndefinedSource* origin,
                        CompareBits& undefined_lanes);

} // namespace davsim::execute
