#pragma once

#include "davsim/architecture.h"
#include "davsim/intrinsics/library.h"
#include "davsim/intrinsics/sync.h"

namespace davsim::ascendc {

/// The cores that a cross-core flag of this mode reaches. Modes 0 to 2 have the numbers of their scopes.
inline SignalScope signal_scope(unsigned mode) {
    if (mode == 4) {
        require_feature(Feature::PipeAwaitsFlag, "cross-core flag mode 4", "mode 2 reaches both Vector cores");
        return SignalScope::OneCore;
    }
    if (mode > static_cast<unsigned>(SignalScope::OtherKind)) {
        unsupported("a cross-core flag mode other than 0, 1, 2 or 4");
    }
    return static_cast<SignalScope>(mode);
}

} // namespace davsim::ascendc
