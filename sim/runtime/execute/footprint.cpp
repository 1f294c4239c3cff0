#include "runtime/execute/footprint.h"

#include "runtime/execute/core.h"
#include "runtime/execute/cube/sparse_indices.h"
#include "runtime/execute/device.h"

namespace davsim::execute {
namespace {

/// Where runs are closer than this, one look at their whole span is quicker than a look at each.
constexpr uint64_t dense_stride_bytes = 512;

bool is_dense(const PlacedRegion& placed) {
    const isa::ByteRange span = placed.span();
    return placed.region->runs() > 1 &&
           static_cast<uint64_t>(span.end - span.begin) <= placed.region->runs() * dense_stride_bytes;
}

} // namespace

Storage storage_of(Core& core, Memory memory, const Allocation* allocation) {
    if (allocation) {
        return {memory, allocation->data, allocation->defined.get(), allocation};
    }
    return {memory, core.resources.memory[index_of(memory)], &core.resources.defined[index_of(memory)]};
}

bool PlacedRegion::is_defined() const {
    bool has_mixed = false;
    for_each_mixed([&](int64_t, MixedByte) { has_mixed = true; });
    if (has_mixed) {
        return false;
    }
    if (storage.defined->is_uniformly(true) || (is_dense(*this) && storage.defined->all(span()))) {
        return true;
    }
    bool defined = !storage.defined->is_uniformly(false);
    if (defined) {
        for_each_range([&](isa::ByteRange range) { defined = defined && storage.defined->all(range); });
    }
    return defined;
}

void Footprint::place(Core& core, const Issued& instruction) {
    regions.clear();
    for (const isa::Region& region : instruction.shape->compact_regions) {
        const OperandUse& use = instruction.shape->operands[region.operand];
        const std::byte* operand = instruction.operands[region.operand];
        if (use.elsewhere) {
            const size_t memory = index_of(use.memory);
            const int64_t offset = operand - core.resources_at(use.elsewhere->first).memory[memory];
            for (uint32_t place = use.elsewhere->first; place <= use.elsewhere->last; ++place) {
                CoreResources& holder = core.resources_at(place);
                regions.push_back({&region, {use.memory, holder.memory[memory], &holder.defined[memory]}, offset});
            }
            continue;
        }
        const Allocation* allocation =
            use.memory == Memory::Global ? device().memory().nearest(operand + use.span.begin) : nullptr;
        const std::byte* home = allocation ? allocation->data : core.resources.memory[index_of(use.memory)];
        PlacedRegion& placed = regions.emplace_back();
        placed.region = &region;
        placed.storage = storage_of(core, region.memory, region.memory == use.memory ? allocation : nullptr);
        placed.offset = operand - home;
    }
    if (const isa::Shape& shape = instruction.shape->shape;
        shape.opcode == isa::Opcode::Mmad ? shape.mmad.sparse : shape.name == "LoadDataWithSparse") {
        add_sparse_indices();
    }
}

// The shape has no region for the indices, because the race check lets the weights stand for them.
void Footprint::add_sparse_indices() {
    const PlacedRegion weights =
        *std::ranges::find(regions, Memory::L0B, [](const PlacedRegion& placed) { return placed.storage.memory; });
    sparse_indices_ = {Memory::L0B, weights.region->access, 0, 0, weights.region->bytes() / weights_per_index_byte};
    regions.push_back({&sparse_indices_, weights.storage,
                       sparse_indices_of(weights.storage.data + weights.offset) - weights.storage.data});
}

bool Footprint::reads_are_defined() const {
    return std::ranges::all_of(
        regions, [](const PlacedRegion& placed) { return !placed.region->reads() || placed.is_defined(); });
}

void Footprint::mark_written(bool defined) const {
    for (const PlacedRegion& placed : regions) {
        DefinedBytes& bytes = *placed.storage.defined;
        if (!placed.region->writes()) {
            continue;
        }
        const isa::ByteRange span = placed.span();
        const bool is_marked =
            bytes.is_uniformly(defined) || (is_dense(placed) && (defined ? bytes.all(span) : bytes.none(span)));
        if (!is_marked || bytes.has_mixed(span)) {
            placed.for_each_range([&](isa::ByteRange range) { bytes.set(range, defined); });
        }
    }
}

} // namespace davsim::execute
