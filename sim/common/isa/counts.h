#pragma once

#include "common/isa/trace.h"

namespace davsim::isa {

/// Of all cores, and of all warps.
inline uint64_t instruction_count(const Launch& launch) {
    uint64_t count = 0;
    for (const Stream& stream : launch.streams) {
        count += stream.instructions.size();
    }
    for (const ThreadBlock& block : launch.simt.blocks) {
        count += block.instructions.size();
    }
    return count;
}

} // namespace davsim::isa
