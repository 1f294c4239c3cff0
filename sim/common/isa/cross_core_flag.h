// How a trace tells the waits for a cross-core flag from other meetings.
#pragma once

#include <optional>

#include "common/isa/instruction.h"

namespace davsim::isa {

/// The counter of a cross-core flag holds this many sets that have not been waited for.
constexpr size_t most_pending_signals = 15;

/// The cross-core flag that an Await waits for. `addresses[1]` holds its id plus one, or 0 for any other kind of
/// meeting.
inline std::optional<uint32_t> awaited_flag(const Instruction& wait) {
    return wait.addresses[1] == 0 ? std::nullopt : std::optional<uint32_t>(wait.addresses[1] - 1);
}

} // namespace davsim::isa
