// Moments that any core may wait for: a rendezvous has all its arrivals, or an instruction that a Depend names ends.
// Each counts down the arrivals that it still lacks, and is reached at the time of the latest.
#pragma once

#include <cstdint>
#include <vector>

#include "common/isa/trace.h"
#include "model/timing/ticks.h"

namespace davsim::timing {

class Milestones {
public:
    static constexpr uint32_t none = UINT32_MAX;

    /// The instructions of a stream that a Depend names, in order. Their milestones count up from `first`.
    struct Watched {
        std::vector<uint64_t> instructions;
        uint32_t first = 0;
    };

    explicit Milestones(const isa::Launch& launch);

    size_t size() const { return milestones_.size(); }
    uint32_t of_rendezvous(uint64_t rendezvous) const;
    uint32_t of_instruction(uint64_t stream, uint64_t instruction) const;
    const Watched& watched_in(uint32_t stream) const { return watched_[stream]; }

    void arrive(uint32_t milestone, Tick time);
    /// `never` while that is not known; `core` is then among `released` as soon as it is.
    Tick reached_at(uint32_t milestone, uint32_t core);

    /// For the caller to wake and clear.
    std::vector<uint32_t>& released() { return released_; }

private:
    struct Milestone {
        Tick time = 0;
        uint32_t missing = 0;
    };
    struct Waiter {
        uint32_t milestone = 0;
        uint32_t core = 0;
        bool operator==(const Waiter&) const = default;
    };

    void watch_dependencies(const isa::Launch& launch);

    size_t rendezvous_count_;
    std::vector<Milestone> milestones_;
    std::vector<Watched> watched_;
    std::vector<Waiter> waiters_;
    std::vector<uint32_t> released_;
};

} // namespace davsim::timing
