// Finds cross-core flags that could overflow. Such a flag is a counter of four bits, which a set raises and a wait
// lowers. It is safe if each set is ordered after the wait that took the fifteenth set before it; otherwise only timing
// keeps it from overflowing.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "common/results/finding.h"
#include "model/check/replay.h"

namespace davsim::check {

class FlagCounters {
public:
    explicit FlagCounters(const isa::Launch& launch) : launch_(launch) {}

    /// `senders` is what had ended when the sets that end this wait were made.
    void awaited(const Step& wait, const OtherStreams& senders);

    /// Warnings, for the flags that could overflow.
    std::vector<results::Finding> findings() const;

private:
    struct Wait {
        uint32_t index;
        Pipe pipe; ///< That waits. On the Ascend 950 the scalar unit may be far past it.
    };

    const isa::Launch& launch_;
    /// By stream and flag: the last waits.
    std::map<std::pair<uint32_t, uint32_t>, std::deque<Wait>> waits_;
    /// By site.
    std::map<uint32_t, isa::InstructionId> unsafe_waits_;
};

/// The set that `wait` takes can find its counter full. It is an error if the timing model has seen that happen.
results::Finding flag_overflow(const isa::Launch& launch, isa::InstructionId wait, Severity severity);

} // namespace davsim::check
