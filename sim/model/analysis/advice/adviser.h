// Applies the rules to a launch, tries the most promising changes, and ranks what pays.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/base/memory_limit.h"
#include "model/analysis/timed_launch.h"
#include "model/timing/chip.h"

namespace davsim::analysis {

/// One for each program, so that a kernel that is launched hundreds of times is not re-timed as often.
class Adviser {
public:
    explicit Adviser(MemoryLimit memory_limit) : memory_limit_(memory_limit) {}

    /// Whether `advise` would try changes on this launch, and so needs the chip as it is before it.
    bool wants_trials(const isa::Launch& launch) const;

    /// For an observed launch that is not at a limit. `before` is null if no trials are wanted.
    std::vector<results::Advice> advise(const TimedLaunch& timed, const timing::Chip* before,
                                        const timing::Progress& progress);

private:
    struct Advised {
        uint32_t blocks = 0;
        uint64_t instructions = 0;
        double time_us = 0;
        std::vector<results::Advice> advice;
        SourceLocation blocks_line; ///< That chose the number of blocks
    };

    MemoryLimit memory_limit_;
    std::map<std::string, std::vector<Advised>> tried_; ///< By kernel
};

} // namespace davsim::analysis
