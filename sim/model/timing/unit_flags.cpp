// When an instruction is issued, it is matched with the latest tile that the other unit has handed over in the same
// bytes of L0C. It may start while the pass over that tile is still under way, but not before that pass starts, nor so
// early that it would end first.
#include "model/timing/unit_flags.h"

#include <algorithm>

namespace davsim::timing {
namespace {

isa::ByteRange accumulator_bytes(const isa::Shape& shape, const isa::Instruction& instruction) {
    isa::ByteRange bytes{INT64_MAX, INT64_MIN};
    for (const isa::Region& region : shape.regions) {
        if (region.memory == Memory::L0C) {
            const isa::ByteRange span = isa::span_of(region, instruction.addresses[region.operand]);
            bytes = {std::min(bytes.begin, span.begin), std::max(bytes.end, span.end)};
        }
    }
    return bytes;
}

} // namespace

UnitFlags::Ticket UnitFlags::issue(const Cost& cost, const isa::Instruction& instruction) {
    const isa::ByteRange bytes = accumulator_bytes(*cost.shape, instruction);
    const size_t side = cost.opcode == isa::Opcode::Mmad ? 0 : 1;
    Ticket ticket;
    for (const Tile& tile : handed_over_[1 - side]) {
        if (tile.bytes.overlaps(bytes)) {
            ticket.follows = tile.pass;
        }
    }
    if (cost.unit_flag == isa::UnitFlag::Last) {
        ticket.own = passes_.size();
        passes_.push_back({never, never});
        std::erase_if(handed_over_[side],
                      [&](const Tile& tile) { return bytes.begin <= tile.bytes.begin && tile.bytes.end <= bytes.end; });
        handed_over_[side].push_back({bytes, ticket.own});
    }
    return ticket;
}

Tick UnitFlags::earliest_start(const Ticket& ticket, Tick length) const {
    if (ticket.follows == none) {
        return 0;
    }
    const TickRange& ahead = passes_[ticket.follows];
    return ahead.end == never ? never : ahead.end - std::min(length, ahead.end - ahead.begin);
}

void UnitFlags::record(const Ticket& ticket, TickRange pass) {
    if (ticket.own != none) {
        passes_[ticket.own] = pass;
    }
}

void UnitFlags::clear() {
    handed_over_ = {};
    passes_.clear();
}

} // namespace davsim::timing
