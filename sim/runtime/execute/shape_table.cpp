#include "runtime/execute/shape_table.h"

#include <algorithm>

#include "common/base/names.h"
#include "runtime/execute/architecture_check.h"
#include "runtime/execute/rules/overlap_check.h"
#include "runtime/execute/running.h"

namespace davsim::execute {
namespace {

uint32_t default_alignment_bytes(Memory memory) {
    switch (memory) {
    case Memory::Global: return 1;
    case Memory::L0A:
    case Memory::L0B: return fractal_bytes;
    case Memory::L0C:
    case Memory::Bias: return 2 * block_bytes;
    default: return block_bytes;
    }
}

std::array<OperandUse, 3> operand_uses(KernelKind kernel, const isa::Shape& shape, const Alignment& alignment) {
    std::array<OperandUse, 3> uses;
    for (const isa::Region& region : shape.regions) {
        OperandUse& use = uses.at(region.operand);
        if (use.used && use.memory != region.memory) {
            // A region in another memory, such as a bias, only borrows this address. Its intrinsic has checked it.
            continue;
        }
        const isa::ByteRange span = isa::span_of(region, 0);
        use.span =
            use.used ? isa::ByteRange{std::min(use.span.begin, span.begin), std::max(use.span.end, span.end)} : span;
        use.used = true;
        use.reads |= region.reads();
        use.writes |= region.writes();
        use.memory = region.memory;
        use.alignment_bytes =
            alignment[region.operand] != 0 ? alignment[region.operand] : default_alignment_bytes(region.memory);
    }
    if (isa::crosses_cores(kernel, shape)) {
        uses[0].elsewhere = isa::places_written(shape.transfer);
    }
    return uses;
}

bool can_run(KernelKind kernel, CoreKind core, const isa::Shape& shape) {
    if (isa::crosses_cores(kernel, shape)) {
        return core_has(core, shape.transfer.from);
    }
    return core_has(core, shape.pipe) && core_has(core, shape.flag.from) && core_has(core, shape.flag.to) &&
           std::ranges::all_of(shape.regions, [&](const isa::Region& region) { return core_has(core, region.memory); });
}

std::string_view control_name(const Control& control) {
    switch (control.opcode) {
    case isa::Opcode::ScalarAccess: return control.access == isa::Access::Read ? "a scalar load" : "a scalar store";
    case isa::Opcode::CacheFlush: return "DataCacheCleanAndInvalid";
    case isa::Opcode::SetFlag: return "SetFlag";
    case isa::Opcode::WaitFlag: return "WaitFlag";
    case isa::Opcode::Barrier: return "PipeBarrier";
    case isa::Opcode::Arrive: return "CrossCoreSetFlag";
    case isa::Opcode::Await: return "CrossCoreWaitFlag";
    case isa::Opcode::Depend: return "a scalar wait";
    default: return "scalar code";
    }
}

} // namespace

bool core_has(CoreKind core, Pipe pipe) {
    const bool on_both = pipe == Pipe::Scalar || pipe == Pipe::Mte2 || pipe == Pipe::Mte3;
    return on_both || (pipe == Pipe::Vector) == (core == CoreKind::Vector);
}

bool core_has(CoreKind core, Memory memory) {
    return memory == Memory::Global || (memory == Memory::Ub) == (core == CoreKind::Vector);
}

isa::Shape Control::describe() const {
    isa::Shape shape;
    shape.opcode = opcode;
    shape.pipe = pipe;
    shape.cost = cost;
    shape.flag = flag;
    shape.scalar = scalar;
    shape.name = control_name(*this);
    if (opcode == isa::Opcode::ScalarAccess) {
        shape.regions.push_back({.memory = memory, .access = access, .run_bytes = bytes});
    }
    return shape;
}

const InternedShape& ShapeTable::find_or_add(Site site, const OperationType& type, const void* operation) {
    const std::array<const void*, 2> head{site, &type};
    key_.assign(reinterpret_cast<const char*>(head.data()), sizeof head);
    key_.append(static_cast<const char*>(operation), type.bytes);
    auto known = by_key_.find(key_);
    if (known == by_key_.end()) {
        known = by_key_.emplace(key_, &add(site, type, operation)).first;
    }
    auto& recent = recent_[slot_of(site)];
    recent = {known->second, recent[0]};
    return *known->second;
}

const InternedShape& ShapeTable::add(Site site, const OperationType& type, const void* operation) {
    isa::Shape shape = type.describe(operation);
    require_on_chip(shape);
    const auto is_empty = [](const isa::Region& region) { return region.bytes() == 0; };
    std::erase_if(shape.regions, is_empty);
    shape.site = site_index(site);

    InternedShape& added = shapes_.emplace_back();
    const auto* bytes = static_cast<const std::byte*>(operation);
    added.site = site;
    added.type = &type;
    added.operation.assign(bytes, bytes + type.bytes);
    added.index = shapes_.size() - 1;
    added.operands = operand_uses(kernel_, shape, type.alignment(operation));
    for (const CoreKind core : {CoreKind::Vector, CoreKind::Cube}) {
        added.runs_on[index_of(core)] = kernel_ == KernelKind::Unified || can_run(kernel_, core, shape);
    }
    for (isa::Region region : shape.regions) {
        std::ranges::sort(region.dimensions, {}, &isa::Dimension::stride_bytes);
        added.compact_regions.push_back(isa::simplified(region));
    }
    added.shape = std::move(shape);
    added.is_own_step = running.own_steps_depth > 0;
    added.garbage = type.garbage(operation);
    std::erase_if(added.garbage, is_empty);
    check_distinct_destinations(added);
    return added;
}

uint32_t ShapeTable::site_index(Site site) {
    const auto [entry, is_new] = site_indices_.try_emplace(site, sites_.size());
    if (is_new) {
        sites_.push_back(site);
    }
    return entry->second;
}

std::vector<isa::Shape> ShapeTable::shapes() const {
    std::vector<isa::Shape> shapes;
    shapes.reserve(shapes_.size());
    for (const InternedShape& interned : shapes_) {
        shapes.push_back(interned.shape);
    }
    return shapes;
}

} // namespace davsim::execute
