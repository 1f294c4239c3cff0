#include "runtime/execute/fractal/route.h"

#include <algorithm>
#include <string>

#include "common/base/names.h"
#include "common/isa/fold.h"
#include "davsim/intrinsics/library.h"
#include "runtime/execute/architecture_check.h"
#include "runtime/execute/byte_ranges.h"

namespace davsim::execute {
namespace {

std::string either_of(std::initializer_list<Memory> memories) {
    std::string text;
    for (const Memory memory : memories) {
        text.append(text.empty() ? "" : " or ").append(name_of(memory));
    }
    return text;
}

/// Global memory keeps one run for each burst, because the memory system is asked for each.
isa::Region tidied(const isa::Region& region) {
    return region.memory == Memory::Global || region.bytes() == 0 ? region : isa::simplified(region);
}

} // namespace

void Route::require(std::string_view instruction, std::initializer_list<Memory> sources,
                    std::initializer_list<Memory> destinations) const {
    if (std::ranges::count(sources, from) == 0 || std::ranges::count(destinations, to) == 0) {
        const std::string what =
            std::string(instruction).append(" from ").append(name_of(from)).append(" to ").append(name_of(to));
        const std::string fix = "it goes from " + either_of(sources) + " to " + either_of(destinations);
        unsupported(what.c_str(), fix.c_str());
    }
}

isa::Shape Route::transfer(std::string_view name, isa::Reformat reformat, uint64_t bursts, uint64_t bytes) const {
    isa::Shape shape;
    shape.name = name;
    shape.opcode = isa::Opcode::Transfer;
    shape.pipe = pipe_between(reformat == isa::Reformat::Fill ? to : from, to, name);
    shape.transfer = {.from = from,
                      .to = to,
                      .reformat = reformat,
                      .bypass_l2 = bypass_l2,
                      .bursts = static_cast<uint32_t>(bursts),
                      .bytes = bytes};
    return shape;
}

isa::Region Route::written(uint64_t run_bytes, std::array<isa::Dimension, 3> dimensions) const {
    return tidied({to, isa::Access::Write, 0, 0, run_bytes, dimensions});
}

isa::Region Route::read(uint64_t run_bytes, std::array<isa::Dimension, 3> dimensions) const {
    return tidied({from, isa::Access::Read, 1, 0, run_bytes, dimensions});
}

void require_cube_element(std::string_view instruction, uint32_t bits) {
    if (bits != 4 && bits != 8 && bits != 16 && bits != 32) {
        const std::string what = std::string(instruction) + " of " + std::to_string(bits) + "-bit elements";
        unsupported(what.c_str(), "use elements of 4, 8, 16 or 32 bits");
    }
}

std::vector<isa::Region> regions_covering(std::vector<isa::ByteRange> ranges, const isa::Region& model) {
    merge_ranges(ranges);
    std::vector<isa::Region> regions;
    regions.reserve(ranges.size());
    for (const auto [begin, end] : ranges) {
        regions.push_back({model.memory, model.access, model.operand, begin, static_cast<uint64_t>(end - begin)});
    }
    for (size_t level = 0; level < model.dimensions.size(); ++level) {
        regions = isa::folded(regions, level);
    }
    return regions;
}

} // namespace davsim::execute
