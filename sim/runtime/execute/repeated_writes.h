// Cores that all write the same values to one place race, but harmlessly. Only execution can tell that they do.
//
// A copy of a few runs is looked up in a map of the ranges that the launch has written, and compared where it meets
// another core's. Tiles of many runs would swamp that map, so they are compared only if they start at one address.
// An atomic copy is compared at its two ends, where its padding may reach into a neighbour's results.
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
    /// Only after a true answer, before and after the write takes effect.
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

    void assign(isa::ByteRange bytes, isa::InstructionId writer, bool lists_meetings);
    std::vector<std::byte> contents(const Write& write, isa::ByteRange within) const;

    std::vector<Start> starts_ = std::vector<Start>(size_t{1} << start_bits);
    std::map<int64_t, Extent> extents_; ///< By their first byte. They do not overlap.
    std::vector<Meeting> meetings_;     ///< Of the latest write
    std::vector<std::vector<std::byte>> old_values_;
};

} // namespace davsim::execute
