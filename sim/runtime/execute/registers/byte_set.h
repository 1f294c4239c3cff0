// Sets of a register's bytes: those that a mask makes active, or those that are undefined.
#pragma once

#include <bit>

#include "davsim/intrinsics/registers.h"

namespace davsim::reg {

inline ByteSet operator&(const ByteSet& a, const ByteSet& b) {
    return {{a.words[0] & b.words[0], a.words[1] & b.words[1], a.words[2] & b.words[2], a.words[3] & b.words[3]}};
}
inline ByteSet operator|(const ByteSet& a, const ByteSet& b) {
    return {{a.words[0] | b.words[0], a.words[1] | b.words[1], a.words[2] | b.words[2], a.words[3] | b.words[3]}};
}
inline ByteSet operator~(const ByteSet& a) { return {{~a.words[0], ~a.words[1], ~a.words[2], ~a.words[3]}}; }

inline bool is_empty(const ByteSet& set) { return (set.words[0] | set.words[1] | set.words[2] | set.words[3]) == 0; }
inline bool is_full(const ByteSet& set) { return is_empty(~set); }
inline bool has(const ByteSet& set, unsigned byte) { return (set.words[byte / 64] >> byte % 64 & 1) != 0; }
/// Adds the bytes that `bits` names, counted from `first`. They must lie within one word.
inline void add(ByteSet& set, unsigned first, uint64_t bits) { set.words[first / 64] |= bits << first % 64; }

inline ByteSet first_bytes(uint64_t count) {
    ByteSet set{};
    for (uint64_t word = 0; word < 4 && count > 64 * word; ++word) {
        set.words[word] = count - 64 * word >= 64 ? ~uint64_t{0} : (uint64_t{1} << count % 64) - 1;
    }
    return set;
}

/// The first byte of each lane.
inline ByteSet lane_starts(unsigned lane_bytes) {
    constexpr uint64_t patterns[] = {~uint64_t{0}, 0x5555555555555555, 0x1111111111111111, 0x0101010101010101};
    const uint64_t word = patterns[std::countr_zero(lane_bytes)];
    return {{word, word, word, word}};
}

/// The whole of each lane whose first byte is in the set.
inline ByteSet lanes_from_starts(const ByteSet& set, unsigned lane_bytes) {
    ByteSet lanes = set & lane_starts(lane_bytes);
    for (uint64_t& word : lanes.words) {
        // This multiplies by 2^lane_bytes - 1, which turns each single bit into a run of ones.
        word = (word << lane_bytes) - word;
    }
    return lanes;
}

/// The whole of each lane that has any byte in the set.
inline ByteSet lanes_touched(ByteSet set, unsigned lane_bytes) {
    if (is_empty(set)) {
        return set;
    }
    for (uint64_t& word : set.words) {
        for (unsigned step = 1; step < lane_bytes; step *= 2) {
            word |= word >> step;
        }
    }
    return lanes_from_starts(set, lane_bytes);
}

/// Calls `visit(begin, end)` for each stretch of the set.
template <typename Visit>
void for_each_stretch_of(const ByteSet& set, Visit&& visit) {
    const auto next = [](const ByteSet& in, unsigned from) {
        for (; from < register_bytes; from = from / 64 * 64 + 64) {
            if (const uint64_t rest = in.words[from / 64] >> from % 64; rest != 0) {
                return from + static_cast<unsigned>(std::countr_zero(rest));
            }
        }
        return register_bytes;
    };
    for (unsigned begin = next(set, 0); begin < register_bytes;) {
        const unsigned end = next(~set, begin);
        visit(begin, end);
        begin = next(set, end);
    }
}

/// A byte for each bit, so that the marks of undefined bytes can be moved as their values are.
inline void expand(const ByteSet& set, uint8_t* marks) {
    for (unsigned byte = 0; byte < register_bytes; ++byte) {
        marks[byte] = has(set, byte) ? 1 : 0;
    }
}
inline ByteSet set_of(const uint8_t* marks) {
    ByteSet set{};
    for (unsigned byte = 0; byte < register_bytes; ++byte) {
        add(set, byte, marks[byte] != 0 ? 1 : 0);
    }
    return set;
}

} // namespace davsim::reg
