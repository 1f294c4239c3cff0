#include "model/timing/scalar_pipeline.h"

#include <algorithm>

namespace davsim::timing {
namespace {

using enum isa::ScalarClass;

double latency_cycles(const config::Hardware::Scalar& scalar, isa::ScalarClass kind) {
    switch (kind) {
    case Multiply: return scalar.latency.multiply;
    case Divide: return scalar.latency.divide;
    case Float: return scalar.latency.floating;
    case Load:
    case OwnLoad: return scalar.latency.load;
    case UbLoad: return scalar.latency.ub_load;
    case Loop: return scalar.basic_block_cycles;
    case Branch: return (scalar.latency.simple + scalar.basic_block_cycles) / 2; // Taken half of the time
    default: return scalar.latency.simple;
    }
}

} // namespace

double segment_cycles(const config::Hardware::Scalar& scalar, const isa::CodeSegment& segment) {
    std::vector<double> ends{0}; // By position
    double last_start = 0;
    double next_access = 0;
    double accessing = 0;
    for (const isa::ScalarOperation& operation : segment.operations) {
        const auto [first, second, third] = operation.needs;
        double start = std::max({ends[first], ends[second], ends[third]});
        if (operation.kind == Load || operation.kind == UbLoad || operation.kind == Store) {
            start = std::max(start, next_access);
            next_access = start + access_cycles(scalar, operation.kind == Store);
            accessing += next_access - start;
        }
        // The last operation, which is usually the jump, cannot start before all others have been issued.
        if (ends.size() == segment.operations.size()) {
            start = std::max({start, last_start, static_cast<double>(ends.size() - 1) / scalar.width});
        }
        last_start = std::max(last_start, start);
        ends.push_back(start + latency_cycles(scalar, operation.kind));
    }
    return std::max(std::ranges::max(ends), next_access) - accessing;
}

} // namespace davsim::timing
