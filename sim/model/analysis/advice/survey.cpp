// One pass over every stream. For each shape it follows the address from one instruction to the next, and finds the
// usual step by the Boyer-Moore majority vote, which needs only one candidate and a count.
#include "model/analysis/advice/survey.h"

#include <algorithm>
#include <utility>

#include "common/base/units.h"
#include "model/timing/allocation_map.h"
#include "model/timing/memory_system.h"

namespace davsim::analysis {
namespace {

constexpr uint64_t bursts_surveyed = 4;

/// Where a shape was last seen.
struct Sighting {
    const isa::Stream* stream = nullptr;
    uint64_t count = 0; ///< In that stream
    uint64_t address = 0;
    int64_t step = 0;
    uint64_t syncs = 0; ///< The stream's flags, barriers and scalar accesses until then
    int64_t lead = 0;   ///< The votes for `usual_step`, less those against
    uint32_t alignment = 0;
    uint64_t first_block = 0;   ///< The 512 B of its first access, in the last stream that had it
    uint32_t streams_there = 0; ///< In a row, that began in that block
};

uint64_t requests_for(uint64_t address, uint64_t bytes) {
    return address % block_bytes == 0
               ? ceil_div<uint64_t>(address % timing::request_block_bytes + bytes, timing::request_block_bytes)
               : ceil_div<uint64_t>(address % timing::sector_bytes + bytes, timing::sector_bytes);
}

void count_requests(ShapeUse& use, uint64_t address, uint32_t alignment) {
    const isa::Dimension& rows = use.global->dimensions[0];
    for (uint64_t burst = 0; burst < std::min(rows.count, bursts_surveyed); ++burst, address += rows.stride_bytes) {
        use.requests += requests_for(address, use.global->run_bytes);
        use.aligned_requests += requests_for(address & ~uint64_t{alignment - 1}, use.global->run_bytes);
        use.starts_within_block = use.starts_within_block || address % block_bytes != 0;
    }
}

void count_steps(ShapeUse& use, Sighting& last, int64_t step, uint64_t times) {
    use.steps += times;
    last.lead += step == use.usual_step ? times : -times;
    if (last.lead < 0) {
        use.usual_step = step;
        last.lead = -last.lead;
    }
}

void follow_address(ShapeUse& use, Sighting& last, uint64_t address, uint64_t syncs) {
    if (last.count != 0) {
        const auto step = static_cast<int64_t>(address - last.address);
        const bool is_even = step == last.step || last.step == 0;
        count_steps(use, last, step, 1);
        use.even_steps += is_even ? 1 : 0;
        use.unsynced_steps += is_even && syncs == last.syncs ? 1 : 0;
        last.step = step;
    }
    last.address = address;
    last.syncs = syncs;
}

std::vector<bool> find_library_sites(const isa::Launch& launch) {
    std::vector<const isa::Shape*> first_work;
    for (const isa::Shape& shape : launch.shapes) {
        first_work.resize(std::max<size_t>(first_work.size(), shape.site + 1));
        if (is_work(shape.opcode) && first_work[shape.site] == nullptr) {
            first_work[shape.site] = &shape;
        }
    }
    std::vector<bool> library(first_work.size());
    for (const isa::Shape& shape : launch.shapes) {
        const isa::Shape* work = first_work[shape.site];
        if (work != nullptr && shape.opcode != isa::Opcode::ScalarWork && shape.opcode != isa::Opcode::Depend &&
            (shape.opcode != work->opcode || shape.name != work->name)) {
            library[shape.site] = true;
        }
    }
    return library;
}

} // namespace

bool is_work(isa::Opcode opcode) {
    return opcode == isa::Opcode::Transfer || opcode == isa::Opcode::Vector || opcode == isa::Opcode::Mmad;
}

const isa::Region* global_region(const isa::Shape& shape) {
    const auto region = std::ranges::find(shape.regions, Memory::Global, &isa::Region::memory);
    return region == shape.regions.end() || region->bytes() == 0 ? nullptr : &*region;
}

isa::ByteRange touched_span(const isa::Shape& shape, const isa::Region& region, const isa::Instruction& instruction) {
    return isa::span_of(shape.opcode == isa::Opcode::ScalarAccess ? isa::region_of(shape, instruction) : region,
                        instruction.addresses[region.operand]);
}

uint32_t alignment_for(uint64_t burst_bytes) {
    uint64_t alignment = timing::request_block_bytes;
    while (4 * round_up(burst_bytes, alignment) > 5 * round_up<uint64_t>(burst_bytes, block_bytes)) {
        alignment /= 2;
    }
    return alignment;
}

Survey survey_of(const isa::Launch& launch, const timing::Costs& costs) {
    Survey survey{.shapes = std::vector<ShapeUse>(launch.shapes.size()), .library_sites = find_library_sites(launch)};
    std::vector<Sighting> sightings(launch.shapes.size());
    for (size_t shape = 0; shape < launch.shapes.size(); ++shape) {
        const isa::Region* global = survey.shapes[shape].global = global_region(launch.shapes[shape]);
        sightings[shape].alignment = global ? alignment_for(global->run_bytes) : 1;
    }
    const timing::AllocationMap allocations(launch.allocations);
    for (const isa::Stream& stream : launch.streams) {
        timing::Tick total = 0;
        uint64_t syncs = 0;
        for (const isa::Instruction& instruction : stream.instructions) {
            const timing::Cost& cost = costs.by_shape[instruction.shape];
            const isa::Addresses& addresses = instruction.addresses;
            ShapeUse& use = survey.shapes[instruction.shape];
            Sighting& last = sightings[instruction.shape];
            if (last.stream != &stream) {
                last.stream = &stream;
                last.count = 0;
                last.step = 0;
            }
            const bool is_access = cost.opcode == isa::Opcode::ScalarAccess;
            const bool is_code = cost.opcode == isa::Opcode::ScalarWork;
            const uint64_t times = is_access || is_code ? addresses[1] : 1;
            total += costs.of(instruction.preamble) + times * cost.occupancy +
                     (is_code ? addresses[0] * costs.paths[addresses[2]].ticks : 0);
            syncs += is_work(cost.opcode) || is_code ? 0 : 1;
            if (use.global) {
                const uint64_t address = addresses[use.global->operand] + use.global->offset_bytes;
                const uint32_t allocation = allocations.find(address);
                if (allocation < launch.allocations.size() && std::ranges::count(use.allocations, allocation) == 0) {
                    use.allocations.push_back(allocation);
                }
                if (is_access && times > 2) {
                    count_steps(use, last, static_cast<int64_t>(addresses[2]), times - 1);
                    use.even_steps += times - 1;
                }
                if (last.count == 0) {
                    const uint64_t block = address / timing::request_block_bytes;
                    last.streams_there = std::exchange(last.first_block, block) == block ? last.streams_there + 1 : 1;
                    use.streams_in_one_block = std::max(use.streams_in_one_block, last.streams_there);
                }
                follow_address(use, last, address, syncs);
                count_requests(use, address, last.alignment);
            } else if (const uint64_t sum = addresses[0] + addresses[1] + addresses[2];
                       cost.opcode == isa::Opcode::Vector && (last.count == 0 || sum != last.address)) {
                follow_address(use, last, sum, syncs);
            }
            last.count += is_access ? times : 1;
            use.most_in_stream = std::max(use.most_in_stream, last.count);
        }
        survey.stream_costs.push_back(total);
    }
    return survey;
}

} // namespace davsim::analysis
