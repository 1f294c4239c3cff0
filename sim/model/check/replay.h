// Walks a launch in an order that its flags, barriers and dependencies allow, and gives each instruction that touches
// memory the clock at which it starts.
#pragma once

#include <cstdint>

#include "common/isa/trace.h"
#include "model/check/clock.h"

namespace davsim::check {

struct Step {
    uint32_t stream;
    uint32_t index;
    const isa::Instruction& instruction;
    const isa::Shape& shape;
    const Clock& clock;
};

class ReplayObserver {
public:
    virtual ~ReplayObserver() = default;
    /// For every Transfer, Vector, Mmad, Simt, ScalarAccess and CacheFlush.
    virtual void step(const Step& step) = 0;
    /// For every Await that passes, with what had ended when the others arrived.
    virtual void awaited(const Step& /*wait*/, const OtherStreams& /*senders*/) {}
    virtual void stream_ended(uint32_t stream) = 0;
};

/// `auto_sync`: the vendor's compiler orders each Vector instruction after the one before.
void replay(const isa::Launch& launch, bool auto_sync, ReplayObserver& observer);

} // namespace davsim::check
