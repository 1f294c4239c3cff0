// With the unit flag, the Cube and FixPipe hand L0C to each other fractal by fractal: the one follows the other through
// a tile, where an ordinary flag would make it wait for the whole.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "model/timing/costs.h"
#include "model/timing/launch_timing.h"

namespace davsim::timing {

class UnitFlags {
public:
    static constexpr uint32_t none = UINT32_MAX;

    /// Passes over L0C, by number.
    struct Ticket {
        uint32_t follows = none;
        uint32_t own = none; ///< If it hands its tile over
    };

    /// In program order, for each Mmad and FixPipe transfer that has the unit flag.
    Ticket issue(const Cost& cost, const isa::Instruction& instruction);

    /// The earliest start at which a pass of this length does not overtake the one before; `never` if not yet known.
    Tick earliest_start(const Ticket& ticket, Tick length) const;
    void record(const Ticket& ticket, TickRange pass);

    void clear();

private:
    struct Tile {
        isa::ByteRange bytes;
        uint32_t pass = 0;
    };

    /// The tiles last handed over by the Cube and by FixPipe, oldest first.
    std::array<std::vector<Tile>, 2> handed_over_;
    std::vector<TickRange> passes_;
};

} // namespace davsim::timing
