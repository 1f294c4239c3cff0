// Scalar loops such as a histogram's, of which the Vector unit can take over only a part.
#pragma once

#include <set>

#include "model/analysis/advice/rule.h"

namespace davsim::analysis {

/// The segments of the loops that update places computed from floats, if those are most of a core's scalar code.
std::set<uint32_t> scattering_segments(const Evidence& evidence);

/// The launch in which those segments only read each place from UB, and update it.
Trial with_places_computed(const isa::Launch& launch, const std::set<uint32_t>& segments);

} // namespace davsim::analysis
