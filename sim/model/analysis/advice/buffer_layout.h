// Gaps between the buffers in UB that keep the Vector unit's operands out of each other's banks.
#pragma once

#include <optional>

#include "model/analysis/advice/rule.h"

namespace davsim::analysis {

/// Room that is left free at one place in UB. All that lies above it moves up.
struct Gap {
    uint64_t offset_bytes = 0;           ///< Before anything moves
    const isa::Buffer* buffer = nullptr; ///< That starts there, or holds the place; null if none does
    uint32_t shape = timing::no_shape;   ///< Within a buffer: a call with an operand that starts there
    uint64_t bytes = 0;
};

struct BufferLayout {
    std::vector<Gap> gaps;             ///< By offset
    const isa::Buffer* last = nullptr; ///< The highest in UB
    uint64_t excess_bytes = 0;         ///< By which `last` must shrink, for all to fit
    bool shrinks_tile = false;         ///< Those bytes are in use
};

/// Empty if no gaps that fit take away any conflicts.
std::optional<BufferLayout> better_layout(const Evidence& evidence);

Trial with_layout(const isa::Launch& launch, const BufferLayout& layout);

} // namespace davsim::analysis
