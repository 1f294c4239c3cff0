// Two accesses that the chip could let go wrong, and the findings that say so.
#pragma once

#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "common/isa/trace.h"
#include "common/results/finding.h"
#include "model/check/threads.h"

namespace davsim::check {

enum class HazardKind : uint8_t {
    Unordered,  ///< The same bytes, and nothing orders the two
    SameValues, ///< Unordered, but the write only repeats what is there
    AtomicTail, ///< Unordered, but only in the rest of a block that an atomic copy takes along
    FarApart,   ///< Raw Vector instructions with no barrier, but the pipe has done those bytes when the second starts
    Unflushed,  ///< In order, but the first is a scalar store that is still in its core's data cache
    SharedLine, ///< Other bytes of a line that a data cache writes back whole
    StaleRead,  ///< In order, but the reader has had the line in its data cache since before the write
};

/// The Vector unit starts repeats in order, and has about this many under way.
constexpr uint64_t vector_depth_repeats = 16;

/// One side of a hazard: an instruction of a stream.
struct Party {
    uint32_t stream = 0;
    uint32_t index = 0;
    bool writes = false;
};

inline const isa::Shape& shape_of(const isa::Launch& launch, const Party& party) {
    return launch.shapes[launch.streams[party.stream].instructions[party.index].shape];
}

struct Hazard {
    HazardKind kind = HazardKind::Unordered;
    Party earlier; ///< In the order of the replay
    Party later;
    Memory memory = Memory::Ub;
    uint64_t address = 0;   ///< Of the first byte at which they meet
    uint64_t end = 0;       ///< After the last
    uint32_t filled_by = 0; ///< StaleRead: the reader's access that brought the line
};

results::Finding finding_of_hazard(const isa::Launch& launch, const Hazard& hazard, uint64_t cache_line_bytes);

/// Counts hazards by their pair of lines, and words the first of each pair.
class HazardLog {
public:
    HazardLog(const isa::Launch& launch, uint64_t cache_line_bytes);

    /// False if the hazard does no harm.
    bool add(Hazard hazard);
    std::vector<results::Finding> findings() const;

private:
    struct Tally {
        Hazard first;
        Party last_counted;
        uint64_t count = 0;
    };

    /// Whether `write` changed none of the hazard's bytes. With `of`, their values must also come from that write or
    /// from a later one of its stream.
    bool repeats(const Party& write, const Hazard& where, const Party* of = nullptr) const;
    bool has_same_values(const Hazard& hazard) const;
    bool is_far_apart(const Hazard& hazard) const;
    /// Whether it concerns threads in global memory, and either global_threads.cpp checks it or the trace cannot tell.
    bool is_left_out(const Hazard& hazard) const;
    bool is_echo(const Hazard& hazard) const;

    const isa::Launch& launch_;
    uint64_t cache_line_bytes_;
    SelfOrder self_order_ = self_order_of(launch_.simt);
    std::vector<isa::RepeatedWrite> repeats_; ///< By their writes, and then by address
    std::map<std::tuple<HazardKind, uint32_t, uint32_t>, size_t> by_sites_;
    std::vector<Tally> tallies_;
};

} // namespace davsim::check
