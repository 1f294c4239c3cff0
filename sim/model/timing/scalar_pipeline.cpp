#include "model/timing/scalar_pipeline.h"

#include <algorithm>

namespace davsim::timing {
namespace {

double latency_cycles(const config::Hardware::Scalar::LatencyCycles& latency, isa::ScalarClass kind) {
    switch (kind) {
    case isa::ScalarClass::Multiply: return latency.multiply;
    case isa::ScalarClass::Divide: return latency.divide;
    case isa::ScalarClass::Float: return latency.floating;
    case isa::ScalarClass::Load:
    case isa::ScalarClass::OwnLoad: return latency.load;
    default: return latency.simple;
    }
}

} // namespace

double segment_cycles(const config::Hardware::Scalar& scalar, const isa::CodeSegment& segment) {
    std::vector<double> ends{0}; // By position
    for (const isa::ScalarOperation& operation : segment.operations) {
        const auto [first, second, third] = operation.needs;
        ends.push_back(std::max({ends[first], ends[second], ends[third]}) +
                       latency_cycles(scalar.latency, operation.kind));
    }
    const bool jumps_back = segment.operations.back().kind == isa::ScalarClass::Loop;
    return std::max({std::ranges::max(ends), static_cast<double>(segment.operations.size()) / scalar.width,
                     jumps_back ? scalar.basic_block_cycles : 0});
}

} // namespace davsim::timing
