// Data-flow analysis of the kernel's own C++. A forward pass marks all that is computed from floats, and looks for a
// load and a store at such an address, as in a histogram. A backward pass, like dead-code elimination, then finds what
// the loop still needs once the Vector unit computes those addresses.
#include "model/analysis/advice/scatter_trial.h"

#include <algorithm>
#include <map>

namespace davsim::analysis {
namespace {

/// It loads from a place that it has computed from floats, and stores to the same, as in `++counts[int(x / width)]`.
bool scatters(const isa::CodeSegment& segment) {
    using enum isa::ScalarClass;
    std::set<uint16_t> computed; // By number, as in `needs`
    std::set<uint16_t> loaded_places;
    uint16_t number = 0;
    for (const isa::ScalarOperation& operation : segment.operations) {
        const isa::ScalarClass kind = operation.kind;
        bool is_computed = kind == Float;
        for (const uint16_t need : operation.needs) {
            if ((kind == Store || kind == OwnStore) && loaded_places.contains(need)) {
                return true;
            }
            if ((kind == Load || kind == UbLoad || kind == OwnLoad) && computed.contains(need)) {
                loaded_places.insert(need);
            }
            is_computed = is_computed || computed.contains(need);
        }
        ++number;
        if (is_computed) {
            computed.insert(number);
        }
    }
    return false;
}

/// Its accesses to tensors, its stores and its loop, and what they need other than through floats.
isa::CodeSegment without_floats(const isa::CodeSegment& segment) {
    using enum isa::ScalarClass;
    const std::vector<isa::ScalarOperation>& operations = segment.operations;
    std::vector<bool> stays(operations.size() + 1); // By number, as in `needs`
    for (size_t number = operations.size(); number != 0; --number) {
        const isa::ScalarClass kind = operations[number - 1].kind;
        const bool has_effect = kind == Load || kind == UbLoad || kind == Store || kind == OwnStore || kind == Loop;
        stays[number] = has_effect || (stays[number] && kind != Float && kind != Divide);
        for (const uint16_t need : operations[number - 1].needs) {
            stays.at(need) = stays[need] || stays[number];
        }
    }
    isa::CodeSegment kept;
    std::vector<uint16_t> new_numbers(stays.size());
    uint16_t place = 0; // What needed a float now needs the element that was last loaded
    for (size_t number = 1; number < stays.size(); ++number) {
        new_numbers[number] = place;
        if (stays[number]) {
            isa::ScalarOperation& operation = kept.operations.emplace_back(operations[number - 1]);
            for (uint16_t& need : operation.needs) {
                need = new_numbers[need];
            }
            new_numbers[number] = kept.operations.size();
            place = operation.kind == Load || operation.kind == UbLoad ? new_numbers[number] : place;
        }
    }
    return kept;
}

} // namespace

std::set<uint32_t> scattering_segments(const Evidence& evidence) {
    const isa::ScalarCode& code = evidence.launch.code;
    std::map<uint64_t, timing::Tick> ticks; // By path
    for (const isa::Instruction& instruction : evidence.longest_vector_stream().instructions) {
        ticks[instruction.preamble.path] += evidence.costs.paths[instruction.preamble.path].ticks;
        if (evidence.shape(instruction.shape).opcode == isa::Opcode::ScalarWork) {
            ticks[instruction.addresses[2]] +=
                instruction.addresses[0] * evidence.costs.paths[instruction.addresses[2]].ticks;
        }
    }
    std::set<uint32_t> segments;
    double lead = 0; // The ticks of the paths that scatter, less those of the others
    for (const auto& [path, path_ticks] : ticks) {
        const bool is_scattering = std::ranges::any_of(
            code.paths[path], [&](const isa::SegmentRuns& runs) { return scatters(code.segments[runs.segment]); });
        lead += (is_scattering ? 1 : -1) * static_cast<double>(path_ticks);
        for (size_t index = 0; is_scattering && index < code.paths[path].size(); ++index) {
            segments.insert(code.paths[path][index].segment);
        }
    }
    return lead > 0 ? segments : std::set<uint32_t>{};
}

Trial with_places_computed(const isa::Launch& launch, const std::set<uint32_t>& segments) {
    isa::Launch changed = launch;
    for (const uint32_t segment : segments) {
        changed.code.segments[segment] = without_floats(launch.code.segments[segment]);
    }
    return {.launch = std::move(changed)};
}

} // namespace davsim::analysis
