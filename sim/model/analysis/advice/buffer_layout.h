// A place for every buffer in UB at which the Vector unit's operands meet least in its banks.
#pragma once

#include <optional>

#include "model/analysis/advice/rule.h"

namespace davsim::analysis {

/// The pieces that one call set aside, and the room that is left free before them.
struct PaddedBuffer {
    const isa::Buffer* first = nullptr;
    uint64_t padding_bytes = 0;
};
using BufferLayout = std::vector<PaddedBuffer>; ///< By offset

/// Empty unless padding that fits in UB takes away half of the conflicts.
std::optional<BufferLayout> better_layout(const Evidence& evidence);

Trial with_layout(const isa::Launch& launch, const BufferLayout& layout);

} // namespace davsim::analysis
