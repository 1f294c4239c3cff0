// A vector clock: what is certain to have ended before an instruction starts, whatever the timing. It has an
// instruction index for each lane of each stream, and two clocks are joined by taking the larger of each. The
// instruction's own stream is kept in a plain array. Other streams seldom change, and are kept in a list that clocks
// share.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "davsim/machine.h"

namespace davsim::check {

/// A lane for each pipe, and one for scalar stores that the compiler does not order: they end when the scalar pipe
/// sets a flag, while the scalar unit's other work has ended before it issues anything later.
constexpr unsigned raw_store_lane = pipe_count;

/// For each lane of one stream: its instructions below this index have ended.
using Ended = std::array<uint32_t, pipe_count + 1>;

inline void raise_to(Ended& ended, const Ended& other) {
    for (size_t lane = 0; lane < ended.size(); ++lane) {
        ended[lane] = std::max(ended[lane], other[lane]);
    }
}

struct StreamEnded {
    uint32_t stream = 0;
    Ended ended{};

    bool operator==(const StreamEnded&) const = default;
};

/// Sorted by stream. It changes only where cores meet, so clocks share it.
using OtherStreams = std::shared_ptr<const std::vector<StreamEnded>>;

OtherStreams joined(const OtherStreams& a, const OtherStreams& b);

struct Clock {
    Ended own{};
    OtherStreams others;

    void join(const Clock& other) {
        raise_to(own, other.own);
        if (other.others != others) {
            others = joined(others, other.others);
        }
    }

    /// What another core learns from this clock, which belongs to `stream`.
    OtherStreams published(uint32_t stream) const;
    void learn(const OtherStreams& published, uint32_t own_stream);

    uint32_t ended_elsewhere(uint32_t stream, unsigned lane) const;
};

} // namespace davsim::check
