// Where on a chip the blocks of a launch can run. A seat is the cores that run one block. Cores are numbered by AI
// Core: its Cube core, and then its Vector cores.
#pragma once

#include <string>

#include "common/config/hardware.h"
#include "common/isa/trace.h"
#include "model/timing/ticks.h"

namespace davsim::timing {

/// Throws InputError.
[[noreturn]] void refuse_launch(const isa::Launch& launch, const std::string& cause);

inline uint32_t cores_of(const config::Hardware& hardware) {
    return hardware.cores.count * (1 + hardware.cores.vectors_per_cube);
}

class Seating {
public:
    /// Refuses a launch that did not complete, or that does not fit the chip.
    Seating(const config::Hardware& hardware, const isa::Launch& launch);

    uint32_t seats() const { return seats_; }
    /// How many blocks run at once, if the launch has the chip to itself.
    uint32_t resident_blocks() const { return resident_blocks_; }
    /// The cores that run a block are consecutive, in the order of its streams.
    uint32_t width() const { return width_; }
    uint32_t first_core(uint32_t seat) const;
    /// How many consecutive cores, from `first_core` on, a seat keeps from other launches. With unified cores that can
    /// be more than `width`.
    uint32_t cores_taken() const { return cores_taken_; }
    /// From the start of the launch until it can take cores.
    Tick overhead() const { return overhead_; }

private:
    bool is_vector_only_;
    uint32_t vectors_per_cube_;
    uint32_t width_;
    uint32_t cores_taken_;
    uint32_t seats_;
    uint32_t resident_blocks_;
    Tick overhead_;
};

} // namespace davsim::timing
