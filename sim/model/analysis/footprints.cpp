#include "model/analysis/footprints.h"

#include <algorithm>
#include <map>

#include "common/base/units.h"
#include "model/analysis/explanation.h"
#include "model/timing/allocation_map.h"

namespace davsim::analysis {
namespace {

using results::Touch;

Touch local_touch(Memory memory, bool reads, bool writes, isa::ByteRange span) {
    const uint64_t begin = std::max<int64_t>(span.begin, 0) / block_bytes * block_bytes;
    const uint64_t end = round_up<uint64_t>(std::max<int64_t>(span.end, 0), block_bytes);
    return {memory, reads, writes, static_cast<uint32_t>(begin), static_cast<uint32_t>(end - begin)};
}

/// All that a block of threads loads from UB is one touch, and all that it stores is another.
void add_thread_touches(const isa::SimtTrace& simt, const isa::ThreadBlock& block, std::vector<Touch>& touches) {
    std::array<isa::ByteRange, 2> spans{{{INT64_MAX, 0}, {INT64_MAX, 0}}};
    for (const isa::WarpInstruction& step : block.instructions) {
        const isa::WarpShape& shape = simt.shapes[step.shape];
        if (isa::is_access(shape.opcode) && shape.memory == Memory::Ub && step.lanes != 0) {
            isa::ByteRange& span = spans[shape.opcode == isa::WarpOpcode::Load ? 0 : 1];
            span.begin = std::min<int64_t>(span.begin, step.address());
            span.end = std::max<int64_t>(span.end,
                                         step.address() + std::ranges::max(simt.offsets_of(step)) + shape.lane_bytes);
        }
    }
    for (const bool writes : {false, true}) {
        if (const isa::ByteRange& span = spans[writes ? 1 : 0]; span.begin < span.end) {
            touches.push_back(local_touch(Memory::Ub, !writes, writes, span));
        }
    }
}

/// Sorted, with those of one kind that meet joined.
std::vector<Touch> joined(std::vector<Touch> touches) {
    std::ranges::sort(touches);
    std::vector<Touch> kept;
    for (const Touch& touch : touches) {
        Touch* last = kept.empty() ? nullptr : &kept.back();
        if (last != nullptr && last->memory == touch.memory && last->reads == touch.reads &&
            last->writes == touch.writes && touch.offset_bytes <= last->offset_bytes + last->bytes) {
            last->bytes = std::max(last->bytes, touch.offset_bytes + touch.bytes - last->offset_bytes);
        } else {
            kept.push_back(touch);
        }
    }
    return kept;
}

results::Footprint footprint_of(const isa::Launch& launch, const timing::AllocationMap& allocations,
                                const timing::RecordedSchedule::Access& access) {
    const isa::Instruction& instruction = *access.instruction;
    const isa::Shape& shape = launch.shapes[instruction.shape];
    results::Footprint footprint{
        .sub_block = shape.transfer.sub_block, .hit_bytes = access.l2.hit_bytes, .miss_bytes = access.l2.miss_bytes};
    std::vector<Touch> touches;
    const auto add = [&](const isa::Region& region) {
        if (region.bytes() == 0) {
            return;
        }
        const isa::ByteRange span = isa::span_of(region, instruction.addresses[region.operand]);
        if (region.memory != Memory::Global) {
            touches.push_back(local_touch(region.memory, region.reads(), region.writes(), span));
            return;
        }
        touches.push_back({Memory::Global, !region.writes(), region.writes()});
        if (const uint32_t found = allocations.find(span.begin); found < launch.allocations.size()) {
            footprint.tensor = found;
        }
    };
    if (shape.opcode == isa::Opcode::Simt) {
        add_thread_touches(launch.simt, launch.simt.blocks[instruction.addresses[0]], touches);
    } else if (shape.opcode == isa::Opcode::ScalarAccess) {
        add(isa::region_of(shape, instruction));
    } else {
        std::ranges::for_each(shape.regions, add);
    }
    footprint.touches = joined(std::move(touches));
    return footprint;
}

} // namespace

std::vector<std::optional<uint32_t>> add_footprints(const TimedLaunch& timed, results::Schedule& schedule) {
    const isa::Launch& launch = timed.launch;
    for (size_t index = 0; index < launch.allocations.size(); ++index) {
        schedule.tensors.push_back({tensor_name(launch, index), launch.allocations[index].on_host});
    }
    const timing::RecordedSchedule& recorded = timed.timing.observation->schedule;
    const timing::AllocationMap allocations(launch.allocations);
    std::map<results::Footprint, uint32_t> numbers;
    std::vector<std::optional<uint32_t>> by_work(recorded.work.size());
    for (const timing::RecordedSchedule::Access& access : recorded.accesses) {
        const auto [entry, is_new] = numbers.try_emplace(footprint_of(launch, allocations, access), numbers.size());
        if (is_new) {
            schedule.footprints.push_back(entry->first);
        }
        by_work[access.work] = entry->second;
    }
    return by_work;
}

} // namespace davsim::analysis
