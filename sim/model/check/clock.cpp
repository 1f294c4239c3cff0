#include "model/check/clock.h"

#include <algorithm>

namespace davsim::check {
namespace {

const Ended* find_stream(const OtherStreams& streams, uint32_t stream) {
    if (!streams) {
        return nullptr;
    }
    const auto found = std::ranges::lower_bound(*streams, stream, {}, &StreamEnded::stream);
    return found != streams->end() && found->stream == stream ? &found->ended : nullptr;
}

} // namespace

OtherStreams joined(const OtherStreams& a, const OtherStreams& b) {
    if (!a || !b || a == b) {
        return a ? a : b;
    }
    std::vector<StreamEnded> both;
    both.reserve(std::max(a->size(), b->size()) + 1);
    auto from_b = b->begin();
    for (const StreamEnded& entry : *a) {
        for (; from_b != b->end() && from_b->stream < entry.stream; ++from_b) {
            both.push_back(*from_b);
        }
        both.push_back(entry);
        if (from_b != b->end() && from_b->stream == entry.stream) {
            raise_to(both.back().ended, from_b++->ended);
        }
    }
    both.insert(both.end(), from_b, b->end());
    // Keeping one of the two lets later joins compare pointers.
    return both == *b ? b : both == *a ? a : std::make_shared<const std::vector<StreamEnded>>(std::move(both));
}

OtherStreams Clock::published(uint32_t stream) const {
    return joined(others, std::make_shared<const std::vector<StreamEnded>>(1, StreamEnded{stream, own}));
}

void Clock::learn(const OtherStreams& published, uint32_t own_stream) {
    others = joined(others, published);
    if (const Ended* of_own = find_stream(published, own_stream)) {
        raise_to(own, *of_own);
    }
}

uint32_t Clock::ended_elsewhere(uint32_t stream, unsigned lane) const {
    const Ended* ended = find_stream(others, stream);
    return ended ? (*ended)[lane] : 0;
}

} // namespace davsim::check
