#include "runtime/execute/cube/unit_flags.h"

#include <algorithm>

#include "common/base/units.h"

namespace davsim::execute {
namespace {

constexpr uint64_t flagged_bytes = 512;

/// A product fills whole fractals, of two units each.
isa::ByteRange units_written(const isa::Shape& mmad, const isa::Addresses& at) {
    constexpr auto unit = static_cast<int64_t>(flagged_bytes);
    const isa::ByteRange bytes = isa::span_of(mmad.regions.front(), at[0]);
    return {bytes.begin / unit, round_up(bytes.end, 2 * unit) / unit};
}

template <typename Visit>
void for_each_unit_read(const isa::Shape& transfer, const isa::Addresses& at, Visit visit) {
    for (const isa::Region& region : transfer.regions) {
        if (region.memory == Memory::L0C) {
            isa::for_each_run(region, at[region.operand], [&](uint64_t address, uint64_t bytes) {
                for (uint64_t unit = address / flagged_bytes; unit * flagged_bytes < address + bytes; ++unit) {
                    visit(static_cast<int64_t>(unit));
                }
            });
        }
    }
}

} // namespace

bool UnitFlags::holds_back(const isa::Shape& shape, const isa::Addresses& at) const {
    if (shape.opcode == isa::Opcode::Mmad) {
        // Only the first unit counts: a transfer may leave out padding, and what the chip does then is not documented.
        return is_full(units_written(shape, at).begin);
    }
    bool all_full = true;
    for_each_unit_read(shape, at, [&](int64_t unit) { all_full = all_full && is_full(unit); });
    return !all_full;
}

void UnitFlags::pass(const isa::Shape& shape, const isa::Addresses& at) {
    if (shape.mmad.unit_flag == isa::UnitFlag::Last) {
        const isa::ByteRange units = units_written(shape, at);
        full_.resize(std::max<size_t>(full_.size(), units.end));
        std::fill(full_.begin() + units.begin, full_.begin() + units.end, true);
    } else if (shape.transfer.unit_flag == isa::UnitFlag::Last) {
        for_each_unit_read(shape, at, [&](int64_t unit) { full_[unit] = false; });
    }
}

bool UnitFlags::has_yet_to_read(const isa::Shape& transfer, const isa::Addresses& transfer_at, const isa::Shape& mmad,
                                const isa::Addresses& mmad_at) const {
    const isa::ByteRange units = units_written(mmad, mmad_at);
    bool shared = false;
    for_each_unit_read(transfer, transfer_at,
                       [&](int64_t unit) { shared = shared || (is_full(unit) && units.overlaps({unit, unit + 1})); });
    return shared;
}

} // namespace davsim::execute
