// Transfers between a Cube core and its Vector cores. Each is issued by the core that has its source, and writes to
// the local memory of another core of the block.
#pragma once

#include <algorithm>

#include "common/isa/trace.h"

namespace davsim::isa {

/// As `TransferShape::sub_block`: the written regions stand for the same bytes of both Vector cores.
constexpr uint8_t both_sub_blocks = 2;

inline bool crosses_cores(KernelKind kind, const Shape& shape) {
    const TransferShape& transfer = shape.transfer;
    return kind != KernelKind::Unified && shape.opcode == Opcode::Transfer && transfer.from != Memory::Global &&
           transfer.to != Memory::Global && transfer.reformat != Reformat::Fill &&
           (transfer.from == Memory::Ub) != (transfer.to == Memory::Ub);
}

/// Cores of a block, by their place in it: the Cube core is 0.
struct Places {
    uint32_t first = 0;
    uint32_t last = 0;
};

/// The cores that a crossing transfer writes to.
inline Places places_written(const TransferShape& transfer) {
    if (transfer.to != Memory::Ub) {
        return {};
    }
    const uint32_t place = 1U + transfer.sub_block;
    return transfer.sub_block == both_sub_blocks ? Places{1, 2} : Places{place, place};
}

inline bool has_cores_for(KernelKind kind, const TransferShape& transfer) {
    return streams_per_block(kind) > std::max(1U, places_written(transfer).last);
}

} // namespace davsim::isa
