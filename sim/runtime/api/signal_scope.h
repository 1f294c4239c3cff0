#pragma once

#include "davsim/intrinsics/library.h"
#include "davsim/intrinsics/sync.h"

namespace davsim::ascendc {

/// From the mode of a cross-core flag.
inline SignalScope signal_scope(unsigned mode) {
    if (mode > static_cast<unsigned>(SignalScope::OtherKind)) {
        unsupported("a cross-core flag mode other than 0, 1 or 2");
    }
    return static_cast<SignalScope>(mode);
}

} // namespace davsim::ascendc
