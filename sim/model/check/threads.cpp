#include "model/check/threads.h"

#include <algorithm>
#include <array>

#include "common/base/names.h"

namespace davsim::check {

using isa::WarpOpcode;

std::vector<isa::Region> shared_regions_of(const isa::SimtTrace& trace, size_t block) {
    std::array<std::vector<uint8_t>, 2> touched; // A mark for each byte that is read, and written
    for (const isa::WarpInstruction& instruction : trace.blocks[block].instructions) {
        if (const isa::WarpShape& shape = trace.shapes[instruction.shape]; is_shared_access(shape)) {
            std::vector<uint8_t>& marks = touched[shape.opcode == WarpOpcode::Load ? 0 : 1];
            for (const uint64_t offset : trace.offsets_of(instruction)) {
                const uint64_t at = instruction.address() + offset;
                marks.resize(std::max(marks.size(), at + shape.lane_bytes));
                std::fill_n(&marks[at], shape.lane_bytes, 1);
            }
        }
    }
    std::vector<isa::Region> regions;
    for (const isa::Access access : {isa::Access::Read, isa::Access::Write}) {
        const std::vector<uint8_t>& marks = touched[index_of(access)];
        for (auto end = marks.begin(); end != marks.end();) {
            const auto begin = std::find(end, marks.end(), 1);
            end = std::find(begin, marks.end(), 0);
            regions.push_back({.access = access,
                               .offset_bytes = begin - marks.begin(),
                               .run_bytes = static_cast<uint64_t>(end - begin)});
        }
    }
    return regions;
}

SelfOrder self_order_of(const isa::SimtTrace& trace) {
    bool has_fence = false;
    bool has_flag = false;
    bool may_poll = false;
    for (const isa::WarpShape& shape : trace.shapes) {
        has_fence |= shape.opcode == WarpOpcode::Fence;
        has_flag |= isa::is_access(shape.opcode) && (shape.is_volatile || shape.opcode == WarpOpcode::Atomic);
        may_poll |= shape.opcode == WarpOpcode::DropCache ||
                    (is_global_access(shape) && shape.opcode == WarpOpcode::Load && shape.bypass_cache);
    }
    return has_fence && has_flag   ? SelfOrder::OwnCoreToo
           : has_fence || may_poll ? SelfOrder::OtherCores
                                   : SelfOrder::None;
}

} // namespace davsim::check
