// Cores that all write the same values to one place race, but harmlessly. Only execution sees values, so it finds such
// writes here and lists them in the trace for the race check. Where a write meets an earlier one, its bytes are
// compared before and after it takes effect.
//
// A copy of a few runs is looked up in an interval map of what the launch has written. Tiles of many runs would swamp
// that map, so they are compared only if they start at the same address. An atomic copy is compared at its two ends,
// where its padding may reach into a neighbour's results.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "common/isa/trace.h"

namespace davsim::execute {

class RepeatedWrites {
public:
    struct Write {
        isa::InstructionId id;
        const isa::Shape& shape;
        uint64_t address = 0;
        const std::byte* data = nullptr;
        bool may_race_own_stream = false;
    };

    /// Before the write takes effect: whether it meets another's, so that the values are worth comparing.
    bool meets_another(const Write& write);
    /// If `meets_another` gave true, call the first of these before the write takes effect, and the second after it.
    void keep_old_values(const Write& write);
    void note_repeats(const Write& write, std::vector<isa::RepeatedWrite>& repeats);

private:
    static constexpr unsigned start_bits = 14;

    struct Start {
        uint64_t address = 0;
        isa::InstructionId writer;
    };
    struct Extent {
        int64_t end = 0;
        isa::InstructionId writer; ///< The latest of the stream that gave it its values
    };
    struct Meeting {
        isa::ByteRange bytes;
        isa::InstructionId writer;
    };

    /// Makes `writer` the owner of the bytes in `extents_`.
    void assign(isa::ByteRange bytes, isa::InstructionId writer, bool lists_meetings);
    std::vector<std::byte> contents(const Write& write, isa::ByteRange within) const;
    bool holds(const Write& write, isa::ByteRange within, const std::vector<std::byte>& values) const;

    std::vector<Start> starts_;         ///< Hashed by address, and made at its first use
    std::map<int64_t, Extent> extents_; ///< By their first byte. They do not overlap.
    std::vector<Meeting> meetings_;     ///< Of the latest write
    std::vector<std::vector<std::byte>> old_values_;
};

} // namespace davsim::execute
